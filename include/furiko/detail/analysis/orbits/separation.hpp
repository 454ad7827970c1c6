#pragma once

#include <furiko/detail/analysis/orbits/period_flow.hpp>

namespace furiko::detail {

/// Lemma 26: counts how often a proved orbit enters a small sphere around a point.
class separation {
public:
    separation(const orbit_answer& orbit, const period_flow& flow, const orbit_problem& given)
        : orbit_(orbit), flow_(flow), given_(given) {
        wide_vector point = orbit.start;
        point.push_back(given.from.as<any_bits>());
        path_ = exact(wide::rounded(length_of(outputs_at(flow.system.rates, point)) * orbit.period, 16));
    }

    /// If it closed after the k-th part of the period, k would divide the number of its returns to the start.
    bool has_least_period() const {
        std::vector<proof::balls> samples;
        const std::size_t returns = flow_.entries(sphere_around(orbit_, 0), false, orbit_.box, {}, samples);
        std::vector<exact> times;
        for (std::size_t k = returns; k >= 2; --k)
            if (returns % k == 0) times.push_back(exact(1) / k);
        if (!times.empty())
            flow_.entries([](auto&&...) { return expression(1); }, false, orbit_.box, times, samples);
        for (std::size_t k = 0; k < times.size(); ++k)
            if (!is_away(samples[k], times[k])) return false;
        return returns > 0;
    }

    /// Whether the start of the other is not on this orbit. With a drive, that matters only after each of its
    /// periods.
    bool avoids(const orbit_answer& other, int drive_periods) const {
        const auto height = sphere_around(other, drive_periods);
        const tape at_start = proof::for_balls(record(
            [&](recording& session) { return expressions{height(session.inputs(given_.size()), 0)}; }));
        std::vector<proof::balls> none;
        return proof::evaluate(at_start, start_balls_of(orbit_))[0].is_positive() &&
               flow_.entries(height, true, orbit_.box, {}, none) == 0;
    }

private:
    static proof::balls start_balls_of(const orbit_answer& orbit) {
        return generate_state<proof::balls>(orbit.start.size(), [&](std::size_t i) {
            return proof::ball{orbit.start[i], proof::size_above(orbit.box[i])};
        });
    }

    /// It is negative all over the box of that start. Whole turns of an angle do not count.
    std::function<expression(const expressions&, const expression&)> sphere_around(const orbit_answer& other,
                                                                                   int drive_periods) const {
        const exact radius =
            path_ / (1 << 20) + 2 * other.box.size() * *std::max_element(other.box.begin(), other.box.end());
        return [=, this, &other](const expressions& x, const expression& s) {
            expression height = -radius * radius;
            if (drive_periods > 0) height += pow(path_ * sin(pi<expression>() * drive_periods * s), 2);
            for (std::size_t i = 0; i < x.size(); ++i) {
                const expression gap = x[i] - exact(other.start[i]);
                height += pow(orbit_.turns[i] == 0 && other.turns[i] == 0 ? gap : 2 * sin(gap / 2), 2);
            }
            return height;
        };
    }

    /// Whether the orbit has not closed after this part of the period, with that part of its turns.
    bool is_away(const proof::balls& state, const exact& part) const {
        const proof::balls start = start_balls_of(orbit_);
        for (std::size_t i = 0; i < start.size(); ++i)
            if (const exact turns = part * orbit_.turns[i];
                fraction::denominator(turns) != 1 ||
                (state[i] - start[i] - proof::ball::of(turns) * proof::whole_turn()).sign() != 0)
                return true;
        return false;
    }

    const orbit_answer& orbit_;
    const period_flow& flow_;
    const orbit_problem& given_;
    exact path_; ///< about its length
};

/// Whether it is proved that no two of these orbits are the same. It throws `no_proof` if an enclosure fails.
inline bool are_distinct(const std::vector<orbit_answer>& orbits, const orbit_problem& given,
                         const std::optional<exact>& drive_period) {
    if (std::any_of(orbits.begin(), orbits.end(), [](const orbit_answer& each) { return !each.radius; }))
        return false;
    for (auto one = orbits.begin(); one != orbits.end(); ++one) {
        const period_flow flow(*one, given, 0);
        const bits_scope scope(flow.rough_bits());
        const separation from(*one, flow, given);
        const int drive_periods = drive_period ? static_cast<int>(nearbyint(one->period / *drive_period)) : 0;
        for (auto other = orbits.begin(); other != one; ++other) {
            const bool periods_differ =
                one->has_least_period && other->has_least_period &&
                abs(exact(one->period) - exact(other->period)) > one->box.back() + other->box.back();
            if (!periods_differ && !from.avoids(*other, drive_periods)) return false;
        }
    }
    return true;
}

} // namespace furiko::detail
