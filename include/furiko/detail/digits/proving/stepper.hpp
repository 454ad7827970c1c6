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

    /// At the start of a run, those of `proof::departure`.
    std::vector<int> orders;
    /// Its steps then follow one branch wherever that goes, and need no sharp map.
    bool only_audits = false;

    /// Proves a step from the point, or notes there why it cannot and returns how the member ends.
    std::optional<outcome> prove_step(proved_point& point, member& m) {
        take_sides(point);
        guess_ = m.next_step;
        for (int blocked = 0;; ++blocked) {
            if (const std::optional<outcome> failed = prove_branch(point, m)) return failed;
            kept_ = only_audits ? 1 : checker_.keep_sides(orders, blocked > 0);
            if (kept_ < 1.0 / 16 && solver_.length() <= time_.resolution(start_.elapsed)) break;
            // Each step adds the errors of its whole length, and those of a wide set are large.
            if (kept_ > 0 && (kept_ > 1.0 / 16 || !checker_.is_wide() || blocked == most_blocked)) return {};
            if (blocked == most_blocked) break;
            guess_ = solver_.length() * std::max(2 * kept_, 0x1p-8);
        }
        point.note({proof::obstacle::unknown_sign, checker_.culprit()});
        return outcome::unproved;
    }

    /// It differs from the polynomial's end where a component has not yet left zero.
    const std::vector<any_bits>& finish() const { return solver_.finish(); }

    any_bits next_guess() const {
        // A step that is far longer than the way to the next surface would lose digits.
        if (checker_.is_cut()) return ldexp(solver_.length(), kept_ < 1.0 / 16 ? -1 : 0);
        if (unhelped_guess_) return *unhelped_guess_;

        any_bits next =
            checker_.is_wide() ? ldexp(solver_.next_guess(), -wide_halvings) : solver_.next_guess();
        return guess_ == 0 ? next : std::min(next, attempts_ > 0 ? guess_ : 4 * guess_);
    }

