#pragma once

#include <furiko/detail/analysis/branches/corrector.hpp>
#include <furiko/detail/analysis/branches/sizes.hpp>
#include <furiko/detail/analysis/orbits/mesh.hpp>
#include <furiko/detail/analysis/orbits/multipliers.hpp>
#include <furiko/detail/analysis/orbits/periodicity.hpp>
#include <furiko/detail/analysis/orbits/shooter.hpp>

namespace furiko::detail {

/// The periodic orbits of a model, as a `branch_curve`. Without a drive each segment has a duration of its
/// own to find. So a quick jump may drift along a slow orbit, as it does in a canard, and no start has to
/// race after it.
class orbit_curve {
public:
    using point = shot;

    static constexpr bool has_cheap_points = false;
    static constexpr double first_step = 0.004, usual_turn = 0.2, least_feature = 0.002;
    static int sure_bits(int bits) { return std::max(bits / 2, bits - 48); }

    explicit orbit_curve(const orbit_problem& given)
        : given_(&given), shooter_(std::make_shared<const shooter>(given)),
          is_driven_(given.system.depends_on_time()),
          pace_(std::make_shared<const tape>(pace_of(given.system.recorded()))) {}

    const orbit_problem& problem() const { return *given_; }
    const shooter& shots() const { return *shooter_; }
    bool is_driven() const { return is_driven_; }
    bool holds_period() const { return is_driven_ || given_->holds_period; }
    bool has_corners() const {
        return given_->system.has_events() || given_->system.recorded().rates.has(is_switch);
    }

    /// The shot of one segment, which has yet to be evaluated.
    shot from_guess(const orbit_guess& guess) {
        const bits_scope scope(2 * given_->bits()); // what is held keeps these bits
        auto unknowns = copy_state<wide_vector>(guess.start);
        expect(unknowns, guess.period.as<any_bits>());
        unknowns.insert(unknowns.end(), {period_unit_, guess.parameter.as<any_bits>()});
        const any_bits cycle = period_unit_ * pace(unknowns.back())[0];
        return {std::move(unknowns), guess.turns, cycle};
    }
    void expect(const wide_vector& sizes, const any_bits& period) {
        sizes_ = component_sizes(sizes, 1); // a guess does not show how its components differ in size
        shortest_period_ = period_unit_ = period;
    }
    /// Changes are measured against the size and the period of this shot from now on.
    void take_units(const shot& curve) {
        for (const leg& each : curve.legs) sizes_.note(each.reach);
        period_unit_ = curve.period();
    }

    any_bits period_of(const shot& curve) const {
        return holds_period() ? curve.cycle / pace(curve.parameter())[0] : curve.period();
    }
    std::vector<shooter::piece> pieces(const shot& curve) const {
        std::vector<shooter::piece> all;
        exact time = given_->from + exact(curve.period() * curve.delay);
        for (std::size_t k = 0; k < curve.segments(); ++k) {
            all.push_back({curve.start(k), curve.parameter(), time, time + exact(curve.duration(k))});
            time = all.back().until;
        }
        return all;
    }

    shot evaluated(shot curve, bool with_slopes) const {
        curve.miss.clear();
        curve.events.clear();
        curve.ending = prepare(curve) ? outcome::finished : outcome::not_converged;
        if (curve.ending != outcome::finished) return curve;
        // A wild correction may lead to where the steps all but stop.
        const std::uint64_t max_steps = curve.legs.empty() ? UINT64_MAX : 1000 + 50 * curve.steps();
        const std::size_t n = curve.size(), count = curve.segments();
        const std::vector<shooter::piece> parts = pieces(curve);
        const wide_vector sizes = all_sizes();
        std::vector<leg> legs(count);
        for (std::size_t k = 0; k < count; ++k) {
            const member end = with_slopes ? shooter_->run(parts[k], max_steps, sizes, legs[k])
                                           : shooter_->run(parts[k], max_steps);
            if ((curve.ending = *end.ending) != outcome::finished) {
                curve.miss.clear();
                return curve;
            }
            for (std::size_t i = 0; i < n; ++i)
                curve.miss.push_back(end.state[i] - (k + 1 < count ? parts[k + 1].start[i]
                                                                   : parts[0].start[i] + curve.turned(i)));
            curve.events.insert(curve.events.end(), end.events.begin(), end.events.end());
        }
        if (!with_slopes) return curve;
        curve.legs = std::move(legs);
        curve.bits = working_bits();
        if (is_driven_) follow_pace(curve, parts);
        return curve;
    }

