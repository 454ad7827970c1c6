#pragma once

#include <furiko/detail/analysis/orbits/refine.hpp>
#include <furiko/detail/analysis/orbits/returns.hpp>

namespace furiko::detail {

/// Finds the short orbits of an attractor. Where a trajectory returns close to an earlier passage of a
/// section, it has shadowed an orbit, and is a guess for it. The closest returns are tried first.
class orbit_hunt {
public:
    orbit_hunt(const orbit_problem& given, const std::vector<exact>& start,
               const core::orbit_search_options& search)
        : given_(given), search_(search), curve_(given), newton_(curve_), section_(given, start, search) {}

    found_orbits run() {
        if (section_.ending != outcome::finished)
            return {
                {}, section_.ending, "the run over the attractor has failed: " + to_string(section_.ending)};
        for (int loops = 1; loops <= search_.loops && !halted_; ++loops)
            try_returns(static_cast<std::size_t>(loops));

        found_orbits found{{}, outcome::finished};
        for (const cycle& each : orbits_) {
            if (halted_ == outcome::cancelled) break;
            given_.caller.show(static_cast<double>(found.orbits.size()) /
                               static_cast<double>(orbits_.size()));
            orbit_answer orbit = finished(each);
            note(orbit.ending);
            if (orbit.ending == outcome::finished) found.orbits.push_back(std::move(orbit));
        }
        // Mirror images have the same period but for rounding, which must not decide their order.
        const auto key = [](const orbit_answer& x) {
            return std::pair(static_cast<float>(x.period), x.start);
        };
        std::sort(found.orbits.begin(), found.orbits.end(),
                  [&](const auto& a, const auto& b) { return key(a) < key(b); });
        if (halted_) return {std::move(found.orbits), *halted_, to_string(*halted_)};
        if (found.orbits.empty())
            return {{},
                    outcome::not_converged,
                    "no close return of the trajectory has led to an orbit of up to " +
                        std::to_string(search_.loops) + " loops"};
        if (given_.written) tell_apart(found);
        return found;
    }

private:
    using state = loop_section::state;
    using passage = loop_section::passage;

    /// The passages of one period, and the first of the next.
    using cycle = std::vector<passage>;

    static constexpr double widest_gap = 0.05; ///< of a close return, as a part of the attractor's size
    static constexpr double same_place = 1e-6;
    /// Later returns are ever less close, so after this many in vain the rest are given up.
    static constexpr int most_failures = 24;

    void note(outcome ending) {
        if (ending == outcome::cancelled || ending == outcome::step_limit) halted_ = ending;
    }

    void tell_apart(found_orbits& found) const {
        try {
            found.are_distinct = are_distinct(found.orbits, given_, search_.drive_period);
        } catch (const no_proof& failure) {
            if (failure.is_cancelled) found.reason = to_string(found.ending = outcome::cancelled);
        }
    }

    void try_returns(std::size_t loops) {
        const std::vector<passage>& all = section_.passages;
        std::vector<std::pair<double, std::size_t>> returns;
        for (std::size_t k = 0; k + loops < all.size(); ++k) {
            const double gap = section_.distance(all[k].x, all[k + loops].x);
            if (gap < widest_gap && !is_too_long(0.95 * (all[k + loops].time - all[k].time)))
                returns.emplace_back(gap, k);
        }
        std::sort(returns.begin(), returns.end());
        std::vector<cycle> in_vain;
        for (const auto& [gap, k] : returns) {
            const cycle guess(&all[k], &all[k] + loops + 1);
            if (shadows(guess, orbits_, 2 * gap + same_place) ||
                shadows(guess, in_vain, 2 * gap + same_place))
                continue;
            if (std::optional<cycle> found = cycle_near(guess);
                found && !shadows(*found, orbits_, same_place))
                orbits_.push_back(std::move(*found));
            else
                in_vain.push_back(guess);
            if (in_vain.size() == most_failures || halted_) return;
        }
    }

