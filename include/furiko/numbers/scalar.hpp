#pragma once

#include <bit>
#include <cmath>
#include <concepts>
#include <functional>
#include <furiko/numbers/any_bits.hpp>
#include <limits>

namespace furiko {

class expression;

namespace detail {

/// What the library needs to know of a scalar. `widen` is exact, and `narrow` rounds to nearest.
template <class T>
struct scalar_traits;

template <class T>
struct usual_scalar_traits {
    using without_expression_templates = T;
    static constexpr bool has_nan = true;
    static int bits() { return std::numeric_limits<T>::digits; }
    /// The most bits that a value can carry, which for GMP is more than it promises.
    static int stored_bits() { return scalar_traits<T>::bits(); }
    /// Returns a function that gives another thread the precision of this one, if that takes any.
    static std::function<void()> thread_setup() { return {}; }
    static void thread_cleanup() {}
    /// Refuses a value whose own precision a run would lose.
    static void check_precision(const T& /*x*/) {}
};

/// In GNU modes __float128 counts as a floating-point type too, but <cmath> does not take it.
template <class T>
    requires(std::same_as<T, float> || std::same_as<T, double> || std::same_as<T, long double>)
struct scalar_traits<T> : usual_scalar_traits<T> {
    static any_bits widen(T x) { return x; }
    static T narrow(const any_bits& x) { return static_cast<T>(x); }
};

template <>
struct scalar_traits<any_bits> : usual_scalar_traits<any_bits> {
    static int bits() { return working_bits(); }
    static int stored_bits() { return working_bits(); }
    static any_bits widen(const any_bits& x) { return x; }
    static any_bits narrow(const any_bits& x) { return wide::rounded(x, working_bits()); }
};

/// Boost.Multiprecision's types are known by their members, so that a program without them need not parse it.
template <class T>
concept boost_number = requires(const T& x) {
    { x.backend() } -> std::same_as<const typename T::backend_type&>;
};

template <class T>
concept boost_expression = boost_number<typename T::result_type> && requires {
    typename T::tag_type;
};

/// The number that has this backend. boost_bridge.hpp defines it.
template <class Backend>
struct number_with_backend {};

template <class Backend>
concept boost_backend = requires {
    typename number_with_backend<Backend>::type;
};

#ifdef __SIZEOF_FLOAT128__
using quadruple = __float128;
#else
using quadruple = void;
#endif

template <class T>
concept is_expression = std::same_as<T, expression>;

} // namespace detail

/// A number to compute in: float, double, long double, `any_bits`, and with their headers cpp_bin_float, GMP
/// and MPFR.
template <class T>
concept scalar = requires(const T& x) {
    detail::scalar_traits<T>::widen(x);
};

namespace detail {

/// A float that is no scalar, such as cpp_dec_float or __float128. It gets one plain message.
template <class T>
concept foreign_float = !scalar<T> && (std::floating_point<T> || std::same_as<T, quadruple> ||
                                       (boost_number<T> && !std::numeric_limits<T>::is_exact));

} // namespace detail

/// What a model may be called with: a scalar, or the stand-in with which the library records the model.
template <class T>
concept number = scalar<T> || detail::is_expression<T>;

/// The precision of T, as it is now.
template <scalar T>
int bits_of() {
    return detail::scalar_traits<T>::bits();
}

namespace detail {

template <scalar T>
any_bits widen(const T& x) {
    return scalar_traits<T>::widen(x);
}
template <scalar T>
T narrow(const any_bits& x) {
    return scalar_traits<T>::narrow(x);
}

/// The scalar's own + and *, and not only the library's, are done by the processor.
template <class T>
concept hardware_float = std::floating_point<T>;

/// A double is as good as T, so nothing is lost by giving one.
template <class T>
concept at_most_double = std::same_as<T, float> || std::same_as<T, double>;

/// A run ends when a value passes 2^range_exponent, about 1e100000. GMP has no infinity to end it.
inline constexpr int range_exponent = 332'192;

/// The whole number e for which |x| lies in [2^(e - 1), 2^e). x is finite and not zero.
template <scalar T>
std::int64_t top_bit(const T& x) {
    if constexpr (std::same_as<T, any_bits>) {
        return wide::top(x);
    } else {
        using std::frexp;
        int exponent = 0;
        [[maybe_unused]] const T fraction = frexp(x, &exponent);
        return exponent;
    }
}

/// Finite, and within the range of a run.
template <scalar T>
bool in_range(const T& x) {
    if constexpr (hardware_float<T>)
        return std::isfinite(x);
    else
        return isfinite(x) && (x == 0 || top_bit(x) <= range_exponent);
}

template <scalar T>
T power_of_two(std::int64_t exponent) {
    if constexpr (std::same_as<T, double>)
        if (exponent > -1023 && exponent < 1024)
            return std::bit_cast<double>((exponent + 1023) << 52); // spares a call
    if constexpr (hardware_float<T>)
        return std::scalbn(T(1), static_cast<int>(std::clamp<std::int64_t>(exponent, -100'000, 100'000)));
    else
        return narrow<T>(ldexp(any_bits(1), exponent));
}

/// log2 |x| at any magnitude, to the precision of a double; minus infinity for zero.
template <scalar T>
double log2_size(const T& x) {
    const any_bits value = abs(widen(x));
    const std::int64_t top = wide::top(value);
    return std::log2(static_cast<double>(ldexp(value, -top))) + static_cast<double>(top);
}

template <scalar T>
double log10_size(const T& x) {
    return log2_size(x) * 0.30102999566398120;
}

} // namespace detail

/// The value of one scalar in another, rounded once.
template <scalar To, scalar From>
To scalar_cast(const From& x) {
    if constexpr (detail::hardware_float<To> && detail::hardware_float<From>)
        return static_cast<To>(x);
    else
        return detail::narrow<To>(detail::widen(x));
}

namespace detail {
/// The scalar among A and B, or the wider if both are.
template <class A, class B>
using wider_t = std::conditional_t<scalar<A> && (!scalar<B> || sizeof(A) >= sizeof(B)), A, B>;
} // namespace detail

// A function that <cmath> lacks is computed in `any_bits`, whatever the scalar.
#define FURIKO_DEFINE(name)                                                                                  \
    template <number T>                                                                                      \
        requires(!std::same_as<T, any_bits> &&                                                               \
                 !detail::functions::is_standard<detail::functions::name##_rules>)                           \
    T name(const T& x) {                                                                                     \
        if constexpr (scalar<T>) {                                                                           \
            const detail::bits_scope scope(detail::scalar_traits<T>::stored_bits());                         \
            return detail::narrow<T>(name(detail::widen(x)));                                                \
        } else {                                                                                             \
            return name(x); /* the expression's own */                                                       \
        }                                                                                                    \
    }
FURIKO_COMPUTED_FUNCTIONS(FURIKO_DEFINE)
#undef FURIKO_DEFINE

/// A choice that the engine can record, unlike `if` and `?:`. Both values are computed.
template <class A, class B>
    requires(scalar<detail::wider_t<A, B>> && !detail::is_expression<A> && !detail::is_expression<B>)
detail::wider_t<A, B> select(bool condition, const A& then, const B& other) {
    return condition ? detail::wider_t<A, B>(then) : detail::wider_t<A, B>(other);
}

} // namespace furiko
