#pragma once

#include <furiko/detail/analysis/branches/location.hpp>
#include <furiko/detail/analysis/branches/stability.hpp>
#include <furiko/detail/analysis/branches/task.hpp>
#include <furiko/detail/tape/scattered_constants.hpp>

namespace furiko::detail {

/// What it takes to follow a curve from one point to the next.
template <class Curve>
concept branch_curve = solution_curve<Curve> &&
    requires(Curve& curve, typename Curve::point at, wide_vector direction) {
    /// The direction is weighted. It is missing if bifurcations are not sought.
    { curve.stability_of(at, direction) } -> std::same_as<std::optional<stability>>;
    /// Makes a point the base of the next step. It returns true if that has changed the list of its unknowns.
    { curve.settle(at, direction) } -> std::same_as<bool>;
    { curve.longest_step(at) } -> std::same_as<double>;
    /// Its remark says why the branch ends here, if it does. The number is the parameter's share of its
    /// direction.
    { curve.natural_end(at, 0.0) } -> std::same_as<branch_end>;
    { curve.has_corners() } -> std::same_as<bool>;
};

/// Keller's pseudo-arclength continuation. A step goes along the tangent of the branch, and is corrected at
/// right angles to it. So the parameter is an unknown like the others, and may turn back at a fold. The steps
/// take few bits, and only what is reported gets all of them.
template <branch_curve Curve>
class branch_follower {
public:
    using point = typename Curve::point;

    /// An ordinary point still has to be refined: at right angles to the direction, and without one at its
    /// parameter. Returns false if that fails. It may throw a `branch_end`, or call `leave`.
    using reporter = std::function<bool(orbit_kind, const point&, const wide_vector* direction)>;

    branch_follower(Curve& curve, const branch_task& task, reporter report)
        : curve_(curve), task_(task), report_(std::move(report)), newton_(curve), bits_(task.stepping_bits),
          range_(abs(task.until - task.first).as<any_bits>()) {
        newton_.parameter_unit = range_;
        // The steps have to tell a narrow range of the parameter apart.
        if (task.first != 0)
            if (const std::int64_t lost = wide::top(task.first.as<any_bits>()) - wide::top(range_); lost > 20)
                bits_ = std::max(bits_, 64) + static_cast<int>(lost);
    }

    corrector<Curve>& newton() { return newton_; }

    /// Whether only one real eigenvalue crosses at the bifurcation that is being reported.
    bool is_simple() const { return is_simple_; }

    /// Begins at a point of the branch, which is not reported, and towards the end of the parameter.
    void begin(point first) {
        const bits_scope scope(bits_);
        present_ = curve_.evaluated(std::move(first), true);
        direction_.assign(present_.unknowns.size(), 0);
        direction_.back() = (task_.until - task_.first).as<any_bits>();
        curve_.settle(present_, direction_);
        if (present_.ending != outcome::finished) return;
        // At a fold the branch is at right angles to the parameter.
        direction_ = newton_.tangent(present_, plus_multiple(direction_, 0x1p-20, without_pattern(present_)));
        if (direction_.back() * (task_.until - task_.first) < 0)
            direction_ = plus_multiple(direction_, -2, direction_);
        before_ = stability_of(present_);
        if (!before_ || before_->neutral() == 0) return;

        // A bifurcation right at the start is found by a step that passes over it.
        point behind = newton_.moved(present_, direction_, -step_ / 8);
        if (newton_.converge(behind, 10, &direction_) != outcome::finished) return;
        if (std::optional<stability> there = stability_of(behind); there->neutral() < before_->neutral()) {
            present_ = std::move(behind);
            before_ = std::move(there);
        }
    }

    /// Begins at a bifurcation, in a direction of the new branch.
    void leave(point from, const wide_vector& direction) {
        present_ = std::move(from);
        direction_ = newton_.normalised(present_, direction);
        before_.reset();
        bend_.clear();
        step_ = Curve::first_step;
        is_leaving_ = true;
    }

    /// At a branch point: the direction of the other branch, or near enough to it.
    wide_vector other_direction(const point& at, const wide_vector& known) const {
        const bits_scope scope(at.bits);
        return newton_.tangent(at, without_pattern(at), &known);
    }

