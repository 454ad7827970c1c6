#pragma once

#include <algorithm>
#include <furiko/detail/checkpoints/snapshot.hpp>
#include <furiko/detail/digits/estimate.hpp>
#include <furiko/detail/loop/run_loop.hpp>
#include <vector>

// A pass goes through segments of time, whether it is proved or checked.
namespace furiko::detail {

/// How far one run from start to end has come. It goes in segments of time, each at its own precision.
struct pass_progress {
    std::uint64_t segment = 0;
    std::uint64_t samples_done = 0;
    /// Of the interpolation; 0 once the members are integrated themselves.
    int degree = 0;
    /// The anchors, or else the members.
    std::vector<member> members{};
};

/// How a pass is cut into segments, and the precision of each.
struct segment_plan {
    precision_estimate estimate{};
    std::int64_t extra_bits = 0; ///< beyond the estimate, all along
    std::int64_t ramp_bits = 0;  ///< beyond the estimate at the start, falling to none at the end

    /// Its inner ends then lie at odd times, where a switch or an event is most unlikely to be.
    bool is_staggered = false;

    /// Each loses a few bits, and is short enough to pause after and to hold its samples.
    std::uint64_t count(const digits_problem& problem) const {
        if (problem.line().span() == 0) return 1;
        return 1 + std::max({static_cast<std::uint64_t>(estimate.growth) / 8, estimate.steps / 256,
                             problem.run.samples.count() / 1024});
    }

    exact start_of(const digits_problem& problem, std::uint64_t segment) const {
        const bool is_shifted = is_staggered && segment > 0 && segment < count(problem);
        return problem.line().time_at(problem.line().span() * (segment - exact(is_shifted ? 1 : 0) / 1009) /
                                      count(problem));
    }

    int bits_at(const digits_problem& problem, std::uint64_t segment) const {
        const std::uint64_t all = count(problem), passed = problem.falling_precision ? segment : 0;
        const std::int64_t ramp =
            ramp_bits * static_cast<std::int64_t>(all - passed) / static_cast<std::int64_t>(all);
        const std::int64_t bits = estimate.bits[precision_estimate::cells * passed / all] + extra_bits + ramp;
        return static_cast<int>(std::clamp<std::int64_t>(bits, 56, max_bits + 1));
    }

    /// The part of a pass's work that lies before a segment. The work in a unit of time grows about like the
    /// bits to the power 2.5. Anchors and lanes even that out in an ensemble.
    double work_before(const digits_problem& problem, std::uint64_t segment) const {
        const double time = static_cast<double>(segment) / static_cast<double>(count(problem));
        if (problem.count > 1) return time;
        constexpr std::uint64_t parts = 64;
        double before = 0, total = 0;
        for (std::uint64_t part = 0; part < parts; ++part) {
            const double size = 128 + bits_at(problem, count(problem) * part / parts),
                         work = size * size * std::sqrt(size);
            before += work * std::clamp(time * parts - static_cast<double>(part), 0.0, 1.0);
            total += work;
        }
        return before / total;
    }

    /// Of one member in one pass.
    double seconds(const digits_problem& problem, cost_notice& cost, bool is_proved) const {
        constexpr std::uint64_t parts = 16;
        double total = 0;
        for (std::uint64_t part = 0; part < parts; ++part)
            total += cost.step_seconds(bits_at(problem, count(problem) * part / parts), is_proved);
        return total / parts * static_cast<double>(estimate.steps + 1);
    }

    /// `interpolated` counts segments.
    std::string summary(const digits_problem& problem, int passes, int highest_bits,
                        std::uint64_t interpolated) const {
        const std::string share = std::to_string(100 * interpolated / count(problem));
        return "errors grow by about " + std::to_string(estimate.growth) + " bits; " +
               (passes == 1 ? "one pass" : std::to_string(passes) + " passes, the last") + " from " +
               std::to_string(highest_bits) + " to " + std::to_string(bits_at(problem, count(problem))) +
               " bits" + (interpolated == 0 ? "" : ", interpolated for " + share + "% of the time");
    }

    static bool is_bits(std::int64_t bits) { return bits >= 0 && bits <= 2 * max_bits; }
    bool is_plausible() const {
        return estimate.bits.size() == precision_estimate::cells + 1 &&
               std::all_of(estimate.bits.begin(), estimate.bits.end(), is_bits) && is_bits(estimate.growth) &&
               (is_bits(extra_bits) || (extra_bits < 0 && extra_bits > -max_bits)) && is_bits(ramp_bits);
    }
};

inline constexpr int distinct_bits = 24;

/// Members of a line stay distinct even where the digits that were asked for would not show it.
inline int bits_to_tell_apart(const digits_problem& problem, const pass_progress& pass) {
    if (problem.line_bits == 0) return 0;
    const auto state_of = [&](std::size_t i) {
        return std::span(pass.members[i].state).first(problem.system.size());
    };
    const bit_size apart = difference_size(
        state_of(0), state_of(pass.degree > 0 ? static_cast<std::size_t>(pass.degree) : problem.count - 1));
    const bit_size needed =
        largest_size(state_of(0)) - apart + size_in_bits(static_cast<double>(problem.count));
    return std::min(static_cast<int>(std::clamp<bit_size>(needed, 0, problem.line_bits)) + distinct_bits,
                    max_bits);
}

/// Members that finished the last segment go on.
inline void revive(std::vector<member>& members, const exact& from, int bits) {
    for (member& m : members) {
        if (m.ending == outcome::finished) m.ending.reset();
        if (!m.ending) m.time = precise_time(from, bits);
    }
}

/// Takes the members through a segment with the workers' present runners, and delivers the samples.
inline void advance_members(std::vector<member>& members, const timeline& line, std::span<const exact> times,
                            executor& everyone, observer_list& observers,
                            std::uint64_t max_steps = UINT64_MAX) {
    revive(members, line.from, line.bits);
    std::size_t first = 0;
    do {
        const auto part = times.subspan(first, std::min(observers.capacity(), times.size() - first));
        first += part.size();
        const bool more = first < times.size();
        const segment piece{more ? part.back() : line.until,
                            part,
                            0,
                            more ? std::optional(times[first]) : std::nullopt,
                            false,
                            max_steps};
        advance_and_deliver(members, {&piece, 1}, part, everyone, observers);
    } while (first < times.size());
    collect(everyone, members, true);
}

} // namespace furiko::detail
