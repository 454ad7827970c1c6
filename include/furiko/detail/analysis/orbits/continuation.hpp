#pragma once

#include <furiko/analysis/orbit_branch.hpp>
#include <furiko/detail/analysis/orbits/bifurcations.hpp>
#include <furiko/detail/analysis/orbits/periodicity.hpp>
#include <furiko/detail/analysis/orbits/refine.hpp>

namespace furiko::detail {

/// Keller's pseudo-arclength continuation. A step goes along the tangent of the branch, and is corrected at
/// right angles to it. So the parameter is an unknown like the others, and may turn back at a fold. The steps
/// take few bits, and only what is reported gets all of them.
class branch_follower {
public:
    branch_follower(const orbit_problem& given, orbit_guess guess, const core::branch_options& request,
                    const core::precision& shown)
        : given_(given), request_(request), until_(*request.until), shown_(shown), corrector_(given),
          exactly_(std::move(guess)), first_(exactly_.parameter), doublings_left_(request.doublings) {}

    followed_branch run() {
        const bits_scope scope(precision_stages(given_.bits())[0]);
        try {
            begin();
            while (!has_arrived_) take_step();
        } catch (const dead_end& end) {
            branch_.ending = end.how;
            branch_.reason = end.reason;
        }
        return std::move(branch_);
    }

private:
    using kind = followed_branch::kind;

    struct dead_end {
        outcome how;
        std::string reason;
    };

    // In units of the orbit's size, its period and the range of the parameter.
    static constexpr double longest_step = 0.05, first_step = 0.01, shortest_step = 1e-8;
    /// Bifurcations that a step this short does not tell apart may well coincide, as they do by symmetry.
    static constexpr double careful_step = 1e-5;

    [[noreturn]] void give_up(const std::string& why, outcome how = outcome::not_converged) const {
        throw dead_end{how, "at " + given_.system.parameters().name(0) + " = " +
                                to_string(present_.parameter(), 10) + ' ' + why};
    }
    static void stop_if_cancelled(outcome how) {
        if (how == outcome::cancelled) throw dead_end{how, to_string(how)};
    }

    void begin() {
        present_ = first_shot(corrector_, exactly_);
        const outcome ending = present_.ending == outcome::finished
                                   ? corrector_.converge(present_, given_.max_iterations)
                                   : present_.ending;
        if (ending != outcome::finished) {
            branch_.points.push_back({kind::orbit, first_, answer_for(corrector_, present_, ending)});
            throw dead_end{ending, branch_.points[0].orbit.reason};
        }
        const std::string remark = how_far(corrector_, present_, exactly_);
        if (!report(present_, first_)) give_up("the first orbit cannot be refined");
        branch_.points[0].orbit.note_distance(remark);

        has_arrived_ = first_ == until_;
        if (has_arrived_) return;
        corrector_.parameter_unit = abs(until_ - first_).as<any_bits>();
        checks_period_ = corrector_.is_driven() && repeats_at(present_);
        direction_.resize(present_.unknowns.size());
        direction_.back() = (until_ - first_).as<any_bits>();
        settle();
    }

    /// Makes the present orbit the base of the next step.
    void settle() {
        const std::size_t n = present_.size(), before = present_.segments();
        present_ = with_enough_segments(corrector_, std::move(present_));
        stop_if_cancelled(present_.ending);
        if (present_.ending != outcome::finished) give_up("the orbit cannot be integrated", present_.ending);
        wide_vector earlier(present_.unknowns.size());
        for (std::size_t k = 0; k < before; ++k)
            std::copy_n(&direction_[k * n], n, &earlier[k * n * present_.segments() / before]);
        std::copy_n(direction_.end() - 2, 2, earlier.end() - 2);
        corrector_.take_units(present_);
        direction_ = corrector_.tangent(present_, earlier);
    }

    void take_step() {
        if (std::cmp_greater_equal(++attempts_ / 4, request_.max_points) ||
            std::ssize(branch_.points) >= request_.max_points)
            give_up("the branch has reached the limit of its points", outcome::step_limit);
        corrector_.iterations = 0;
        shot next = corrector_.moved(present_, direction_, step_);
        const outcome ending =
            next.ending == outcome::finished ? corrector_.converge(next, 10, &direction_) : next.ending;
        stop_if_cancelled(ending);
        const wide_vector onward =
            ending == outcome::finished ? corrector_.tangent(next, direction_) : wide_vector();
        // A sharp turn may be a jump to another branch. A flow that has reversed has passed through rest.
        const bool has_reversed = !onward.empty() && !corrector_.is_driven() &&
                                  !(dot<any_bits>(next.start_rates, present_.start_rates) > 0);
        if (onward.empty() || has_reversed || !(corrector_.inner_product(onward, direction_) > 0.95)) {
            if ((step_ /= 3) < shortest_step) give_up("the branch cannot be followed any further");
            return;
        }
        const bifurcation_tests before(present_, corrector_.is_driven()), after(next, corrector_.is_driven());
        if (step_ > careful_step && after.may_hide_bifurcation_since(before)) {
            step_ /= 3;
            return;
        }
        if (corrector_.iterations <= 5) step_ = std::min(1.5 * step_, longest_step);
        if (checks_period_ && !repeats_at(next))
            give_up("the period of the drive changes with the parameter");

        if (report_bifurcations(next, before, after, (onward.back() < 0) != (direction_.back() < 0)) ||
            arrive_before(next))
            return;
        present_ = std::move(next);
        direction_ = onward;
        report(present_, short_decimal(present_.parameter()));
        check_ends();
        settle();
    }