    branch_end run() {
        try {
            while (true) {
                const bits_scope scope(bits_);
                take_step();
            }
        } catch (const branch_end& end) {
            return end;
        }
    }

    [[noreturn]] void end(const std::string& why, outcome how) const {
        const any_bits& value = present_.unknowns.back();
        const any_bits shown = abs(value) < ldexp(newton_.parameter_unit, -task_.locating_bits) ? 0 : value;
        throw branch_end{how, how == outcome::cancelled
                                  ? to_string(how)
                                  : "at " + task_.parameter + " = " + to_string(shown, 10) + ' ' + why};
    }

private:
    struct bifurcation {
        orbit_kind kind;
        point at;
        any_bits distance;
        bool is_simple;
    };

    // In the units of the unknowns. That of the parameter is its range.
    static constexpr double shortest_step = 1e-9;
    /// Bifurcations that a step this short does not tell apart may well coincide, as they do by symmetry.
    static constexpr double careful_step = 1e-6;

    wide_vector without_pattern(const point& at) const {
        wide_vector all = newton_.units(at);
        for (std::size_t j = 0; j < all.size(); ++j) all[j] *= scattered(j, 0).as<any_bits>();
        return all;
    }
    std::optional<stability> stability_of(const point& at) const {
        return curve_.stability_of(at, newton_.weighted(at, direction_));
    }
    bool has_worked(outcome how) const {
        if (how == outcome::cancelled) end("", how);
        return how == outcome::finished;
    }
    double parameter_share(const wide_vector& direction) const {
        return static_cast<double>(abs(direction.back()) / range_);
    }
    /// Whether this is a family of solutions at one value of the parameter.
    bool keeps_parameter() const {
        return before_ && before_->neutral() > 0 && parameter_share(direction_) < 1e-8;
    }

    void take_step() {
        if (task_.caller.cancels()) end("", outcome::cancelled);
        if (!has_worked(present_.ending))
            end("the model cannot be computed: " + to_string(present_.ending), present_.ending);
        if (++attempts_ / 4 >= task_.max_points || points_ >= task_.max_points)
            end("the branch has reached the limit of its points", outcome::step_limit);
        if (!is_leaving_)
            step_ = std::min({step_, curve_.longest_step(present_), 0.049 / parameter_share(direction_)});
        if (try_step() || (step_ /= 3) >= shortest_step) return;
        if (Curve::has_cheap_points && curve_.has_corners() && !is_leaving_ && turn_back()) return;
        if (bits_ != 53) end("the branch cannot be followed any further", outcome::not_converged);
        // The model may lose too many digits in double.
        const bits_scope scope(bits_ = 117);
        step_ = 100 * careful_step;
        if (is_leaving_) return;
        if (!has_worked(newton_.refine(present_, bits_, &direction_)))
            end("the branch cannot be followed any further", outcome::not_converged);
        direction_ = newton_.tangent(present_, direction_);
    }

    /// At a corner of the model the branch may turn by more than a right angle. Its new direction is the
    /// tangent beyond the corner, on the side that stays there.
    bool turn_back() {
        const point beyond = newton_.moved(present_, direction_, careful_step);
        if (beyond.ending != outcome::finished) return false;
        const wide_vector line = newton_.tangent(beyond, without_pattern(beyond));
        const wide_vector back = plus_multiple(
            wide_vector(line.size()), newton_.inner_product(beyond, line, direction_) > 0 ? -1 : 1, line);
        point next = newton_.moved(present_, back, Curve::least_feature);
        if (newton_.converge(next, 8, &back) != outcome::finished ||
            newton_.inner_product(next, newton_.tangent(next, back), back) < 0.999 ||
            newton_.inner_product(next, back, direction_) < -0.9999)
            return false;
        leave(present_, back);
        return true;
    }

