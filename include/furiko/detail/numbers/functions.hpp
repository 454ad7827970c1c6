#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

// All that the library knows of each function of one argument. To add one, write its rules and list its name.
// It then works in every scalar, in text, in every method and in proofs. docs/architecture.md has an example.

// The engine has kernels for the first four. X is applied to each name.
// clang-format off
#define FURIKO_FUNCTIONS(X) X(sqrt) X(sin) X(cos) X(tan) FURIKO_COMPUTED_FUNCTIONS(X)
#define FURIKO_COMPUTED_FUNCTIONS(X) \
    X(cbrt) X(exp) X(expm1) X(log) X(log1p) X(asin) X(acos) X(atan) \
    X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) X(atanh) X(erf)
// clang-format on

namespace furiko::detail {

template <class T>
struct elementary;

namespace functions {

inline constexpr double unbounded = std::numeric_limits<double>::infinity();

/// An exponential changes by about a factor of four over a narrow range, and a wave by a quarter of a period.
bool is_narrow(const auto& u) { return u.high - u.low <= 1.5; }
bool keeps_size(const auto& u) { return u.most() <= 4 * u.least() && u.most() < unbounded; }
bool keeps_above(const auto& u, int edge) { return keeps_size(u + u.at(-edge)); }
bool keeps_below(const auto& u, int edge) { return keeps_size(u.at(edge) + -u); }

template <class Real>
Real over(const Real& a, const Real& b) {
    return b > 0 ? a / b : Real(unbounded);
}
template <class Real>
Real lesser(const Real& a, const Real& b) {
    return b < a || !(a < unbounded) ? b : a;
}

/// The rules of y = f(a). Each function must add these:
/// - `number`: it orders the operations of a tape, and so must never change. New ones count on from 33.
/// - `value(a)`: for `any_bits` and lanes, from arithmetic and `elementary`. It has at least 40 guard bits.
/// - `slope(a, y)`: the derivative, from any functions of a. It may read y only if `feeds_back` is set.
/// - `formula(a)`: for proofs, from sqrt, exp, log, sin, cos, atan and erf. Wherever it divides by nothing
/// that is
///   zero, and takes roots and logarithms of positive numbers only, f must be defined and have this value.
///
/// If <cmath> has a function of the same name, `standard(a)` calls that. A function that is not defined
/// everywhere adds `margin(a)`, which is negative outside its domain. The defaults below are always true, but
/// make steps shorter.
struct rules {
    /// Its series then needs a rule of its own in `feedback_estimate` of bounds/rules.inc.
    static constexpr bool feeds_back = false;
    /// It grows without bound at the edge of its domain.
    static constexpr bool has_pole = false;
    static constexpr bool is_never_negative = false;
    /// It is zero at zero, and a quotient by it is worth examining for a removable 0/0.
    static constexpr bool has_simple_root = false;