    std::vector<equation> equations(const shot& curve) const {
        const std::size_t n = curve.size(), count = curve.segments(), last = curve.unknowns.size() - 1;
        std::vector<equation> all;
        for (std::size_t row = 0; row < count * n; ++row) {
            const std::size_t k = row / n, i = row % n;
            equation& gap = all.emplace_back(equation{{{curve.place_of((k + 1) % count) + i, -1}}});
            for (std::size_t j = 0; j < n + 2; ++j)
                gap.slopes.emplace_back(j <= n ? curve.place_of(k) + j : last, curve.legs[k].slopes[i][j]);
        }
        if (is_driven_) return all;
        // A start may slide along the orbit, if the durations beside it make up for that. These forbid it.
        const wide_vector unit = units(curve);
        for (std::size_t k = holds_start() ? 1 : 0; k < count; ++k) {
            equation& phase = all.emplace_back();
            for (std::size_t j = 0; j < n; ++j)
                phase.slopes.emplace_back(curve.place_of(k) + j, curve.legs[k].rates[j] / pow(unit[j], 2));
            if (count == 1) continue;
            phase.slopes.emplace_back(curve.place_of((k + count - 1) % count) + n, 1 / pow(unit[n], 2));
            phase.slopes.emplace_back(curve.place_of(k) + n, -1 / pow(unit[n], 2));
        }
        if (!holds_period()) return all;
        equation& period = all.emplace_back();
        for (std::size_t k = 0; k < count; ++k) period.slopes.emplace_back(curve.place_of(k) + n, 1);
        return all;
    }

    /// All starts together weigh as much as one would.
    wide_vector units(const shot& curve) const {
        const any_bits factor = 2 * sqrt(any_bits(curve.segments()));
        return generate_state<wide_vector>(curve.unknowns.size() - 1, [&](std::size_t j) {
            const std::size_t i = j % (curve.size() + 1);
            return i < curve.size() ? factor * sizes_[i] : period_unit_;
        });
    }
    bool is_held(const shot& curve, std::size_t j) const {
        return j < given_->held.size() ? given_->held[j]
                                       : is_driven_ && j % (curve.size() + 1) == curve.size();
    }

    std::optional<stability> stability_of(const shot& orbit, const wide_vector& heading = {}) const {
        return detail::stability_of(orbit, all_sizes(), is_driven_, heading);
    }

    /// An equilibrium closes after any time, but it is no orbit.
    bool is_at_rest(const shot& curve) const {
        return !is_driven_ && !(speeds(curve).second * curve.period() > ldexp(any_bits(1), -curve.bits / 2));
    }

    /// The times of its resets, as parts of the period.
    std::vector<double> resets_among(const std::vector<event_record>& events, const shot& curve) const {
        std::vector<double> times;
        for (const event_record& each : events)
            if (given_->system.recorded().events[each.index].changes_state())
                times.push_back(static_cast<double>((each.time - given_->from) / curve.period()) -
                                curve.delay);
        return times;
    }

    /// Cuts the period anew where that is called for, and says whether it was.
    bool remesh(shot& curve, wide_vector& direction, std::vector<double> resets, bool divides) const {
        const mesh_plan plan(curve, std::move(resets), divides, holds_start());
        if (!plan.changes(curve)) return false;
        recut(curve, direction, plan, pieces(curve), *shooter_);
        if (is_driven_) curve.delay += plan.cuts[0].time;
        if (curve.ending == outcome::finished) curve = evaluated(std::move(curve), true);
        return true;
    }

    bool settle(shot& orbit, wide_vector& direction) {
        if (orbit.ending != outcome::finished) return false;
        sizes_.set_least_share(1.0 / 128);
        take_units(orbit);
        shortest_period_ = fmin(shortest_period_, period_unit_);
        if (amplitude(orbit) < 1) widest_ = std::max(widest_, amplitude(orbit));
        if (!checks_drive_) checks_drive_ = is_driven_ && repeats_at(orbit);
        std::vector<double> resets = resets_among(orbit.events, orbit);
        // The rates at the ends say what a change of the period does, and a pulse often begins right at the
        // start.
        if (is_driven_ && has_corners() && pace(orbit.parameter())[1] != 0) resets.push_back(-orbit.delay);
        return remesh(orbit, direction, std::move(resets), true);
    }

    /// A longer one might pass through the equilibrium at which the orbits are born.
    double longest_step(const shot& orbit) const { return std::min(0.1, 0.6 * amplitude(orbit)); }

    branch_end natural_end(const shot& orbit, double parameter_share) const {
        if (checks_drive_.value_or(false) && !repeats_at(orbit))
            return {outcome::not_converged, "the frequencies of the drive fall out of step"};
        if (amplitude(orbit) < widest_ / 1000)
            return {.remark = "the orbit has shrunk to an equilibrium, as at a Hopf bifurcation"};
        const any_bits stretch = orbit.period() / shortest_period_;
        if (is_driven_)
            return {.remark = stretch > 1000 ? "the period of the drive has grown a thousandfold" : ""};
        if (stretch > 100 && parameter_share < 0.01)
            return {.remark = "the period has grown a hundredfold, as near a homoclinic orbit"};
        // Beside a saddle the period grows only like the logarithm of the distance.
        const auto [slowest, fastest] = speeds(orbit);
        if (stretch > 2 && parameter_share < 1e-6 && slowest < ldexp(fastest, -20))
            return {.remark = "the orbit all but touches an equilibrium, as a homoclinic orbit does"};
        return {};
    }