    /// Returns false if the step has to be shorter.
    bool try_step() {
        newton_.iterations = 0;
        point next = newton_.moved(
            present_, bend_.empty() ? direction_ : plus_multiple(direction_, step_ / 2, bend_), step_);
        if (!has_worked(newton_.converge(next, 8, &direction_))) return false;
        const bool was_easy = newton_.iterations <= 4;
        const wide_vector chord = newton_.chord(present_, next);
        const wide_vector onward =
            newton_.tangent(next, is_leaving_ ? newton_.normalised(next, chord) : direction_);
        const wide_vector turn = plus_multiple(onward, -1, direction_);
        const auto angle = static_cast<double>(newton_.norm(next, turn));
        const auto length = static_cast<double>(newton_.norm(next, chord));
        // A sharp turn may be a jump to another branch.
        const bool is_smooth = !is_leaving_ && angle < 2 * Curve::usual_turn && length < 1.05 * step_;
        const bool may_turn = is_leaving_ || (step_ < careful_step && curve_.has_corners());
        if (!is_smooth && !(may_turn && length < 0.05)) return false;

        std::optional<stability> after = stability_of(next);
        if (after && !after->is_known()) return false;
        // The first step must not pass the next bifurcation of a cascade.
        if (is_leaving_ && !Curve::has_cheap_points && !after->has_growth_within(0.2)) return false;
        std::vector<bifurcation> found;
        if (before_ && !find_bifurcations(next, *after, found)) return false;

        for (bifurcation& each : found) {
            if (!stays_within_walls(each.at, true)) return false;
            present_ = std::move(each.at);
            is_simple_ = each.is_simple;
            report(each.kind, &direction_);
            if (is_leaving_) return true;
            end_on_wall();
        }
        if (!stays_within_walls(next, false)) return false;

        double wanted = step_ * (!is_smooth ? 1 : std::min(was_easy ? 2 : 1.0, Curve::usual_turn / angle));
        // A mode that nears its crossing is met in shorter steps, or it might cross and return within one.
        if (before_)
            wanted = std::min(wanted, std::max(step_ * after->safe_stretch(*before_), Curve::least_feature));
        bend_ = !is_smooth ? wide_vector() : plus_multiple(wide_vector(turn.size()), 1 / step_, turn);
        std::tie(present_, direction_, before_, step_) =
            std::tuple(std::move(next), onward, std::move(after), wanted);
        is_leaving_ = false;
        arrive(length);
        return true;
    }

    void arrive(double length) {
        report(orbit_kind::orbit, &direction_);
        const auto done =
            static_cast<double>((present_.unknowns.back() - task_.first) / (task_.until - task_.first));
        task_.caller.show(std::clamp(done, 0.0, 0.99));
        if (const branch_end last = curve_.natural_end(
                present_, static_cast<double>(abs(direction_.back()) / newton_.parameter_unit));
            !last.remark.empty())
            end(last.remark, last.how);
        if constexpr (Curve::has_cheap_points) watch_parameter(length);
        // That is some forty steps, in which it has grown a thousandfold.
        if ((family_length_ = keeps_parameter() ? family_length_ + length : 0) > 4)
            end("the branch is a family that keeps its parameter", outcome::finished);
        if (curve_.settle(present_, direction_)) {
            bend_.clear();
            if (present_.ending == outcome::finished) direction_ = newton_.tangent(present_, direction_);
        } else {
            direction_ = newton_.normalised(present_, direction_);
        }
    }

    /// The parameter may go on falling by orders of magnitude, as in an explosion, and a fold may still
    /// follow. So its unit falls with it, until its changes are lost in its rounding or are far too small to
    /// matter.
    void watch_parameter(double length) {
        const any_bits pace = abs(direction_.back()), size = abs(present_.unknowns.back()),
                       least = ldexp(range_, -80);
        newton_.parameter_unit = fmin(range_, fmax(fmax(size, 64 * pace), least));
        const bool has_stopped = pace < fmax(least, ldexp(size, -bits_ * 3 / 5)) && !keeps_parameter();
        if ((still_length_ = has_stopped ? still_length_ + length : 0) > 0.1)
            end("the branch goes off to infinity", outcome::finished);
    }

    bool report(orbit_kind kind, const wide_vector* direction) {
        const bool is_reported = report_(kind, present_, direction);
        if (task_.caller.cancels()) end("", outcome::cancelled);
        points_ += is_reported ? 1 : 0;
        return is_reported;
    }

