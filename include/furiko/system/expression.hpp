#pragma once

#include <concepts>
#include <furiko/detail/numbers/rounded.hpp>
#include <furiko/detail/tape/builder.hpp>
#include <furiko/numbers/exact.hpp>
#include <limits>
#include <memory>
#include <ostream>
#include <type_traits>

namespace furiko {

namespace detail {

template <class T>
concept plain_operand = std::integral<T> || scalar<T> || std::derived_from<T, exact> || boost_expression<T>;

/// base^exponent by products and a root. Twice the exponent must be a whole number of at most 62 bits.
template <class T>
T half_whole_power(const T& base, const exact& exponent) {
    const auto halves = static_cast<std::int64_t>(fraction::numerator(2 * exponent));
    T size = whole_power(base, static_cast<std::uint64_t>(std::abs(halves) / 2));
    if (halves % 2 != 0) size *= sqrt(base);
    return halves < 0 ? T(1) / size : size;
}

} // namespace detail

/// The number type with which the library records a model. It computes nothing, but writes down what is done
/// with it. Only its arithmetic, comparisons and mathematical functions are for users.
class expression {
    using node = detail::node;
    using node_id = detail::node_id;
    using operation = detail::operation;

public:
    using converts_to_any_scalar = void;

    expression() noexcept : id_(detail::tape_builder::zero) {}
    // Inline, these would be repeated at every operation of every model.
    expression(const expression& other) noexcept;
    expression& operator=(const expression& other) noexcept;
    ~expression();

    template <detail::plain_operand T>
    expression(const T& value) : expression(from_node(constant(value))) {}

    static expression from_node(node_id id);
    static expression apply(operation op, const expression& a, const expression& b = {},
                            const expression& c = {});
    static expression unrecordable(const std::string& what);

    /// The node on the current tape. A model's static constant may stem from an earlier one.
    node_id id() const;
    /// False for one that was never given a value, which counts as zero.
    bool was_written() const { return builder_ != nullptr; }
    const exact* constant_value() const { return detail::current_builder()->known_value(id()); }
    /// Also of one that rests on rounded constants.
    const exact* value_as_it_stands() const { return detail::current_builder()->value_as_it_stands(id()); }

    // A generic model that names its scalar, as in `double y = x[0]` or std::sin(x[0]), still compiles.
    template <class T>
        requires std::same_as<T, double> || std::same_as<T, any_bits> || detail::boost_backend<T>
    operator T() const { return converted<T>(); }
    template <class T>
        requires(std::is_arithmetic_v<T> && !std::same_as<T, double>)
    explicit operator T() const { return converted<T>(); }
    template <class T>
    T convert_to() const {
        return converted<T>();
    }