    /// At a period doubling: the orbit taken twice, and the direction in which that goes on. The doubled
    /// orbits cross this branch.
    std::pair<shot, wide_vector> doubled(const shot& orbit, const wide_vector& direction) {
        const bits_scope scope(orbit.bits);
        const auto twice = [](wide_vector once) {
            const wide_vector copy = once;
            once.insert(once.begin(), copy.begin(), copy.end() - 1);
            return once;
        };
        shot made{twice(orbit.unknowns), orbit.turns, 2 * orbit.cycle, orbit.delay / 2};
        for (std::size_t i = 0; i < orbit.size(); ++i) {
            for (std::size_t k = orbit.segments(); k < made.segments(); ++k)
                made.unknowns[made.place_of(k) + i] += orbit.turned(i);
            made.turns[i] *= 2;
        }
        made.legs = orbit.legs;
        made.legs.insert(made.legs.end(), orbit.legs.begin(), orbit.legs.end());
        made.bits = orbit.bits;
        period_unit_ *= 2;
        shortest_period_ *= 2;
        return {evaluated(std::move(made), true), twice(direction)};
    }

    wide_vector all_sizes() const {
        return generate_state<wide_vector>(given_->size(), [&](std::size_t i) { return sizes_[i]; });
    }

private:
    bool holds_start() const { return std::count(given_->held.begin(), given_->held.end(), true) > 0; }

    /// A frequency of the drive if the parameter changes it, and else 1; and its derivative.
    wide_vector pace(const any_bits& parameter) const { return outputs_at(*pace_, {parameter}); }

    /// Gives it the period that is held. Returns false if it is not worth integrating.
    bool prepare(shot& curve) const {
        if (!all_in_range(curve.unknowns)) return false;
        const any_bits period = period_of(curve), stretch = period / curve.period();
        for (std::size_t k = 0; k < curve.segments(); ++k)
            if (!((curve.duration(k) *= stretch) > 0)) return false;
        // Any start closes after no time at all.
        return period > period_unit_ / 8 && period < period_unit_ * 8;
    }

    /// A parameter that changes the period of the drive moves both ends of each segment in time.
    void follow_pace(shot& curve, const std::vector<shooter::piece>& parts) const {
        const wide_vector own = pace(curve.parameter());
        const any_bits stretch = -own[1] / own[0];
        for (std::size_t k = 0, n = curve.size(); stretch != 0 && k < parts.size(); ++k) {
            leg& each = curve.legs[k];
            const wide_vector carried = each.carried(each.rates);
            for (std::size_t i = 0; i < n; ++i)
                each.slopes[i][n + 1] += stretch * (each.slopes[i][n] * (parts[k].until - given_->from) -
                                                    carried[i] * (parts[k].from - given_->from));
        }
    }

    /// The least and the largest at the starts of the segments.
    std::pair<any_bits, any_bits> speeds(const shot& curve) const {
        wide_vector all;
        for (const leg& each : curve.legs)
            all.push_back(length_of(generate_state<wide_vector>(
                curve.size(), [&](std::size_t i) { return each.rates[i] / sizes_[i]; })));
        return {*std::min_element(all.begin(), all.end()), *std::max_element(all.begin(), all.end())};
    }

    /// How far the starts lie from their mean, in the units of a step. It is 1 for an orbit that cannot
    /// shrink to a point.
    double amplitude(const shot& orbit) const {
        if (is_driven_ || orbit.segments() < 3 || !resets_among(orbit.events, orbit).empty() ||
            std::count(orbit.turns.begin(), orbit.turns.end(), 0) < std::ssize(orbit.turns))
            return 1;
        const wide_vector unit = units(orbit);
        any_bits squares = 0;
        for (std::size_t i = 0; i < orbit.size(); ++i) {
            any_bits mean = 0;
            for (std::size_t k = 0; k < orbit.segments(); ++k)
                mean += orbit.unknowns[orbit.place_of(k) + i] / orbit.segments();
            for (std::size_t k = 0; k < orbit.segments(); ++k)
                squares += pow((orbit.unknowns[orbit.place_of(k) + i] - mean) / unit[i], 2);
        }
        return static_cast<double>(sqrt(squares));
    }

    bool repeats_at(const shot& orbit) const {
        const tape function = with_constants(what_must_repeat(given_->system.recorded()), orbit.size() + 1,
                                             std::vector{exact(orbit.parameter())});
        const bits_scope scope(given_->bits());
        return repeats(function, orbit.start(), given_->from, period_of(orbit), orbit.turns,
                       std::min(given_->scalar_bits, 53));
    }

    const orbit_problem* given_;
    std::shared_ptr<const shooter> shooter_;
    bool is_driven_;
    std::shared_ptr<const tape> pace_;
    component_sizes sizes_;
    any_bits period_unit_ = 1, shortest_period_ = 1;
    double widest_ = 0;
    std::optional<bool>
        checks_drive_; ///< whether the model has repeated itself after the first orbit's period
};

} // namespace furiko::detail
