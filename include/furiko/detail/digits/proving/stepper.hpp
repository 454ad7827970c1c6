#pragma once

#include <furiko/detail/digits/proof/limb_polynomials.hpp>
#include <furiko/detail/digits/proving/step_checker.hpp>
#include <furiko/detail/methods/taylor/step.hpp>

namespace furiko::detail {

/// Has Taylor's method propose steps until the checker accepts one. Its choices decide how tight and how
/// quick a proof is, and not whether it is true.
class proving_stepper {
public:
    /// With `gives_up_early` it stops at the first sign that it cannot reach the end.
    proving_stepper(const series_program& program, step_checker& checker, int bits, bool gives_up_early)
        : program_(program), checker_(checker), time_(checker.time()), settings_(settings_for(bits)),
          solver_(program, settings_, time_), gives_up_early_(gives_up_early) {}

    /// Finds the side of each switch. A switch may depend on those before it.
    void find_sides(const proved_point& point) {
        start_ = {point.centre, point.elapsed, std::vector<int>(program_.watched.size(), -1)};
        std::vector<bool> flags(program_.switches());
        for (std::size_t round = 0; round < flags.size(); ++round) {
            const std::vector<int> before = start_.sides;
            const std::vector<watched_value<any_bits>> values = solver_.read(start_);
            for (std::size_t i = program_.events; i < values.size(); ++i) {
                flags[i - program_.events] = values[i].value > 0;
                start_.sides[i] = values[i].value > 0 ? 1 : -1;
            }
            if (start_.sides == before) break;
        }
        checker_.set_flags(flags);
    }

    /// Proves a step from the point, or notes there why it cannot and returns how the member ends.
    std::optional<outcome> prove_step(proved_point& point, member& m) {
        start_.state = point.centre;
        start_.elapsed = point.elapsed;
        guess_ = m.next_step;
        proof::bound last_excess = infinity;
        unhelped_guess_.reset();
        any_bits longer_guess;
        for (attempts_ = 0;; ++attempts_) {
            if (const std::optional<outcome> failed = propose()) {
                point.obstacle = proof::obstacle::run_fails;
                return failed;
            }
            const proof::obstacle found = check(point);
            const bool is_shortest =
                attempts_ >= most_attempts(m) || solver_.length() <= shortest_step(found, point);
            if (found == proof::obstacle::none && m.steps == 0 && attempts_ == 0 && checker_.is_wide()) {
                guess_ = ldexp(solver_.length(), -wide_halvings);
                continue;
            }
            if (found == proof::obstacle::none && is_blind(point) && ++m.stalls > most_blind_steps) {
                if (!is_final(point.obstacle)) point.obstacle = proof::obstacle::unknown_sign;
                return outcome::unproved;
            }
            if (found == proof::obstacle::none) {
                const proof::bound now = excess();
                if (now <= 1 || is_shortest) return {};
                // A bound that a shorter step does not improve is taken as it is, and the next step is as
                // long again.
                if (4 * now > last_excess) {
                    unhelped_guess_ = longer_guess;
                    return {};
                }
                last_excess = now;
                longer_guess = attempts_ == 0 ? next_guess() : 2 * solver_.length();
            } else {
                if (!is_final(point.obstacle)) point.obstacle = found;
                // Some further attempts bring the last enclosure close to what ends the proof.
                if (is_shortest || (is_final(found) && (gives_up_early_ || ++m.stalls > 24))) {
                    if (is_final(found) && proof::is_bounded(checker_.defect()))
                        point.sample_error = proof::larger(point.sample_error, checker_.defect());
                    return outcome::unproved;
                }
            }
            guess_ = ldexp(solver_.length(), -1 - attempts_ / 8);
        }
    }

    /// It differs from the polynomial's end where a component has not yet left zero.
    const std::vector<any_bits>& finish() const { return solver_.finish(); }

    any_bits next_guess() const {
        if (unhelped_guess_) return *unhelped_guess_;

        any_bits next =
            checker_.is_wide() ? ldexp(solver_.next_guess(), -wide_halvings) : solver_.next_guess();
        return guess_ == 0 ? next : std::min(next, attempts_ > 0 ? guess_ : 4 * guess_);
    }

private:
    /// A wide set grows less in short steps.
    static constexpr int wide_halvings = 3;
    static constexpr int most_blind_steps = 2;

    static taylor_settings settings_for(int bits) {
        taylor_settings made({}, bits + proof_guard::tolerance, true);
        made.bits = bits + proof_guard::arithmetic;
        return made;
    }

    /// The checker refuses every step across a point without a series. Only where the solver has no other is
    /// it worth asking for one, to tell such a point from a singularity.
    std::optional<outcome> propose() {
        solver_.passes_irregular_points = start_.elapsed == 0;
        const std::optional<outcome> failed = solver_.propose(start_, guess_);
        if (!failed || std::exchange(solver_.passes_irregular_points, true)) return failed;
        return solver_.propose(start_, guess_);
    }

    proof::obstacle check(const proved_point& point) {
        if (!solver_.series().follows_rules()) return proof::obstacle::no_series;
        const any_bits end =
            solver_.reaches_end() ? time_.span() : time_.after(start_.elapsed, solver_.length());
        step_.emplace(program_, solver_.series(), solver_.bounds().polynomials, solver_.order());
        const proof::obstacle found = checker_.bound_defect(*step_, point, end);
        return found == proof::obstacle::none ? checker_.enclose(point) : found;
    }

    /// A start that has no series has none in a shorter step either, and these attempts are the dearest.
    int most_attempts(const member& m) const {
        return gives_up_early_ && m.steps == 0 && !solver_.series().follows_rules() ? 2 : 60;
    }

    /// A function may be so near zero that the checker can tell its sign and the solver cannot. The solver's
    /// steps then stay minute, and only more bits would take it further.
    bool is_blind(const proved_point& point) const {
        for (std::size_t i = 0; i < program_.watched.size(); ++i)
            if (solver_.certain_sign(i) == 0) return solver_.length() < ldexp(point.elapsed, -32);
        return false;
    }

    /// A set that is wider than its centre is large has nothing left to tell, so it is not followed far.
    any_bits shortest_step(proof::obstacle found, const proved_point& point) const {
        const bool is_lost = found == proof::obstacle::too_wide &&
                             proof::largest(point.errors.radii()) > proof::largest(checker_.norms());
        return is_lost ? ldexp(start_.elapsed, -16) : time_.resolution(start_.elapsed);
    }

    /// Above 1, a shorter step may have a much better bound.
    proof::bound excess() const {
        const proof::bound length(solver_.length());
        proof::bound worst = checker_.blur_excess();
        for (node_id i = 0; i < program_.size; ++i) {
            const auto& rate = solver_.bounds()[program_.rates[i]];
            worst =
                proof::larger(worst, checker_.defect_excess(i, 0x1p10 * length * (rate.error + rate.noise)));
        }
        return worst;
    }

    const series_program& program_;
    step_checker& checker_;
    const elapsed_time<any_bits>& time_;
    taylor_settings settings_;
    taylor_step<limb_series> solver_;
    bool gives_up_early_;

    step_start<any_bits> start_;
    any_bits guess_;
    std::optional<any_bits> unhelped_guess_;
    int attempts_ = 0;
    std::optional<proof::limb_polynomials> step_;
};

} // namespace furiko::detail
