#pragma once

#include <furiko/detail/diagnosis/underflow_errors.hpp>
#include <furiko/detail/loop/adaptive_job.hpp>
#include <furiko/detail/methods/runge_kutta/error_scale.hpp>
#include <furiko/detail/methods/stepper.hpp>
#include <furiko/detail/methods/taylor/polynomial.hpp>

namespace furiko::detail {

/// Notices where a component underflows, and from then on has `underflow_errors` follow the run's steps.
template <adaptive_stepper Stepper>
class underflow_watch {
public:
    using T = typename Stepper::number;
    using state = std::vector<T>;

    underflow_watch(Stepper& stepper, const adaptive_job& job, const elapsed_time<T>& time)
        : stepper_(stepper), job_(job), time_(time), errors_(scales(), rough(time.rounded(time.span()))),
          planned_(errors_), low_(exactly(scales().low)) {}

    void take_up(const member& m) {
        size_ = std::min(m.state.size(), job_.own_components);
        if (m.underflow.errors.size() == size_)
            errors_.load(m.underflow);
        else if (is_active())
            errors_.load({});
    }
    void put_down(member& m) const {
        if (is_active() || !m.underflow.errors.empty()) m.underflow = errors_.stored();
    }

    bool is_active() const { return !errors_.is_empty(); }

    /// All that an ordinary step pays.
    void note(std::size_t component, const T& from, const T& to) {
        if constexpr (hardware_float<T>) {
            if (std::abs(to) < low_ && from != to) [[unlikely]]
                note_low(component, from, to);
        } else if (to == 0 && from != 0) { // a wider one keeps all its digits until a method drops it
            note_low(component, from, to);
        }
    }

    /// Follows a planned step up to the fraction `end`, which ends the stepper's proposal. Returns false if
    /// an underflow comes to matter in it. `polynomials()` gives those of the state.
    template <class Polynomials>
    [[gnu::cold]] bool plan(const step_start<T>& start, const T& end, bool may_wait,
                            const Polynomials& polynomials) {
        const T whole = stepper_.length();
        planned_ = errors_;
        finish_ = stepper_.finish();
        if (end == 0 || (may_wait && planned_.put_off(rough(whole)))) return true;

        const std::vector<state>& along = polynomials();
        const auto state_at = [&](const rough_float& time) {
            vector x;
            for (const state& terms : along) x.push_back(rough(horner(terms, T(exactly(time) / whole))));
            return x;
        };
        step_start<T> point = start;
        const auto rates = [&](const vector& x, const rough_float& time) {
            point.state = exactly(x);
            point.elapsed = time_.after(start.elapsed, exactly(time));
            state found = stepper_.rates(point);
            for (T& rate : found) rate = times_sign(rate, time_.direction());
            return rough(found);
        };
        if (planned_.follow({rough(T(end * whole)), state_at, rates})) return true;
        commit(); // so that the member shows which component it was
        return false;
    }

    /// Returns the state at the end of the planned step, which the stepper no longer has.
    const state& commit() {
        errors_ = planned_;
        return finish_;
    }

    /// Across an event that takes the state x to reset(x).
    template <class Reset>
    [[gnu::cold]] void carry(const state& x, const Reset& reset) {
        errors_.carry(rough(x), [&](const vector& from) { return rough(reset(exactly(from))); });
    }

private:
    using vector = underflow_errors::vector;

    underflow_scales scales() const {
        if constexpr (hardware_float<T>)
            return underflow_scales::of(std::numeric_limits<T>::min_exponent - 1, bits_of<T>(),
                                        job_.tolerance_bits);
        else
            return underflow_scales::of(least_wide_exponent(job_.line.bits), job_.line.bits,
                                        job_.tolerance_bits);
    }

    [[gnu::noinline]] void note_low(std::size_t component, const T& from, const T& to) {
        using std::abs;
        if (component < size_) errors_.note(component, size_, rough(from), abs(to) > abs(from));
    }

    static rough_float rough(const T& x) {
        if constexpr (at_most_double<T>)
            return double{x};
        else
            return in_range(x) ? roughly<rough_float>(x) : rough_float(infinity);
    }
    static T exactly(const rough_float& x) {
        if constexpr (hardware_float<T>)
            return static_cast<T>(std::ldexp(static_cast<std::common_type_t<T, double>>(x.mantissa()),
                                             x == 0 ? 0 : static_cast<int>(x.exponent())));
        else
            return from_rough<T>(x);
    }
    static vector rough(const state& x) {
        return generate_state<vector>(x.size(), [&](std::size_t i) { return rough(x[i]); });
    }
    static state exactly(const vector& x) {
        return generate_state<state>(x.size(), [&](std::size_t i) { return exactly(x[i]); });
    }

    Stepper& stepper_;
    const adaptive_job& job_;
    const elapsed_time<T>& time_;
    underflow_errors errors_, planned_;
    T low_;
    std::size_t size_ = 0;
    state finish_;
};

} // namespace furiko::detail