    /// Those before the next point, in their order. Returns false if a shorter step should look for them.
    bool find_bifurcations(const point& next, const stability& after, std::vector<bifurcation>& found) {
        const std::vector<bifurcation_test> tests = after.changed_since(*before_, keeps_parameter());
        const bool has_real = !tests.empty() && tests[0].kind != orbit_kind::torus;
        if (has_real && tests.back().kind == orbit_kind::torus && step_ > careful_step) return false;
        for (const bifurcation_test& test : tests) {
            const auto value = [&](const point& at) {
                const std::optional<stability> there = stability_of(at);
                return there->is_known() ? there->value(test) : wide::nan();
            };
            zero_finder<Curve> finder(newton_, value, present_, next, test.kind == orbit_kind::branch);
            if (!has_worked(finder.narrow_down()) || !has_worked(finder.sharpen(task_.locating_bits))) {
                if (step_ > careful_step) return false;
                if (curve_.has_corners()) continue; // there the eigenvalues jump
                end("a bifurcation follows that cannot be located", outcome::not_converged);
            }
            point at = finder.found();
            if (!has_worked(at.ending)) return false;
            const orbit_kind kind = stability_of(at)->kind_at_zero_of(test);
            any_bits distance = newton_.inner_product(at, newton_.chord(present_, at), direction_);
            const bool is_twin =
                test.kind == orbit_kind::torus && !found.empty() &&
                ((has_real && kind != test.kind) || abs(distance - found.back().distance) < shortest_step);
            if (!is_twin) found.push_back({kind, std::move(at), std::move(distance), kind == test.kind});
        }
        std::sort(found.begin(), found.end(),
                  [](const auto& a, const auto& b) { return a.distance < b.distance; });
        return true;
    }

    /// In the unit of its unknown. A bifurcation that lies on a wall may be this far beyond it.
    any_bits past(const wall& limit, const point& at) const {
        const std::size_t j = at.unknowns.size() - 1 - limit.from_end;
        return limit.side * (at.unknowns[j] - limit.value) / newton_.units(at)[j];
    }
    any_bits thickness() const { return ldexp(any_bits(1), 8 - task_.locating_bits); }

    void end_on_wall() const {
        for (const wall& limit : task_.walls)
            if (abs(past(limit, present_)) <= thickness()) end_at(limit);
    }
    [[noreturn]] void end_at(const wall& limit) const {
        if (limit.remark.empty()) throw branch_end{};
        end(limit.remark, outcome::finished);
    }

    /// If a wall comes before the next point, the branch ends there. Returns false if that needs a shorter
    /// step.
    bool stays_within_walls(const point& next, bool is_located) {
        for (const wall& limit : task_.walls) {
            if (past(limit, next) <= (is_located ? thickness() : 0)) continue;
            if (!(past(limit, present_) < -thickness())) end_at(limit);
            if (is_leaving_) return false;
            zero_finder<Curve> finder(
                newton_, [&](const point& at) { return past(limit, at); }, present_, next, false);
            if (!has_worked(finder.narrow_down()) ||
                (limit.from_end > 0 && !has_worked(finder.sharpen(task_.locating_bits))))
                return false;
            present_ = finder.found();
            {
                const bits_scope scope(2 * task_.locating_bits + 64);
                present_.unknowns[present_.unknowns.size() - 1 - limit.from_end] = limit.value.as<any_bits>();
            }
            // Where the parameter does not tell the points apart, the nearest one will do.
            if (!(limit.from_end == 0 && report(orbit_kind::orbit, nullptr)) &&
                !report(orbit_kind::orbit, &direction_))
                end("the last point cannot be refined", outcome::not_converged);
            end_at(limit);
        }
        return true;
    }

    Curve& curve_;
    const branch_task& task_;
    reporter report_;
    corrector<Curve> newton_;
    int bits_;
    any_bits range_; ///< of the parameter

    point present_;
    wide_vector direction_, bend_;
    std::optional<stability> before_; ///< of the present point
    double step_ = Curve::first_step;
    double family_length_ = 0, still_length_ = 0; ///< over which the parameter has stayed
    int attempts_ = 0, points_ = 1;
    bool is_leaving_ = false, is_simple_ = true;
};

} // namespace furiko::detail
