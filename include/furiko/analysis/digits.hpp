#pragma once

#include <furiko/detail/analysis/digits/find.hpp>
#include <furiko/detail/analysis/digits/posing.hpp>
#include <furiko/detail/analysis/proving/bounded_observers.hpp>
#include <furiko/run/columns.hpp>
#include <furiko/run/ensemble.hpp>
#include <optional>

namespace furiko {

/// The options of `integrate_to_digits` and `integrate_ensemble_to_digits`. `until` and `digits` are
/// required. Those that `run_options` has too mean the same.
template <scalar T, state_vector State = std::vector<T>>
struct digits_options {
    exact_for<T> from = 0;
    std::optional<exact_for<T>> until{};
    /// Without it a single run's observers see the start and the end, and an ensemble is sampled 100 times.
    std::optional<exact_for<T>> every{};
    /// Every component at the end is to be within 10^-digits of the truth. So is every sample, until it is
    /// rounded to the scalar.
    int digits = 0;
    /// Lowers the precision as the time that errors have left to grow shrinks.
    bool falling_precision = true;
    /// While an `ensemble_line` is thin, a proof integrates a few anchors and interpolates the members.
    bool interpolate = true;
    int threads = 0;
    std::function<void(double)> progress{};
    std::function<bool()> cancelled{};
    std::optional<furiko::checkpoint> checkpoint{};
    furiko::cluster cluster{};
    /// Their times and states are confirmed too. They may have a `.reset`, but no `.change`.
    std::vector<event<State>> events{};
    /// Otherwise the result is only checked, by a second run with more bits.
    bool prove = true;
    std::vector<exact_for<T>> times{};
    /// For an ensemble.
    std::vector<member_parameter<T>> parameters{};
    /// Gets about how many seconds the run will take, before the long work, and again if that doubles.
    std::function<void(double)> cost{};
    /// For a single run from a std::vector. In each sample they follow the components, and have the digits
    /// too. One that is undefined or cannot be bounded is NaN.
    column_function columns{};