    bool is_too_long(double period) const {
        return search_.max_period && period > exact(*search_.max_period);
    }

    /// Whether it stays this near one of the known ones, from some passage on and perhaps for several
    /// periods.
    bool shadows(const cycle& path, const std::vector<cycle>& known, double reach) const {
        const std::size_t loops = path.size() - 1;
        return std::any_of(known.begin(), known.end(), [&](const cycle& other) {
            const std::size_t own = other.size() - 1;
            for (std::size_t shift = 0; loops % own == 0 && shift < own; ++shift) {
                std::size_t k = 0;
                while (k < loops && section_.distance(path[k].x, other[(k + shift) % own].x) <= reach) ++k;
                if (k == loops) return true;
            }
            return false;
        });
    }

    orbit_guess guess_at(const cycle& path, std::size_t first) const {
        const exact period = search_.drive_period ? *search_.drive_period * (path.size() - 1)
                                                  : exact(path.back().time - path[0].time);
        orbit_guess guess{copy_state<std::vector<exact>>(section_.wrapped(path[first].x)), period, {}};
        for (std::size_t i = 0; i < given_.size(); ++i)
            guess.turns.push_back(section_.turns(path[0].x, path.back().x, i));
        return guess;
    }

    /// An autonomous model with resets may have one right at a passage, where Newton's method could not
    /// start. A proof cannot start on a switch either.
    orbit_guess past_passage(orbit_guess guess, std::size_t loops) const {
        const bool has_switches = given_.system.recorded().rates.has(is_switch);
        if (!(given_.system.has_events() || (given_.written && has_switches)) || search_.drive_period)
            return guess;
        const auto later = integrate(given_.system, taylor{}, exact_state<state>(guess.start),
                                     {.until = guess.period / (7 * loops)});
        guess.start = copy_state<std::vector<exact>>(later.state);
        return guess;
    }

    /// The orbit near a guess, to the digits of a double and with its least period.
    std::optional<cycle> cycle_near(const cycle& guess) {
        const bits_scope scope(53);
        const auto [best, ending, reason, origin] =
            closed_at_working_bits(curve_, newton_, past_passage(guess_at(guess, 0), guess.size() - 1), 20);
        note(given_.caller.cancels() ? outcome::cancelled : ending);
        if (ending != outcome::finished) return {};

        const exact period(best.period());
        cycle path = section_.follow(cast_state<state>(best.start()), curve_.pieces(best)[0].from,
                                     period * 9 / 4, search_.steps);
        for (std::size_t loops = 1; loops < path.size() && std::cmp_less_equal(loops, search_.loops);
             ++loops) {
            if (section_.distance(path[0].x, path[loops].x) > same_place) continue;
            path.resize(loops + 1);
            if (is_too_long(path.back().time - path[0].time)) break;
            return path;
        }
        return {};
    }

    /// It starts at its highest passage, so that the answer does not depend on which return has found it.
    orbit_answer finished(const cycle& orbit) {
        const auto height = [&](const passage& each) {
            return section_.wrapped(each.x)[section_.component()];
        };
        const auto highest = std::max_element(orbit.begin(), orbit.end() - 1,
                                              [&](auto& a, auto& b) { return height(a) < height(b); });
        const orbit_guess guess = past_passage(
            guess_at(orbit, static_cast<std::size_t>(highest - orbit.begin())), orbit.size() - 1);
        newton_.iterations = 0;
        const closed_shot found = closed(curve_, newton_, guess, given_.max_iterations);
        return found.ending == outcome::finished
                   ? polished_answer(curve_, newton_, found.best, 0)
                   : failed_answer(newton_, found.best, found.ending, found.reason);
    }

    const orbit_problem& given_;
    const core::orbit_search_options& search_;
    orbit_curve curve_;
    orbit_corrector newton_;
    loop_section section_;
    std::vector<cycle> orbits_;
    std::optional<outcome> halted_;
};

} // namespace furiko::detail
