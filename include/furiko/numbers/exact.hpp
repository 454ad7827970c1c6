#pragma once

#include <array>
#include <compare>
#include <concepts>
#include <furiko/detail/numbers/errors.hpp>
#include <furiko/detail/numbers/float_mode.hpp>
#include <furiko/detail/numbers/functions.hpp>
#include <furiko/detail/numbers/linkage.hpp>
#include <furiko/numbers/scalar.hpp>
#include <optional>
#include <utility>

namespace furiko {
namespace detail {
struct fraction;
}

/// A rational number, held exactly until it meets a scalar and is rounded once to that precision.
class exact {
public:
    using converts_to_any_scalar = void;

    exact() = default;
    // Inline, their code would be repeated wherever a number is used.
    exact(const exact& other);
    exact(exact&& other) noexcept;
    exact& operator=(const exact& other);
    exact& operator=(exact&& other) noexcept;
    ~exact();

    template <std::integral Integer>
    exact(Integer value) : numerator_(value) {}

    /// The value as it stands: exact(0.1) is the double nearest to 1/10, not 1/10.
    template <scalar T>
    explicit exact(const T& value) {
        assign(detail::widen(value));
    }

    template <detail::foreign_float T>
    explicit exact(const T& /*value*/) {
        static_assert(scalar<T>,
                      "furiko cannot compute in this type: in place of a decimal float or __float128, take "
                      "furiko::bin_bits<N>. That needs furiko/bin_bits.hpp, and GMP and MPFR need "
                      "furiko/gmp.hpp or furiko/mpfr.hpp");
    }

    /// The nearest T. Where a scalar is expected, this happens by itself.
    template <scalar T>
    T as() const {
        if constexpr (detail::hardware_float<T>) {
            // The usual case, and cheap enough for a model's inner loop.
            constexpr int digits = std::min(std::numeric_limits<T>::digits, 62);
            if (bit_length(numerator_) <= digits && bit_length(denominator_) <= digits)
                return static_cast<T>(static_cast<std::int64_t>(numerator_)) /
                       static_cast<T>(static_cast<std::int64_t>(denominator_));
        }
        return detail::narrow<T>(unrounded(detail::scalar_traits<T>::stored_bits()));
    }

    template <scalar T>
        requires(!detail::boost_number<T>)
    operator T() const { return as<T>(); }

    /// Boost's numbers construct themselves from this.
    template <detail::boost_backend Backend>
    operator Backend() const {
        return as<typename detail::number_with_backend<Backend>::type>().backend();
    }

    friend exact operator+(const exact& x) { return x; }
    friend exact operator-(exact x) {
        x.numerator_.negate();
        return x;
    }
    friend exact operator+(const exact& a, const exact& b) { return sum(a, b); }
    friend exact operator-(const exact& a, const exact& b) { return a + -b; }
    friend exact operator*(const exact& a, const exact& b) { return product(a, b); }
    friend exact operator/(const exact& a, const exact& b) { return quotient(a, b); }
    friend bool operator==(const exact& a, const exact& b) { return equal(a, b); }
    friend std::strong_ordering operator<=>(const exact& a, const exact& b) { return compare(a, b); }
    friend exact abs(const exact& x) { return x.numerator_.sign() < 0 ? -x : x; }

    // With a whole number the result stays exact. With a scalar it is a scalar.
#define FURIKO_MIXED(op)                                                                                     \
    template <std::integral Integer>                                                                         \
    friend auto operator op(const exact& a, Integer b) {                                                     \
        return a op exact(b);                                                                                \
    }                                                                                                        \
    template <scalar T>                                                                                      \
    friend auto operator op(const exact& a, const T& b) {                                                    \
        return evaluated<T>(a.as<T>() op b);                                                                 \
    }
#define FURIKO_BOTH_WAYS(op)                                                                                 \
    FURIKO_MIXED(op)                                                                                         \
    template <std::integral Integer>                                                                         \
    friend auto operator op(Integer a, const exact& b) {                                                     \
        return exact(a) op b;                                                                                \
    }                                                                                                        \
    template <scalar T>                                                                                      \
    friend auto operator op(const T& a, const exact& b) {                                                    \
        return evaluated<T>(a op b.as<T>());                                                                 \
    }
#define FURIKO_ARITHMETIC(op)                                                                                \
    FURIKO_BOTH_WAYS(op)                                                                                     \
    exact& operator op##=(const exact& other) { return *this = *this op other; }                             \
    template <detail::hardware_float T>                                                                      \
    friend T& operator op##=(T& a, const exact& b) {                                                         \
        return a = a op b;                                                                                   \
    }
#define FURIKO_COMPARISON(op)                                                                                \
    friend bool operator op(const exact& a, const exact& b) { return (a <=> b) op 0; }                       \
    FURIKO_BOTH_WAYS(op)
    // clang-format off
    FURIKO_ARITHMETIC(+) FURIKO_ARITHMETIC(-) FURIKO_ARITHMETIC(*) FURIKO_ARITHMETIC(/)
    FURIKO_COMPARISON(<) FURIKO_COMPARISON(>) FURIKO_COMPARISON(<=) FURIKO_COMPARISON(>=)
#undef FURIKO_COMPARISON
#undef FURIKO_ARITHMETIC
#undef FURIKO_BOTH_WAYS
#undef FURIKO_MIXED

