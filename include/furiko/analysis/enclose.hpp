#pragma once

#include <furiko/detail/analysis/proving/bounded_observers.hpp>
#include <furiko/detail/analysis/proving/enclosure.hpp>
#include <furiko/detail/analysis/recorded_columns.hpp>
#include <furiko/run/integrate.hpp>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace furiko {

/// A named parameter of the model that is known only to within a radius of its value.
struct parameter_radius {
    std::string name;
    exact_for<double> radius;
};

/// The options of `enclose`. Only `until` is required. Those that `run_options` has too mean the same.
template <state_vector State>
struct enclose_options {
    using time_type = exact_for<detail::value_t<State>>;

    time_type from = 0;
    std::optional<time_type> until{};
    /// Without it the observers see the start and the end.
    std::optional<time_type> every{};
    /// Makes the start a box: one radius for all components, or one for each.
    std::vector<exact_for<double>> radius{};
    std::vector<parameter_radius> parameters{};
    int bits = 0;
    std::function<void(double)> progress{};
    std::function<bool()> cancelled{};
    std::optional<furiko::checkpoint> checkpoint{};
    std::vector<time_type> times{};
    std::optional<std::uint64_t> max_steps{};
    /// For a std::vector. In each sample and in its radius they follow the components. One that is undefined
    /// or cannot be bounded is NaN.
    column_function columns{};
};

/// At `time`, each component of every solution lies within `radius` of `state`. That is proved whatever the
/// outcome is. It converts to true if `time` is the end that was asked for.
template <state_vector State>
struct [[nodiscard("a proof may end early: check its outcome")]] enclose_result {
    /// Exact, because the enclosure need not hold at a rounded time.
    exact time;
    State state;
    State radius;
    furiko::outcome outcome;
    std::uint64_t steps;
    /// Its reason says why a proof has ended early.
    furiko::execution execution;

    explicit operator bool() const { return outcome == furiko::outcome::finished; }

    /// The ends of a component's interval.
    exact lower(std::size_t i) const { return value(state, i) - value(radius, i); }
    exact upper(std::size_t i) const { return value(state, i) + value(radius, i); }

    /// Such as "[1.41, 1.42]", rounded outward to this many significant digits.
    std::string bounds(std::size_t i, int digits) const {
        return '[' + to_string(lower(i), digits, round_to::below) + ", " +
               to_string(upper(i), digits, round_to::above) + ']';
    }

private:
    static exact value(const State& x, std::size_t i) {
        detail::require(i < detail::size_of(x), "the state has no component " + std::to_string(i));
        return exact(detail::at(x, i));
    }
};

/// Integrates a model with a proof, from an exact start or from a box of starts and parameters. An observer
/// is called with (state, t), or with (state, t, radius). The radius holds at the exact time of the sample,
/// of which t is a rounding.
template <class Model, class Start,
          detail::bounded_observer<detail::state_for<Start>, detail::state_for<Start>>... Observers>
enclose_result<detail::state_for<Start>> enclose(Model&& model, const Start& start,
                                                 const enclose_options<detail::state_for<Start>>& options,
                                                 Observers&&... observers) {
    using namespace detail;
    const default_float_mode mode;
    using State = state_for<Start>;
    using T = value_t<State>;
    const auto& f = usable_model<Start>(model);
    enclosure_problem problem{
        job_of<T>(options, checked_bits(options.bits == 0 ? bits_of<T>() : options.bits)),
        {},
        {},
        {},
        range_of_scalar<T>()};
    const std::size_t n = size_of(usable_start(start));
    require(options.radius.size() <= 1 || options.radius.size() == n,
            "give one radius, or one for each of the " + std::to_string(n) + " components");
    for (std::size_t i = 0; i < n; ++i)
        problem.radii.push_back(options.radius.empty() ? exact(0)
                                                       : exact(options.radius[i % options.radius.size()]));

    const parameter_set<any_bits> parameters = parameters_of(f);
    std::vector<std::string> names;
    std::vector<exact_ball> values;
    for (const auto& [name, radius] : options.parameters) {
        names.push_back(name);
        const exact_for<any_bits>& value = parameters.exact_value(parameters.index_of(name));
        values.push_back(as_meant(value, value.type_bits()));
        problem.radii.push_back(radius);
        problem.run.settings.push_back("varied = " + name);
    }
    problem.start = [components = balls_of(usable_start(start)), values](int bits) {
        std::vector<exact_ball> all = components(bits);
        all.insert(all.end(), values.begin(), values.end());
        return all;
    };
    problem.columns = record_columns<State>(options.columns, n);
    require(!problem.columns || names.empty(),
            "the .columns cannot read a parameter with a radius: make it a component whose rate is zero");
    require(std::set(names.begin(), names.end()).size() == names.size(), "a parameter is named twice");
    for (const exact& radius : problem.radii)
        require(in_range((16 * radius).as<T>()), "a radius must lie within the range of the scalar type");
    problem.rates = record_rates<State, std::decay_t<decltype(f)>>(f, n, names, fidelity::verbatim());
    const std::vector<event<State>> no_events;
    for (recorded_event& each : record_events(f, no_events, n, fidelity::verbatim(), names))
        problem.events.push_back(std::move(each.when));
    problem.run.model = recorded_identity_of(f, n, no_events);

    bounded_observers<State, State> all(problem.run.line.direction());
    (all.add_one(observers), ...);
    if (!all.is_empty()) take_samples(problem.run, 1);
    const enclosure_answer answer = find_enclosure(std::move(problem), all);
    const auto state = cast_state<State>(answer.centre);
    return {answer.time,   state,        radii_around(state, answer.centre, answer.radii),
            answer.ending, answer.steps, answer.how};
}

} // namespace furiko
