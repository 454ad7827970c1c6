#pragma once

#include <cmath>
#include <compare>
#include <furiko/detail/numbers/fused.hpp>
#include <furiko/numbers/any_bits_arithmetic.hpp>

namespace furiko::detail {

/// a + b, with all the bits that it takes.
inline any_bits exact_sum(const any_bits& a, const any_bits& b) {
    const std::int64_t bits =
        std::max(wide::top(a), wide::top(b)) + 1 - std::min(wide::exponent(a), wide::exponent(b));
    const bits_scope scope(static_cast<int>(bits));
    return a + b;
}

/// The unevaluated sum of two doubles, after Dekker (1971). Sums and products are right to about 104 bits.
class double_double {
public:
    double_double() = default;
    double_double(double x) : high_(x) {}
    /// What a division leaves over is a double itself.
    static double_double quotient(double a, double b) {
        const double high = a / b;
        return {high, std::fma(-high, b, a) / b};
    }
    explicit double_double(const any_bits& x) {
        const auto high = static_cast<double>(x);
        *this = sum(high, static_cast<double>(exact_sum(x, -high)));
    }

    explicit operator double() const { return high_; }
    explicit operator any_bits() const { return exact_sum(high_, low_); }

    friend double_double operator+(const double_double& a, const double_double& b) {
        const double_double high = sum(a.high_, b.high_), low = sum(a.low_, b.low_);
        const double_double most = sum(high.high_, high.low_ + low.high_);
        return sum(most.high_, most.low_ + low.low_);
    }
    /// The same result, in fewer operations.
    friend double_double operator+(const double_double& a, double b) {
        const double_double high = sum(a.high_, b);
        return sum(high.high_, high.low_ + a.low_);
    }
    friend double_double operator-(const double_double& a, const double_double& b) {
        return a + double_double(-b.high_, -b.low_);
    }
    friend double_double operator*(const double_double& a, const double_double& b) {
        const double product = a.high_ * b.high_;
        const double rest = fused_multiply_add(a.high_, b.high_, -product);
        return sum(product, fused_multiply_add(a.high_, b.low_, fused_multiply_add(a.low_, b.high_, rest)));
    }
    friend double_double nearbyint(const double_double& x) {
        const double high = std::nearbyint(x.high_);
        return high == x.high_ ? sum(high, std::nearbyint(x.low_)) : high;
    }

    friend bool operator==(const double_double&, const double_double&) = default;
    friend std::partial_ordering operator<=>(const double_double& a, const double_double& b) {
        return a.high_ == b.high_ ? a.low_ <=> b.low_ : a.high_ <=> b.high_;
    }

private:
    double_double(double high, double low) : high_(high), low_(low) {}

    /// Exactly, by Knuth's two-sum.
    static double_double sum(double a, double b) {
        const double total = a + b;
        const double from_b = total - a;
        return {total, (a - (total - from_b)) + (b - from_b)};
    }

    double high_ = 0, low_ = 0;
};

} // namespace furiko::detail