    // Mixed operands get templates, which match better than a conversion to double does.
#define FURIKO_BINARY(result, name, ...)                                                                     \
    friend result name(const expression& a, const expression& b) { return __VA_ARGS__; }                     \
    template <detail::plain_operand A>                                                                       \
    friend result name(const A& a, const expression& b) {                                                    \
        return name(expression(a), b);                                                                       \
    }                                                                                                        \
    template <detail::plain_operand B>                                                                       \
    friend result name(const expression& a, const B& b) {                                                    \
        return name(a, expression(b));                                                                       \
    }
#define FURIKO_ARITHMETIC(symbol, op)                                                                        \
    FURIKO_BINARY(expression, operator symbol, apply(operation::op, a, b))                                   \
    expression& operator symbol##=(const expression& other) { return *this = *this symbol other; }
#define FURIKO_UNARY(name, ...)                                                                              \
    friend expression name(const expression& x) { return __VA_ARGS__; }
#define FURIKO_RECORDED(name) FURIKO_UNARY(name, apply(operation::name, x))
#define FURIKO_UNRECORDED(name)                                                                              \
    template <class... Rest>                                                                                 \
    friend expression name(const expression&, const Rest&...) {                                              \
        return unrecordable("calls " #name);                                                                 \
    }
#define FURIKO_QUESTION(result, name)                                                                        \
    friend result name(const expression& x) { return x.converted<result>(); }

    // clang-format off
    FURIKO_ARITHMETIC(+, add) FURIKO_ARITHMETIC(-, subtract)
    FURIKO_ARITHMETIC(*, multiply) FURIKO_ARITHMETIC(/, divide)
    FURIKO_UNARY(operator+, x)
    FURIKO_UNARY(operator-, apply(operation::negate, x))
    FURIKO_FUNCTIONS(FURIKO_RECORDED)
    FURIKO_UNARY(abs, if_less(x, 0, -x, x))
    FURIKO_UNARY(fabs, abs(x))
    FURIKO_UNARY(exp2, exp(x * log(expression(2))))
    FURIKO_UNARY(log2, log(x) / log(expression(2)))
    FURIKO_UNARY(log10, log(x) / log(expression(10)))
    FURIKO_BINARY(expression, pow, power(a, b))
    FURIKO_BINARY(expression, atan2, apply(operation::atan2, a, b))
    FURIKO_BINARY(expression, hypot, length(a, b))
    FURIKO_BINARY(expression, min, if_less(b, a, b, a))
    FURIKO_BINARY(expression, max, if_less(a, b, b, a))
    FURIKO_BINARY(expression, fmin, if_nan(a, b, min(a, b)))
    FURIKO_BINARY(expression, fmax, if_nan(a, b, max(a, b)))
    FURIKO_BINARY(expression, fdim, max(a - b, expression()))
    FURIKO_BINARY(expression, copysign, with_sign(abs(a), b))
    FURIKO_UNARY(floor, apply(operation::quotient, x, 1))
    FURIKO_UNARY(ceil, -floor(-x))
    FURIKO_UNARY(trunc, if_less(x, 0, ceil(x), floor(x)))
    FURIKO_BINARY(expression, fmod, if_less(a, 0, -modulo(-a, b), modulo(a, b)))
    FURIKO_BINARY(expression, remainder, unrecordable(a, b, "calls remainder"))
    FURIKO_BINARY(expression, nextafter, unrecordable(a, b, "calls nextafter"))
    FURIKO_UNRECORDED(round)
    FURIKO_UNRECORDED(rint) FURIKO_UNRECORDED(nearbyint) FURIKO_UNRECORDED(frexp) FURIKO_UNRECORDED(modf)
    FURIKO_UNRECORDED(logb) FURIKO_UNRECORDED(remquo) FURIKO_UNRECORDED(nexttoward)
    FURIKO_UNRECORDED(erfc) FURIKO_UNRECORDED(tgamma) FURIKO_UNRECORDED(lgamma)
    FURIKO_QUESTION(bool, isnan) FURIKO_QUESTION(bool, isinf) FURIKO_QUESTION(bool, isfinite)
    FURIKO_QUESTION(bool, isnormal) FURIKO_QUESTION(bool, signbit) FURIKO_QUESTION(int, fpclassify)
    FURIKO_QUESTION(int, ilogb) FURIKO_QUESTION(long, lround) FURIKO_QUESTION(long, lrint)
    FURIKO_QUESTION(long long, llround) FURIKO_QUESTION(long long, llrint)
#undef FURIKO_QUESTION
#undef FURIKO_UNRECORDED
#undef FURIKO_RECORDED
#undef FURIKO_UNARY
#undef FURIKO_ARITHMETIC
#undef FURIKO_BINARY

    friend expression ldexp(const expression& x, int places) { return x * ldexp(any_bits(1), places); }
    // clang-format on
    friend expression scalbn(const expression& x, int places) { return ldexp(x, places); }
    friend std::ostream& operator<<(std::ostream& out, const expression& /*x*/) {
        unrecordable("prints a value");
        return out;
    }

    static expression if_less(const expression& a, const expression& b, const expression& then,
                              const expression& other) {
        return apply(operation::select, apply(operation::less, a, b), then, other);
    }

    /// From 0 up to the size of b, whatever the sign of a.
    static expression modulo(const expression& a, const expression& b) {
        return apply(operation::remainder, a, abs(b));
    }
    static expression entry_of(const std::shared_ptr<const detail::table>& table, const expression& index) {
        detail::current_builder()->add_tables({&table, 1});
        return apply(operation::entry, index, from_node(detail::current_builder()->constant(table->key)));
    }

private:
    template <class T>
    static node_id constant(const T& value) {
        if constexpr (detail::boost_expression<T>) {
            return constant(typename T::result_type(value));
        } else {
            if constexpr (scalar<T>)
                if (!detail::in_range(value)) return unrecordable("uses a constant that is not finite").id();
            int type_bits = 0;
            if constexpr (scalar<T>)
                type_bits = bits_of<T>();
            else if constexpr (requires { value.type_bits(); })
                type_bits = value.type_bits();
            return constant(exact(value), type_bits, !std::integral<T>);
        }
    }

    static node_id constant(const exact& value, int type_bits, bool may_be_rounded);

    template <class T>
    T converted() const {
        unrecordable("turns a value into a fixed type (write sin(x), not std::sin(x), and auto, not double; "
                     "wrap a system that ignores its double t in furiko::autonomous)");
        return T();
    }

    static expression unrecordable(const expression& /*a*/, const expression& /*b*/,
                                   const std::string& what) {
        return unrecordable(what);
    }

    node_id imported(node_id id) const;

    static expression with_sign(const expression& size, const expression& sign) {
        return if_less(sign, 0, -size, size);
    }

    static expression if_nan(const expression& x, const expression& then, const expression& other) {
        return apply(operation::select, apply(operation::less_or_nan, x, x), then, other);
    }

    static expression length(const expression& a, const expression& b);

    /// Whole and half-whole exponents become products, which never divide by the base.
    static expression power(const expression& base, const expression& exponent);

    std::shared_ptr<detail::tape_builder> builder_;
    node_id id_; // NOLINT(modernize-use-default-member-init): the class's own default arguments need it
};

namespace detail {

/// The result of a comparison. `select` records it, while `if` fails the recording.
class expression_condition {
public:
    explicit expression_condition(const expression& truth) : truth_(truth) {}

