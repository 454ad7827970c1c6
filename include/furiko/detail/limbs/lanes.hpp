#pragma once

#include <furiko/detail/limbs/arithmetic.hpp>
#include <furiko/detail/numbers/elementary.hpp>
#include <utility>

namespace furiko::detail::limbs {

/// A register with operators, on which the formulas of `elementary` run for all lanes at once.
class lanes {
public:
    /// While it lives, lanes on this thread compute with the given arithmetic.
    class scope {
    public:
        explicit scope(arithmetic& chosen)
            : previous_(std::exchange(current(), &chosen)), bits_(digit_bits * (chosen.digits - 1)) {}
        scope(const scope&) = delete;
        scope& operator=(const scope&) = delete;
        ~scope() { current() = previous_; }

    private:
        arithmetic* previous_;
        bits_scope bits_;
    };

    template <class Number>
        requires(std::is_arithmetic_v<Number>)
    lanes(Number value) : lanes(any_bits(value)) {}
    explicit lanes(const any_bits& value) : lanes() {
        math().store_all(data(), value);
        one_digit_ = true;
        for (int i = 1; i < math().digits; ++i) one_digit_ = one_digit_ && rows_[math().at(i, 0)] == 0;
    }

    /// From a register with fewer digits, and back.
    lanes(const double* reg, const layout& shorter) : lanes() { std::copy_n(reg, shorter.doubles(), data()); }
    void store(double* reg, const layout& shorter) const {
        std::fill_n(std::copy_n(data(), shorter.doubles() - shorter.width, reg), shorter.width, 0.0);
    }

    friend lanes operator+(const lanes& a, const lanes& b) {
        return sum({math().plus(a.data()), math().plus(b.data())});
    }
    friend lanes operator-(const lanes& a, const lanes& b) {
        return sum({math().plus(a.data()), math().minus(b.data())});
    }
    friend lanes operator-(const lanes& a) { return sum({math().minus(a.data())}); }
    friend lanes operator*(const lanes& a, const lanes& b) {
        return sum({{b.data(), a.data(), false, b.one_digit_}});
    }
    friend lanes operator/(const lanes& a, const lanes& b) {
        lanes inverse;
        math().reciprocal(inverse.data(), b.data());
        return a * inverse;
    }
    friend lanes sqrt(const lanes& x) {
        lanes root;
        math().sqrt(root.data(), x.data());
        return root;
    }
    friend lanes if_less(const lanes& a, const lanes& b, const lanes& then, const lanes& other) {
        lanes chosen;
        math().if_less(chosen.data(), a.data(), b.data(), then.data(), other.data());
        return chosen;
    }
    friend lanes abs(const lanes& x) { return if_less(x, 0, -x, x); }
    friend lanes nearbyint(const lanes& x) {
        return x.map([](const any_bits& value) { return nearbyint(value); });
    }
    friend lanes binary_exponent(const lanes& x) {
        return x.map([](const any_bits& value) { return binary_exponent(value); });
    }
    friend lanes times_power_of_two(const lanes& x, int places) {
        return x * lanes(ldexp(any_bits(1), places));
    }
    friend lanes times_power_of_two(const lanes& x, const lanes& places) {
        return x * places.map([](const any_bits& value) { return times_power_of_two(any_bits(1), value); });
    }

private:
    lanes() : rows_(math().doubles()) {}

    static arithmetic*& current() {
        thread_local arithmetic* chosen = nullptr;
        return chosen;
    }
    static arithmetic& math() { return *current(); }
    double* data() { return rows_.data(); }
    const double* data() const { return rows_.data(); }

    static lanes sum(std::initializer_list<term> terms) {
        lanes total;
        math().sum(total.data(), {terms.begin(), terms.size()});
        return total;
    }

    lanes map(any_bits (*function)(const any_bits&)) const {
        lanes result;
        for (std::size_t lane = 0; lane < math().width; ++lane)
            math().store(result.data(), lane, function(math().load(data(), lane)));
        return result;
    }

    std::vector<double> rows_;
    bool one_digit_ = false;
};

} // namespace furiko::detail::limbs