    /// Its values where a is within the range u, which is an `argument_range`.
    static auto range(const auto& u) { return u.between(-unbounded, unbounded); }
    /// The most that it changes if a changes by d within u, and y stays within its range.
    static auto change(const auto& /*u*/, const auto& /*y*/, auto d) { return decltype(d)(unbounded); }
    /// Whether it varies no faster than a does within u, so that the stages of a step see all of it.
    static bool is_gentle(const auto& /*u*/) { return false; }
};

// clang-format off
struct sqrt_rules : rules {
    static constexpr int number = 11;
    static constexpr bool feeds_back = true, is_never_negative = true;
    static auto standard(auto a) { return std::sqrt(a); }
    static auto value(const auto& a) { return sqrt(a); }
    static auto margin(const auto& a) { return a; }
    static auto slope(const auto& /*a*/, const auto& y) { return 1 / (2 * y); }
    static auto formula(const auto& a) { return sqrt(a); }
    static auto range(const auto& u) { return u.rising({0, unbounded}, {0, unbounded}); }
    static auto change(const auto& /*u*/, const auto& y, auto d) {
        using std::sqrt;
        return lesser(over(d, 2 * y.least()), sqrt(d));
    }
    static bool is_gentle(const auto& u) { return keeps_size(u); }
};

struct wave_rules : rules {
    static constexpr bool feeds_back = true;
    /// Over a range without an end it would never stop swinging.
    static auto range(const auto& u) { return u.most() < unbounded ? u.between(-1, 1) : rules::range(u); }
    static auto change(const auto& /*u*/, const auto& /*y*/, auto d) { return d; }
    static bool is_gentle(const auto& u) { return is_narrow(u); }
};

struct sin_rules : wave_rules {
    static constexpr int number = 12;
    static constexpr bool has_simple_root = true;
    static auto standard(auto a) { return std::sin(a); }
    template <class T> static T value(const T& a) { return elementary<T>::sin_cos(a).first; }
    static auto slope(const auto& a, const auto& /*y*/) { return cos(a); }
    static auto formula(const auto& a) { return sin(a); }
};

struct cos_rules : wave_rules {
    static constexpr int number = 13;
    static auto standard(auto a) { return std::cos(a); }
    template <class T> static T value(const T& a) { return elementary<T>::sin_cos(a).second; }
    static auto slope(const auto& a, const auto& /*y*/) { return -sin(a); }
    static auto formula(const auto& a) { return cos(a); }
};

struct tan_rules : rules {
    static constexpr int number = 14;
    static constexpr bool feeds_back = true, has_simple_root = true;
    static auto standard(auto a) { return std::tan(a); }
    template <class T> static T value(const T& a) {
        const auto [sine, cosine] = elementary<T>::sin_cos(a);
        return sine / cosine;
    }
    static auto slope(const auto& /*a*/, const auto& y) { return 1 + y * y; }
    static auto formula(const auto& a) { return sin(a) / cos(a); }
};

struct cbrt_rules : rules {
    static constexpr int number = 15;
    static constexpr bool feeds_back = true;
    static auto standard(auto a) { return std::cbrt(a); }
    template <class T, class E = elementary<T>> static T value(const T& a) {
        return E::choose(0, abs(a), E::with_sign_of(a, E::exp(E::log(abs(a)) / 3)), 0);
    }
    static auto slope(const auto& a, const auto& y) { return y / (3 * a); }
    static auto formula(const auto& a) { return a * exp(-log(a * a) / 3); }
    static auto range(const auto& u) { return u.rising({}, {}); }
    static auto change(const auto& u, const auto& y, auto d) {
        return lesser(over(d, 3 * y.least() * y.least()), 2 * u.power(d, decltype(d)(1) / 3));
    }
    static bool is_gentle(const auto& u) { return keeps_size(u); }
};

struct exponential_rules : rules {
    static constexpr bool feeds_back = true;
    static bool is_gentle(const auto& u) { return is_narrow(u); }
};

struct exp_rules : exponential_rules {
    static constexpr int number = 16;
    static constexpr bool is_never_negative = true;
    static auto standard(auto a) { return std::exp(a); }
    template <class T> static T value(const T& a) { return elementary<T>::exp(a); }
    static auto slope(const auto& /*a*/, const auto& y) { return y; }
    static auto formula(const auto& a) { return exp(a); }
    static auto range(const auto& u) { return u.moderate_below().rising({}, {0, unbounded}); }
    static auto change(const auto& /*u*/, const auto& y, auto d) { return d * y.most(); }
};

struct expm1_rules : exponential_rules {
    static constexpr int number = 17;
    static constexpr bool has_simple_root = true;
    static auto standard(auto a) { return std::expm1(a); }
    template <class T> static T value(const T& a) { return elementary<T>::expm1(a); }
    static auto slope(const auto& /*a*/, const auto& y) { return y + 1; }
    static auto formula(const auto& a) { return exp(a) - 1; }
    static auto range(const auto& u) { return u.moderate().rising({}, {-1, unbounded}); }
    static auto change(const auto& u, const auto& /*y*/, auto d) { return d * u.above_exp(u.high); }
};

struct log_rules : rules {
    static constexpr int number = 18;
    static constexpr bool has_pole = true;
    static auto standard(auto a) { return std::log(a); }
    template <class T> static T value(const T& a) { return elementary<T>::log(a); }
    static auto margin(const auto& a) { return a; }
    static auto slope(const auto& a, const auto& /*y*/) { return 1 / a; }
    static auto formula(const auto& a) { return log(a); }
    static auto range(const auto& u) { return u.rising({0, unbounded}, {}); }
    static auto change(const auto& u, const auto& /*y*/, auto d) { return over(d, u.low); }
    static bool is_gentle(const auto& u) { return keeps_size(u); }
};

struct log1p_rules : rules {
    static constexpr int number = 19;
    static constexpr bool has_pole = true;
    static auto standard(auto a) { return std::log1p(a); }
    template <class T> static T value(const T& a) { return elementary<T>::log1p(a); }
    static auto margin(const auto& a) { return 1 + a; }
    static auto slope(const auto& a, const auto& /*y*/) { return 1 / (1 + a); }
    static auto formula(const auto& a) { return log(1 + a); }
    static auto range(const auto& u) { return u.rising({-1, unbounded}, {}); }
    static auto change(const auto& u, const auto& /*y*/, auto d) { return over(d, 1 + u.low); }
    static bool is_gentle(const auto& u) { return keeps_above(u, -1); }
};

/// For those whose domain reaches from -1 to 1.
struct bounded_rules : rules {
    static auto margin(const auto& a) { return (1 - a) * (1 + a); }
    static bool is_gentle(const auto& u) { return keeps_above(u, -1) && keeps_below(u, 1); }
};

struct arc_rules : bounded_rules {
    static auto range(const auto& u) { return u.between(-4, 4); }
    static auto change(const auto& u, const auto& /*y*/, auto d) {
        using std::sqrt;
        const auto room = 1 - u.most() * u.most();
        return lesser(over(d, room > 0 ? sqrt(room) : room), 2.3 * sqrt(d));
    }
};

// In half angles the formulas of these two have no pole at the ends of their ranges.
struct asin_rules : arc_rules {
    static constexpr int number = 20;
    static auto standard(auto a) { return std::asin(a); }
    template <class T> static T value(const T& a) { return elementary<T>::atan2(a, sqrt(margin(a))); }
    static auto slope(const auto& a, const auto& /*y*/) { return 1 / sqrt(margin(a)); }
    static auto formula(const auto& a) { return 2 * atan(a / (1 + sqrt(margin(a)))); }
};

struct acos_rules : arc_rules {
    static constexpr int number = 21;
    static auto standard(auto a) { return std::acos(a); }
    template <class T> static T value(const T& a) { return elementary<T>::atan2(sqrt(margin(a)), a); }
    static auto slope(const auto& a, const auto& /*y*/) { return -1 / sqrt(margin(a)); }
    template <class T> static T formula(const T& a) { return 4 * atan(T(1)) / 2 - asin_rules::formula(a); }
};

/// For those that are steep only near zero.
struct levelling_rules : rules {
    static bool is_gentle(const auto& u) { return is_narrow(u) || keeps_size(u); }
};

struct atan_rules : levelling_rules {
    static constexpr int number = 22;
    static auto standard(auto a) { return std::atan(a); }
    template <class T> static T value(const T& a) { return elementary<T>::atan(a); }
    static auto slope(const auto& a, const auto& /*y*/) { return 1 / (1 + a * a); }
    static auto formula(const auto& a) { return atan(a); }
    static auto range(const auto& u) { return u.rising({}, {-4, 4}); }
    static auto change(const auto& u, const auto& /*y*/, auto d) { return over(d, 1 + u.least() * u.least()); }
};

struct sinh_rules : exponential_rules {
    static constexpr int number = 23;
    static constexpr bool has_simple_root = true;
    static auto standard(auto a) { return std::sinh(a); }
    template <class T, class E = elementary<T>> static T value(const T& a) {
        const T grown = E::expm1(abs(a));
        return E::with_sign_of(a, (grown + grown / (grown + 1)) * T(0.5));
    }
    static auto slope(const auto& a, const auto& /*y*/) { return cosh(a); }
    static auto formula(const auto& a) { return (exp(a) - exp(-a)) / 2; }
    static auto range(const auto& u) { return u.moderate().rising({}, {}); }
    static auto change(const auto& /*u*/, const auto& y, auto d) { return d * (y.most() + 1); }
};

struct cosh_rules : exponential_rules {
    static constexpr int number = 24;
    static constexpr bool is_never_negative = true;
    static auto standard(auto a) { return std::cosh(a); }
    template <class T> static T value(const T& a) {
        const T grown = elementary<T>::exp(abs(a));
        return (grown + 1 / grown) * T(0.5);
    }
    static auto slope(const auto& a, const auto& /*y*/) { return sinh(a); }
    static auto formula(const auto& a) { return (exp(a) + exp(-a)) / 2; }
    static auto range(const auto& u) { return u.sizes().moderate_below().rising({}, {1, unbounded}); }
    static auto change(const auto& /*u*/, const auto& y, auto d) { return d * (y.most() + 1); }
};

struct tanh_rules : levelling_rules {
    static constexpr int number = 25;
    static constexpr bool feeds_back = true, has_simple_root = true;
    static auto standard(auto a) { return std::tanh(a); }
    template <class T, class E = elementary<T>> static T value(const T& a) {
        const T shrunk = E::expm1(-2 * abs(a));
        return E::with_sign_of(a, -shrunk / (shrunk + 2));
    }
    static auto slope(const auto& /*a*/, const auto& y) { return 1 - y * y; }
    static auto formula(const auto& a) { return 1 - 2 / (exp(2 * a) + 1); }
    static auto range(const auto& u) { return u.rising({}, {-1, 1}); }
    static auto change(const auto& u, const auto& /*y*/, auto d) {
        return d * std::min(decltype(d)(1), 4 * u.above_exp(-2 * u.least()));
    }
};

struct asinh_rules : levelling_rules {
    static constexpr int number = 26;
    static auto standard(auto a) { return std::asinh(a); }
    template <class T, class E = elementary<T>> static T value(const T& a) {
        return E::with_sign_of(a, E::log1p(abs(a) + a * a / (1 + sqrt(1 + a * a))));
    }
    static auto slope(const auto& a, const auto& /*y*/) { return 1 / sqrt(a * a + 1); }
    static auto formula(const auto& a) { return log(a + sqrt(a * a + 1)); }
    static auto range(const auto& u) { return u.rising({}, {}); }
    static auto change(const auto& u, const auto& /*y*/, auto d) { return over(d, std::max(decltype(d)(1), u.least())); }
};

struct acosh_rules : rules {
    static constexpr int number = 27;
    static auto standard(auto a) { return std::acosh(a); }
    template <class T, class E = elementary<T>> static T value(const T& a) {
        return E::choose(a, 1, E::nan(), E::log1p((a - 1) + sqrt((a - 1) * (a + 1))));
    }
    static auto margin(const auto& a) { return a - 1; }
    static auto slope(const auto& a, const auto& /*y*/) { return 1 / sqrt((a - 1) * (a + 1)); }
    static auto formula(const auto& a) { return log(a + sqrt((a - 1) * (a + 1))); }
    static auto range(const auto& u) { return u.rising({1, unbounded}, {0, unbounded}); }
    static auto change(const auto& u, const auto& /*y*/, auto d) {
        using std::sqrt;
        return lesser(over(d, u.low - 1), 1.5 * sqrt(d));
    }
    static bool is_gentle(const auto& u) { return keeps_above(u, 1); }
};

struct atanh_rules : bounded_rules {
    static constexpr int number = 28;
    static constexpr bool has_pole = true;
    static auto standard(auto a) { return std::atanh(a); }
    template <class T, class E = elementary<T>> static T value(const T& a) {
        return E::with_sign_of(a, E::log1p(2 * abs(a) / (1 - abs(a))) * T(0.5));
    }
    static auto slope(const auto& a, const auto& /*y*/) { return 1 / margin(a); }
    static auto formula(const auto& a) { return log((1 + a) / (1 - a)) / 2; }
    static auto range(const auto& u) { return u.rising({-1, 1}, {}); }
    static auto change(const auto& u, const auto& /*y*/, auto d) { return over(d, 1 - u.most() * u.most()); }
};

struct erf_rules : levelling_rules {
    static constexpr int number = 32;
    static constexpr bool has_simple_root = true;
    static auto standard(auto a) { return std::erf(a); }
    template <class T> static T value(const T& a) { return elementary<T>::erf(a); }
    template <class T> static T slope(const T& a, const T& /*y*/) { return exp(-(a * a)) / sqrt(atan(T(1))); }
    static auto formula(const auto& a) { return erf(a); }
    static auto range(const auto& u) { return u.rising({}, {-1, 1}); }
    static auto change(const auto& u, const auto& /*y*/, auto d) { return 1.13 * d * u.above_exp(-u.least() * u.least()); }
};
// clang-format on

template <class Rules>
concept is_standard = requires {
    &Rules::template standard<double>;
};

template <class Rules>
concept has_margin = requires {
    &Rules::template margin<double>;
};

} // namespace functions
} // namespace furiko::detail