    operator bool() const {
        const exact* known = truth_.value_as_it_stands();
        if (known == nullptr) current_builder()->fail_at_branch();
        return known != nullptr && *known == 1;
    }
    expression choose(const expression& then, const expression& other) const {
        return expression::apply(operation::select, truth_, then, other);
    }

    friend expression_condition operator!(const expression_condition& a) {
        return expression_condition(a.choose(0, 1));
    }
    friend expression_condition operator&&(const expression_condition& a, const expression_condition& b) {
        return expression_condition(a.choose(b.truth_, 0));
    }
    friend expression_condition operator||(const expression_condition& a, const expression_condition& b) {
        return expression_condition(a.choose(1, b.truth_));
    }

private:
    expression truth_;
};

template <class T>
concept expression_operand = plain_operand<T> || is_expression<T>;

template <class... T>
concept with_expression = (expression_operand<T> && ...) && (is_expression<T> || ...);

} // namespace detail

#define FURIKO_COMPARISON(name, ...)                                                                         \
    template <class A, class B>                                                                              \
        requires(detail::with_expression<A, B>)                                                              \
    detail::expression_condition name(const A& a, const B& b) { return __VA_ARGS__; }
// clang-format off
FURIKO_COMPARISON(operator<, detail::expression_condition(expression::apply(detail::operation::less, a, b)))
FURIKO_COMPARISON(operator>, b < a)
FURIKO_COMPARISON(operator>=, !detail::expression_condition(expression::apply(detail::operation::less_or_nan, a, b)))
FURIKO_COMPARISON(operator<=, b >= a)
FURIKO_COMPARISON(operator!=, detail::expression_condition(expression::apply(detail::operation::less_or_nan, a, b)) || b < a)
FURIKO_COMPARISON(operator==, !(a != b))
// clang-format on
#undef FURIKO_COMPARISON

template <class A, class B, class C>
    requires(detail::with_expression<A, B, C>)
expression fma(const A& a, const B& b, const C& c) { return expression(a) * expression(b) + expression(c); }

template <detail::expression_operand A, detail::expression_operand B>
expression select(const detail::expression_condition& condition, const A& then, const B& other) {
    return condition.choose(then, other);
}

template <class A, class B>
    requires(detail::with_expression<A, B>)
expression select(bool condition, const A& then, const B& other) {
    return condition ? expression(then) : expression(other);
}

} // namespace furiko

/// A recording has no precision of its own, so a model that asks for one runs on the plain path.
template <>
class std::numeric_limits<furiko::expression> : public std::numeric_limits<double> {
    using expression = furiko::expression;
    static expression unknown() { return expression::unrecordable("reads std::numeric_limits"); }

public:
    static expression min() { return unknown(); }
    static expression max() { return unknown(); }
    static expression lowest() { return unknown(); }
    static expression epsilon() { return unknown(); }
    static expression infinity() { return unknown(); }
    static expression quiet_NaN() { return unknown(); }
};

#ifndef FURIKO_COMPILED
#include <furiko/detail/tape/expression.ipp>
#endif