    template <std::integral Integer>
    friend bool operator==(const exact& a, Integer b) { return a.denominator_ == 1 && a.numerator_ == b; }
    // clang-format on
    template <scalar T>
    friend bool operator==(const exact& a, const T& b) {
        return a.as<T>() == b;
    }
    template <scalar T>
    friend T pow(const T& base, const exact& exponent) {
        using std::pow;
        return pow(base, exponent.as<T>());
    }

    // sqrt(2_exact) would be computed in double. Convert to the model's scalar first: sqrt(T(2)).
#define FURIKO_DELETE(name) friend void name(const exact&) = delete;
    FURIKO_FUNCTIONS(FURIKO_DELETE)
#undef FURIKO_DELETE

private:
    friend struct detail::fraction;

    exact(detail::big_int numerator, detail::big_int denominator);

    void assign(const any_bits& x);
    /// The value with enough bits that rounding it to `bits` bits is correct.
    any_bits unrounded(int bits) const;

    static exact sum(const exact& a, const exact& b);
    static exact product(const exact& a, const exact& b);
    static exact quotient(const exact& a, const exact& b);
    static bool equal(const exact& a, const exact& b);
    static std::strong_ordering compare(const exact& a, const exact& b);

    /// Keeps an expression template from outliving its operands.
    template <class T, class Value>
    static std::conditional_t<std::same_as<Value, bool>, bool, T> evaluated(const Value& value) {
        return value;
    }

    detail::big_int numerator_ = 0;
    detail::big_int denominator_ = 1;
};

namespace detail {

/// The parts of an `exact`: in lowest terms, with a positive denominator.
struct fraction {
    static exact make(big_int numerator, big_int denominator = 1) {
        return {std::move(numerator), std::move(denominator)};
    }
    static const big_int& numerator(const exact& x) { return x.numerator_; }
    static const big_int& denominator(const exact& x) { return x.denominator_; }
    static big_int truncated(const exact& x);
    /// The two parts, if doubles hold them exactly and their quotient is far from underflow.
    static std::optional<std::array<double, 2>> in_doubles(const exact& x);
    static exact rounded_down(const exact& x) {
        const exact whole = make(truncated(x));
        return whole > x ? whole - 1 : whole;
    }
    static any_bits unrounded(const exact& x, int bits) { return x.unrounded(bits); }
};

template <number T, std::derived_from<exact> Exact>
T rounded_to(const Exact& x) {
    if constexpr (hardware_float<T>) {
        const default_float_mode mode;
        const volatile T nearest =
            x.template as<T>(); // or the compiler might divide after the mode has ended
        return nearest;
    } else if constexpr (scalar<T>) {
        return x.template as<T>();
    } else {
        return T(x);
    }
}

/// Stops a double from becoming a time, a step or a parameter of a more precise run.
template <class Given, class T>
constexpr void check_not_rounded() {
    static_assert(!at_most_double<Given> || at_most_double<T>,
                  "a double such as 0.1 is already rounded to 53 bits: write the exact literal 0.1_exact "
                  "(using namespace furiko::literals), or furiko::exact(x) to take x as it stands");
}

} // namespace detail

/// An `exact` that is given to a computation in T. It takes whole numbers, exact numbers and scalars, but a
/// double only where T is no more precise. It remembers if it was a scalar, which may have been rounded.
template <class T>
class exact_for : public exact {
public:
    exact_for() = default;
    exact_for(exact value) : exact(std::move(value)) {}
    /// A number that has been rounded to this many bits, unless it is short.
    explicit exact_for(exact value, int type_bits) : exact(std::move(value)), type_bits_(type_bits) {}

    template <class Other>
    exact_for(const exact_for<Other>& value)
        : exact(static_cast<const exact&>(value)), type_bits_(value.type_bits()) {}

    template <std::integral Integer>
    exact_for(Integer value) : exact(value) {}

    template <scalar Given>
    exact_for(const Given& value) : exact(value), type_bits_(bits_of<Given>()) {
        detail::check_not_rounded<Given, T>();
    }

    template <detail::foreign_float Given>
    exact_for(const Given& value) : exact(value) {}

    template <detail::boost_expression Expression>
    exact_for(const Expression& value) : exact_for(typename Expression::result_type(value)) {}

    /// The precision of the scalar that it was given as, or else 0.
    int type_bits() const { return type_bits_; }

private:
    int type_bits_ = 0;
};

} // namespace furiko

#ifndef FURIKO_COMPILED
#include <furiko/detail/numbers/exact.ipp>
#endif