    /// The same options for another container.
    template <state_vector Other>
    operator digits_options<T, Other>() const {
        digits_options<T, Other> other{from,        until,   every,    digits,    falling_precision,
                                       interpolate, threads, progress, cancelled, checkpoint,
                                       cluster};
        for (const event<State>& each : events) other.events.push_back(each.operator event<Other>());
        other.prove = prove;
        other.times = times;
        other.parameters = parameters;
        other.cost = cost;
        other.columns = columns;
        return other;
    }
};

template <state_vector State>
struct [[nodiscard("a run may end early: check its outcome")]] digits_result : result<State> {
    /// The decimals that are right at the end.
    int digits;
    /// If not, two runs at different precisions agree on them, and `execution.reason` says why that is all.
    bool proved = false;
    /// With a proof, no component of the last state or of a sample is further than this from the truth.
    std::optional<detail::value_t<State>> radius{};
};

template <state_vector State>
struct [[nodiscard("a member may end early: check the outcome")]] ensemble_digits_result
    : ensemble_result<State> {
    /// The decimals that are confirmed in every member that finished.
    int digits;
    /// These two are as in `digits_result`, for all members together.
    bool proved = false;
    std::optional<detail::value_t<State>> radius{};
    /// With a proof, the radius of each member's last state.
    std::vector<detail::value_t<State>> radii{};
};

namespace detail {

template <class Observer>
bool can_rewind(const Observer& observer) {
    if constexpr (requires { observer.can_rewind(); })
        return observer.can_rewind();
    else
        return requires(Observer & changed) { changed.restore(changed.save()); };
}

template <scalar T>
std::optional<T> radius_of(const digits_answer& answer) {
    if (!answer.is_proved) return {};
    return radius_in<T>(
        std::max(answer.sample_radius, *std::max_element(answer.radii.begin(), answer.radii.end())));
}

} // namespace detail

/// Integrates by Taylor's method at whatever precision gives `digits` correct decimals at the end. It
/// proves them where it can, and otherwise checks them against a run with more bits. It starts from the exact
/// values of the model and the start, and allows for those that had been rounded. The start's scalar need
/// only hold the answer.
template <
    class Model, class Start,
    detail::bounded_observer<detail::state_for<Start>, std::optional<detail::state_for<Start>>>... Observers>
digits_result<detail::state_for<Start>> integrate_to_digits(
    Model&& model, const Start& start,
    const digits_options<detail::value_t<detail::state_for<Start>>, detail::state_for<Start>>& options,
    Observers&&... observers) {
    using namespace detail;
    const default_float_mode mode;
    using State = state_for<Start>;
    require(options.parameters.empty(),
            "only the members of an ensemble can differ in .parameters: use with_parameter");
    const auto& f = usable_model<Start>(model);
    const std::array<std::decay_t<decltype(usable_start(start))>, 1> starts{usable_start(start)};
    check_start(starts[0]);
    digits_problem problem = pose_problem(f, options, 1, size_of(starts[0]));
    give_starts(problem, starts);
    problem.is_single = true;
    problem.start_at = [values = exact_values(starts[0])](const exact&) { return values; };
    if constexpr (sizeof...(observers) == 0)
        problem.run.every.reset();
    else
        take_samples(problem.run, 1);

    bounded_observers<State, std::optional<State>> all(problem.line().direction());
    (all.add_one(observers), ...);
    all.keeps_to_times = !options.times.empty();
    digits_answer answer = find_digits(std::move(problem), all, (can_rewind(unwrapped(observers)) && ...));
    return {{trajectory_of<State>(std::move(answer.members[0]), false, answer.how.bits), answer.how},
            answer.digits,
            answer.is_proved,
            radius_of<value_t<State>>(answer)};
}

/// `integrate_to_digits` for every member of an ensemble.
template <class Model, start_list Starts,
          detail::ensemble_observer<detail::member_state_t<Starts>>... Observers>
ensemble_digits_result<detail::member_state_t<Starts>>
integrate_ensemble_to_digits(Model&& model, const Starts& starts,
                             const digits_options<detail::value_t<detail::member_state_t<Starts>>,
                                                  detail::member_state_t<Starts>>& options,
                             Observers&&... observers) {
    using namespace detail;
    const default_float_mode mode;
    using State = member_state_t<Starts>;
    constexpr bool is_line = requires { starts.bits_needed(); };
    check_starts(starts, bits_of<value_t<State>>());
    for (std::size_t i = 0; i < (is_line ? 1 : starts.size()); ++i)
        check_member(
            i, [&] { require_length(exact_values(starts[i]).size(), size_of(starts[0]), "the start"); });

    const auto& f = usable_model<State>(model);
    require(!options.columns, "only a single run can have .columns");
    const std::size_t size = size_of(starts[0]);
    digits_problem problem = pose_problem(f, options, starts.size(), size);
    give_starts(problem, starts);
    if (!options.parameters.empty()) vary_parameters(problem, f, options);
    take_samples(problem.run, 100);
    problem.run.cluster = options.cluster;

    ensemble_observers<State> all_observers(problem.count, size);
    all_observers.add(observers...);
    digits_answer answer = find_digits(problem, all_observers, (can_rewind(unwrapped(observers)) && ...));
    for (member& m : answer.members) {
        m.state.resize(size);
        for (event_record& hit : m.events) hit.state.resize(size);
    }
    auto all = ensemble_result_of<State>(std::move(answer.members), problem.line(), false, answer.how);
    all.spread = std::move(all_observers.spread.samples);
    std::vector<value_t<State>> radii;
    for (const any_bits& each : answer.radii) radii.push_back(radius_in<value_t<State>>(each));
    return {std::move(all), answer.digits, answer.is_proved, radius_of<value_t<State>>(answer),
            std::move(radii)};
}

} // namespace furiko
