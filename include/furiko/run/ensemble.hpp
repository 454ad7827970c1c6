#pragma once

#include <furiko/run/integrate.hpp>
#include <string>
#include <vector>

namespace furiko {
namespace detail {

inline void check_ensemble_size(std::int64_t members, std::size_t size) {
    require(members >= 1, "an ensemble needs at least one member");
    require(members <= 10'000'000, "an ensemble has a limit of 10 million members");
    require(static_cast<std::size_t>(members) * size <= 200'000'000,
            "an ensemble has a limit of 200 million components in all");
}

} // namespace detail

template <scalar T>
struct offset_options {
    std::int64_t count = 0;
    exact_for<T> offset = 0;
    std::size_t component = 0;
};

/// Starts along a line: member i has i * offset added to one component. They are made when they are needed.
template <state_vector State>
class ensemble_line {
public:
    using value_type = exact_state<State>;

    ensemble_line(std::vector<exact> first, offset_options<detail::value_t<State>> options,
                  detail::start_balls errors = {})
        : first_(std::move(first)), options_(std::move(options)), errors_(std::move(errors)),
          offset_radius_(detail::rounding_error(options_.offset).radius) {
        detail::check_ensemble_size(options_.count, first_.size());
        detail::require(options_.component < first_.size(),
                        "the offset's component " + std::to_string(options_.component) +
                            " is not below the state's length " + std::to_string(first_.size()));
        detail::require(options_.count == 1 || options_.offset != 0, "the offset must not be zero");
    }

    std::size_t size() const { return static_cast<std::size_t>(options_.count); }
    value_type operator[](std::size_t i) const { return value_type(exact_values_at(i), errors_at(i)); }

    /// The start at any position along the line, where member i is at i.
    std::vector<exact> exact_values_at(const exact& position) const {
        std::vector<exact> values = first_;
        values[options_.component] += position * options_.offset;
        return values;
    }

    /// For the library: the errors of those values. That of a rounded offset grows along the line.
    detail::start_balls errors_at(const exact& position) const {
        if (offset_radius_ == 0) return errors_;
        return [first = errors_, size = first_.size(), i = options_.component,
                radius = position * offset_radius_](int bits) {
            std::vector<detail::exact_ball> errors =
                detail::with_errors(std::vector<exact>(size), first, bits);
            errors[i].radius += radius;
            return errors;
        };
    }

    /// The fewest bits that tell neighbouring members apart, and hold their offset to within a sixteenth.
    int bits_needed() const {
        if (size() == 1) return 0;
        const exact largest =
            std::max(abs(first_[options_.component]), abs(exact_values_at(size() - 1)[options_.component]));
        return static_cast<int>(
                   detail::bit_length(detail::fraction::truncated(largest / abs(options_.offset)))) +
               4;
    }

private:
    std::vector<exact> first_;
    offset_options<detail::value_t<State>> options_;
    detail::start_balls errors_;
    exact offset_radius_;
};

/// `count` starts that differ by `offset` in one component.
template <start_state Start>
ensemble_line<detail::state_t<Start>>
offset_ensemble(const Start& start, const offset_options<detail::scalar_t<Start>>& options) {
    return {detail::exact_values(start), options, detail::errors_of(start)};
}

/// An `ensemble_line`, or a std::vector or std::array of starts.
template <class Starts>
concept start_list = start_state<typename Starts::value_type> && requires(const Starts& starts) {
    starts[starts.size()];
};

namespace detail {

template <class Starts>
using member_state_t = state_t<typename Starts::value_type>;

template <class Observer, class State>
concept ensemble_observer = observer_of<Observer, std::vector<State>, value_t<State>>;

template <start_list Starts>
void check_starts(const Starts& starts, int bits) {
    check_ensemble_size(static_cast<std::int64_t>(starts.size()),
                        starts.size() == 0 ? 0 : size_of(starts[0]));
    if constexpr (requires { starts.bits_needed(); }) {
        require(starts.bits_needed() <= bits, "the members would not differ: their offset needs at least " +
                                                  std::to_string(starts.bits_needed()) +
                                                  " bits, but the run has " + std::to_string(bits));
        require(starts.size() == 1 || bits > bits_of<value_t<member_state_t<Starts>>>() ||
                    widen_state(starts[0]) != widen_state(starts[1]),
                "the members would not differ: their offset is below the range of the scalar type");
    }
}

/// About 100 samples, each on a step and at least 10 steps apart, so that they cost little.
template <class T, class Method>
exact default_sampling(const Method& method, const timeline& line) {
    if constexpr (fixed_step_method<Method>) {
        const exact dt = checked_step<T>(method);
        return dt * std::max(exact(10), fraction::make(fraction::truncated(line.span() / dt / 100)));
    } else {
        return line.span() == 0 ? exact(1) : line.span() / 100;
    }
}

} // namespace detail

/// Integrates a model from many starts, on all cores. Each observer is called with (all members' states, t),
/// in order and on the calling thread. A member that fails keeps its last good state, and the others go on.
/// The results do not depend on the threads, the kernel or a member's neighbours.
template <class Model, method Method, start_list Starts,
          detail::ensemble_observer<detail::member_state_t<Starts>>... Observers>
ensemble_result<detail::member_state_t<Starts>>
integrate_ensemble(Model&& model, const Method& method, const Starts& starts,
                   const run_options<detail::member_state_t<Starts>>& options, Observers&&... observers) {
    using namespace detail;
    const default_float_mode mode;
    using State = member_state_t<Starts>;
    using T = value_t<State>;
    const auto& f = usable_model<State, recording_need_of<Method, State, true>>(model);
    run_job job = job_of<T>(options, run_bits(options));
    const timeline line = job.line;
    check_starts(starts, line.bits);
    const any_bits from = run_value<T>(line.from, line.bits);
    std::vector<member> members;
    members.reserve(starts.size());
    for (std::size_t i = 0; i < starts.size(); ++i)
        check_member(i, [&] {
            members.push_back(member_at(starts[i], from, line.bits));
            require_length(members[i].state.size(), members[0].state.size(), "the start");
        });

    if (!job.every && job.times.empty()) job.every = default_sampling<T>(method, line);
    take_samples(job, 1);
    job.cluster = options.cluster;
    std::vector<spread_sample<T>> spread;
    execution how;
    {
        ensemble_observers<State> all_observers(members.size(), members[0].state.size());
        all_observers.add(observers...);
        how = run_model<true>(f, method, options, std::move(job), members, all_observers);
        spread = std::move(all_observers.spread.samples);
    }
    auto all = ensemble_result_of<State>(std::move(members), line, options.keep_solution, std::move(how));
    all.spread = std::move(spread);
    return all;
}

} // namespace furiko