private:
    /// A wide set grows less in short steps.
    static constexpr int wide_halvings = 3;
    static constexpr int most_blind_steps = 2;
    /// A shorter step has smaller errors of its own, but soon those of the set are all that is left.
    static constexpr int most_blocked = 3;

    /// At an open kink the series follow the branch of the centre. A switch may depend on those before it.
    void take_sides(const proved_point& point) {
        start_ = {point.centre, point.elapsed, point.sides};
        for (bool is_settled = std::count(point.sides.begin(), point.sides.end(), 0) == 0; !is_settled;) {
            const std::vector<watched_value<any_bits>> values = solver_.read(start_);
            is_settled = true;
            for (std::size_t i = program_.events; i < values.size(); ++i)
                if (const int side = values[i].value > 0 ? 1 : -1; point.sides[i] == 0)
                    is_settled = std::exchange(start_.sides[i], side) == side && is_settled;
        }
        std::vector<bool> flags;
        for (std::size_t i = program_.events; i < point.sides.size(); ++i)
            flags.push_back(start_.sides[i] > 0);
        checker_.set_sides(only_audits ? start_.sides : point.sides, flags);
    }

    /// Proves a step along the present branch.
    std::optional<outcome> prove_branch(proved_point& point, member& m) {
        proof::bound last_excess = infinity;
        unhelped_guess_.reset();
        any_bits longer_guess;
        for (attempts_ = 0;; ++attempts_) {
            if (const std::optional<outcome> failed = propose()) {
                point.note({proof::obstacle::run_fails});
                return failed;
            }
            const proof::obstacle found = check(point);
            const bool is_shortest =
                attempts_ >= most_attempts(m) || solver_.length() <= shortest_step(found, point);
            std::int64_t halvings = 1 + attempts_ / 8;
            if (found != proof::obstacle::none) {
                point.note({found, checker_.culprit()});
                // Some further attempts bring the last enclosure close to what ends the proof.
                if (is_shortest || (is_final(found) && (gives_up_early_ || ++m.stalls > 24))) {
                    if (is_final(found) && proof::is_bounded(checker_.defect()))
                        point.sample_error = proof::larger(point.sample_error, checker_.defect());
                    return outcome::unproved;
                }
            } else if (m.steps == 0 && attempts_ == 0 && checker_.is_wide()) {
                halvings = wide_halvings;
            } else if (const auto blind = blind_function(point); blind && ++m.stalls > most_blind_steps) {
                point.note({proof::obstacle::unknown_sign, blind});
                return outcome::unproved;
            } else {
                const proof::bound now = excess(point);
                if (now <= 1 || is_shortest) return {};
                // A bound that a shorter step does not improve is taken as it is, and the next step is as
                // long again.
                if (4 * now > last_excess) {
                    unhelped_guess_ = longer_guess;
                    return {};
                }
                last_excess = now;
                longer_guess = attempts_ == 0 ? next_guess() : 2 * solver_.length();
                // The wrong branch of a kink errs by a low power of the length.
                if (checker_.has_open_kinks())
                    halvings += static_cast<std::int64_t>(std::min(about_log2(now), 1e5) / 6);
            }
            guess_ = ldexp(solver_.length(), -halvings);
        }
    }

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
    std::optional<std::size_t> blind_function(const proved_point& point) const {
        if (!(solver_.length() < ldexp(point.elapsed, -32))) return {};
        // A surface holds back only steps that the solver has shortened itself.
        const bool is_held_back = solver_.next_guess() < 2 * solver_.length() && !checker_.has_open_kinks();
        for (std::size_t i = 0; i < program_.watched.size(); ++i)
            if (solver_.certain_sign(i) == 0 && (is_held_back || !checker_.model().posed().is_surface(i)))
                return i;
        return {};
    }

    /// A set that is wider than its centre is large has nothing left to tell, so it is not followed far.
    any_bits shortest_step(proof::obstacle found, const proved_point& point) const {
        const bool is_lost = found == proof::obstacle::too_wide &&
                             proof::largest(point.errors.radii()) > proof::largest(checker_.norms());
        return is_lost ? ldexp(start_.elapsed, -16) : time_.resolution(start_.elapsed);
    }

    /// Above 1, a shorter step may have a much better bound.
    proof::bound excess(const proved_point& point) const {
        const proof::bound length(solver_.length());
        // An open kink blurs the map at any length, and a wide set need not pass it by minute steps.
        const bool is_open = checker_.has_open_kinks();
        const proof::bounds radii = is_open ? point.errors.radii() : proof::bounds(program_.size);
        proof::bound worst = is_open || only_audits ? 0 : checker_.blur_excess();
        // Nor can a shorter step keep it from its other side by less than its rounding.
        proof::bound beyond = 0;
        for (std::size_t i = program_.events; is_open && i < point.sides.size(); ++i) {
            if (point.sides[i] != 0) continue;
            const auto& function = solver_.bounds()[program_.watched[i]];
            const interval<proof::bound> values = solver_.bounds().range(program_.watched[i]);
            beyond =
                proof::larger(beyond, (start_.sides[i] > 0 ? -values.low : values.high) /
                                          (0x1p24 * (function.error + function.noise) + proof::negligible()));
        }
        for (node_id i = 0; i < program_.size; ++i) {
            const auto& rate = solver_.bounds()[program_.rates[i]];
            const proof::bound unavoidable = 0x1p10 * length * (rate.error + rate.noise) + 0x1p-8 * radii[i];
            worst = proof::larger(worst, checker_.defect_excess(i, unavoidable));
        }
        return is_open ? std::min(worst, beyond) : worst;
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
    double kept_ = 1; ///< the fraction of the step that no surface cuts off
    std::optional<proof::limb_polynomials> step_;
};

} // namespace furiko::detail