    void check_ends() {
        const auto done = static_cast<double>((present_.parameter() - first_) / (until_ - first_));
        given_.caller.show(std::clamp(done, 0.0, 1.0));
        if (done < -1)
            give_up("the branch has turned back, and is as far behind its start as the end is ahead");
        if (corrector_.is_driven()) return;
        const any_bits speed = length_of(present_.start_rates) * present_.period();
        fastest_ = fmax(fastest_, speed);
        if (speed < fastest_ / 1000)
            give_up("the orbit has shrunk to an equilibrium, as at a Hopf bifurcation");
        if (present_.period() > 100 * exactly_.period)
            give_up("the period has grown a hundredfold, as near a homoclinic orbit");
    }

    /// Whether the end lies between the present orbit and another. If so, it is reported.
    bool arrive_before(const shot& next) {
        const any_bits part = (until_ - present_.parameter()) / (next.parameter() - present_.parameter());
        if (!(part > 0 && part <= 1)) return false;
        const auto chord = generate_state<wide_vector>(
            next.unknowns.size(), [&](std::size_t j) { return next.unknowns[j] - present_.unknowns[j]; });
        const shot last = corrector_.moved(present_, chord, part);
        if (last.ending != outcome::finished || !report(last, until_))
            give_up("the last orbit cannot be refined");
        return has_arrived_ = true;
    }

    /// Those between the present orbit and the next. Returns true if the branch has ended or changed at one.
    bool report_bifurcations(const shot& next, const bifurcation_tests& before,
                             const bifurcation_tests& after, bool has_turned) {
        std::vector<std::pair<kind, shot>> found;
        for (const kind which : bifurcation_tests::kinds) {
            // A multiplier also passes through 1 where another branch crosses, and then the parameter goes
            // on.
            if (!before.has_sign(which) || !after.has_sign(which) ||
                (before.value(which) < 0) == (after.value(which) < 0) || (which == kind::fold && !has_turned))
                continue;
            const bits_scope scope(given_.bits());
            shot at = next;
            corrector_.iterations = 0;
            const outcome ending = locate_bifurcation(corrector_, which, present_, at);
            stop_if_cancelled(ending);
            if (ending != outcome::finished) give_up("a bifurcation follows that cannot be located");
            if (which != kind::torus ||
                bifurcation_tests(at, corrector_.is_driven()).has_complex_pair_on_circle())
                found.emplace_back(which, std::move(at));
        }
        const auto place = [&](const auto& each) {
            return corrector_.inner_product(each.second.unknowns, direction_);
        };
        std::sort(found.begin(), found.end(),
                  [&](const auto& a, const auto& b) { return place(a) < place(b); });

        for (const auto& [which, at] : found) { // NOLINT(readability-use-anyofallof)
            if (arrive_before(at)) return true;
            branch_.points.push_back(
                {which, exact(at.parameter()), answer_for(corrector_, at, outcome::finished)});
            present_ = at;
            if (which != kind::period_doubling || doublings_left_ == 0) continue;
            --doublings_left_;
            exactly_.period *= 2;
            std::tie(present_, direction_) = doubled(corrector_, at);
            stop_if_cancelled(present_.ending);
            corrector_.take_units(present_);
            direction_ = corrector_.normalised(direction_);
            step_ = first_step;
            return true;
        }
        return false;
    }

    /// Refines an orbit at an exact value of the parameter. That may fail right beside a fold. A proof is
    /// for the value that the caller gets to see.
    bool report(const shot& orbit, const exact& parameter) {
        exactly_.parameter = given_.written ? as_printed(parameter) : parameter;
        corrector_.iterations = 0;
        orbit_answer found = polished_answer(corrector_, orbit, exactly_);
        stop_if_cancelled(found.ending);
        if (found.ending != outcome::finished) return false;
        branch_.points.push_back({kind::orbit, exactly_.parameter, std::move(found)});
        return true;
    }

    /// The number that the caller reads when a value of the parameter is rounded to the scalar and printed.
    exact as_printed(const exact& value) const {
        const core::real shown(value, shown_);
        if (!shown_.is_hardware()) return parse(shortest_text(shown.as<any_bits>(), shown_));
        return parse(shown_.bits() < 53   ? to_string(shown.as<float>())
                     : shown_.bits() > 53 ? to_string(shown.as<long double>())
                                          : to_string(shown));
    }

    /// A decimal near x with no more digits than the step calls for.
    exact short_decimal(const any_bits& x) const {
        exact unit = 1;
        const exact wanted = abs(until_ - first_) * exact(step_ * step_) / 100;
        while (unit > wanted) unit /= 10;
        return unit * fraction::make(fraction::truncated(exact(x) / unit));
    }

    bool repeats_at(const shot& orbit) const {
        const tape rates = with_constants(given_.system.recorded().rates, orbit.size() + 1,
                                          std::vector{exact(orbit.parameter())});
        return repeats(rates, copy_state<wide_vector>(orbit.start()), given_.from, orbit.period(),
                       orbit.turns, std::min(given_.scalar_bits, 53));
    }

    const orbit_problem& given_;
    const core::branch_options& request_;
    exact until_;
    core::precision shown_;
    orbit_corrector corrector_;
    orbit_guess exactly_;
    exact first_; ///< the parameter at the start
    int doublings_left_;
    followed_branch branch_{{}, outcome::finished};

    shot present_;
    wide_vector direction_;
    double step_ = first_step;
    any_bits fastest_ = 0;
    std::size_t attempts_ = 0;
    bool has_arrived_ = false, checks_period_ = false;
};

} // namespace furiko::detail
