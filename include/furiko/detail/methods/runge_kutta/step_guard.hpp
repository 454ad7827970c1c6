#pragma once

#include <furiko/detail/engine/series_shortcuts.hpp>
#include <furiko/detail/methods/runge_kutta/fields.hpp>
#include <furiko/detail/methods/runge_kutta/gentle_check.hpp>
#include <furiko/detail/methods/runge_kutta/path_bound.hpp>
#include <furiko/detail/methods/taylor/step.hpp>

namespace furiko::detail {

/// Keeps a Runge-Kutta step on a recorded model from passing over anything. It has three means, and turns to
/// each only where the cheaper ones fail: a check that the model is gentle, the bound of the series along the
/// step, and a step of Taylor's method in its place.
template <scalar T>
class step_guard {
public:
    using taylor_stepper = taylor_step<plain_series<T>>;

    step_guard(const switched_tapes& tapes, const tolerances& allowed, const elapsed_time<T>& time,
               vector_field<T>& field, const step_formula<T>& step)
        : tapes_(tapes), time_(time), field_(field), step_(step), size_(tapes.rates.outputs.size()),
          // Taylor's method is at least as exact as in double, so that it finds all that it would there.
          taylor_bits_(std::max({allowed.bits, 3 * step.degree, 53})) {
        for (const tape* each : {&tapes.rates, &tapes.heights})
            if (const std::vector<node_id> suspects = suspects_of(*each); !suspects.empty())
                checks_.push_back(
                    {each, check(tapes.is_as_written ? with_narrow_ranges(*each, suspects) : *each)});
    }

    /// Of the formula's last attempt, a step of h.
    bool is_gentle(const step_start<T>& start, const T& h) {
        for (checks& each : checks_)
            if (!holds(each, start, h)) return false;
        return true;
    }

    [[gnu::noinline]] bool is_bounded(const step_start<T>& start, const T& h, const error_scale<T>& allowed) {
        return tools().bound.passes(with_own_switches(start), h, step_, size_, start.sides.size(), allowed);
    }

    [[gnu::noinline]] std::optional<outcome> ask_taylor(const step_start<T>& start, const T& guess) {
        return tools().stepper.propose(with_own_switches(start), guess);
    }
    /// It describes the step that was asked for.
    const taylor_stepper& taylor() const { return tools_->stepper; }

private:
    using Real = bound_number_for<T>;
    using check = gentle_check<T>;

    struct checks {
        const tape* function;
        check in_box;
        std::optional<check> at_points{};
        /// After a box has failed, so many steps ask the points first. The order changes no answer.
        int pause = 0;
    };

    struct series_tools {
        std::shared_ptr<const series_program> program;
        taylor_settings settings;
        path_bound<T> bound;
        taylor_stepper stepper;

        series_tools(const switched_tapes& tapes, int bits, const elapsed_time<T>& time)
            : program(tapes.series()),
              settings({.tolerance = exact(ldexp(any_bits(1), -std::min(bits, bits_of<T>())))}, bits_of<T>(),
                       false),
              bound(*program, settings, time), stepper(*program, settings, time) {}
    };

    /// The series' shortcuts bring back the cosine of a difference, which has a far narrower range than its
    /// addition formula. They expect an output for each component.
    tape with_narrow_ranges(const tape& function, std::vector<node_id> suspects) const {
        suspects.resize(std::max(suspects.size(), size_), node_id{suspects[0]});
        return series_shortcuts::applied_to(function.computing(suspects), false);
    }

    [[gnu::noinline]] bool holds(checks& each, const step_start<T>& start, const T& h) {
        if (each.pause > 0) {
            --each.pause;
            return holds_at_points(each, h) || holds_in_box(each.in_box, start, h);
        }
        if (holds_in_box(each.in_box, start, h)) return true;
        each.pause = 8;
        return holds_at_points(each, h);
    }

    bool holds_in_box(check& each, const step_start<T>& start, const T& h) {
        using std::abs;
        const std::vector<T>& constants = field_.constants_at(T(0));
        const std::size_t first_clock = constants.size() - field_.clocks->count();
        const auto path_of = [&](std::size_t input) -> typename check::path {
            if (input < size_)
                return {roughly<Real>(start.state[input]), roughly<Real>(step_.finish[input]),
                        roughly<Real>(step_.sway(input))};
            const std::size_t i = input - size_ - 1;
            const Real first = roughly<Real>(constants[i]);
            if (i < first_clock) return {first, first, 0};
            const Real last = first + roughly<Real>(T(field_.clocks->rate(i - first_clock) * h));
            return {first, last,
                    (abs(first) + abs(last)) *
                        two_to_the<Real>(2 - std::min(bits_of<T>(), 53))}; // its rounding
        };
        return each.holds_in_box(path_of);
    }

    [[gnu::noinline]] bool holds_at_points(checks& each, const T& h) {
        if (!each.at_points) each.at_points.emplace(*each.function);
        const std::vector<std::vector<T>> path = step_.polynomials(size_);
        return each.at_points->holds_at_points([&](const T& s, tape_at_point<T>& function, std::span<T> out) {
            function(values_at(path, s), field_.constants_at(s * h), out);
        });
    }

    series_tools& tools() {
        if (!tools_) tools_ = std::make_unique<series_tools>(tapes_, taylor_bits_, time_);
        return *tools_;
    }

    /// Series that were put off may have switches that the run does not watch. Those choose between two forms
    /// of one function, so no step has to end at them.
    step_start<T> with_own_switches(step_start<T> start) {
        const std::size_t known = start.sides.size(), count = tools().stepper.watched_count();
        start.sides.resize(count);
        for (std::size_t i = known; i < count; ++i)
            start.sides[i] = tools().stepper.read(start)[i].value > 0 ? 1 : -1;
        return start;
    }

    const switched_tapes& tapes_;
    const elapsed_time<T>& time_;
    vector_field<T>& field_;
    const step_formula<T>& step_;
    std::size_t size_;
    int taylor_bits_;
    std::vector<checks> checks_;
    std::unique_ptr<series_tools> tools_;
};

} // namespace furiko::detail
