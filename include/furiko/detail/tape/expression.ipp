#pragma once

#include <furiko/system/expression.hpp>

namespace furiko {

FURIKO_INLINE expression::expression(const expression& other) noexcept = default;
FURIKO_INLINE expression& expression::operator=(const expression& other) noexcept = default;
FURIKO_INLINE expression::~expression() = default;

FURIKO_INLINE expression expression::from_node(node_id id) {
    expression result;
    result.builder_ = detail::current_builder();
    result.id_ = id;
    return result;
}

FURIKO_INLINE expression expression::apply(operation op, const expression& a, const expression& b,
                                           const expression& c) {
    const std::array<node_id, 3> ids{a.id(), b.id(), c.id()}; // in this order on every compiler
    return from_node(detail::current_builder()->apply(op, ids[0], ids[1], ids[2]));
}

FURIKO_INLINE expression expression::unrecordable(const std::string& what) {
    detail::current_builder()->fail("the model " + what);
    return {};
}

FURIKO_INLINE detail::node_id expression::id() const {
    return !builder_ || builder_ == detail::current_builder() ? id_ : imported(id_);
}

FURIKO_INLINE detail::node_id expression::imported(node_id id) const {
    const detail::tape& source = builder_->recorded();
    if (source.constant_at(id) != nullptr) return detail::current_builder()->constant_of(*builder_, id);
    detail::current_builder()->add_tables(source.tables);
    node copy = source.nodes[id];
    if (copy.op == operation::input) return unrecordable("keeps a value from an earlier call").id();
    for (std::size_t i = 0; i < detail::arity(copy.op); ++i) copy.args[i] = imported(copy.args[i]);
    return detail::current_builder()->apply(copy.op, copy.args[0], copy.args[1], copy.args[2]);
}

FURIKO_INLINE expression expression::length(const expression& a, const expression& b) {
    if (!detail::current_builder()->keeps.scales_hypot) return sqrt(a * a + b * b);
    const expression scale = apply(operation::hypot_scale, a, b);
    const expression x = a * scale;
    const expression y = b * scale;
    return sqrt(x * x + y * y) / scale;
}

FURIKO_INLINE expression expression::power(const expression& base, const expression& exponent) {
    const exact* known = exponent.constant_value();
    if (known == nullptr || detail::current_builder()->keeps.is_verbatim ||
        detail::fraction::denominator(*known) > 2 || abs(*known) > 1'000'000)
        return apply(operation::pow, base, exponent);
    return detail::half_whole_power(base, *known);
}

FURIKO_INLINE detail::node_id expression::constant(const exact& value, int type_bits, bool may_be_rounded) {
    if (may_be_rounded)
        detail::current_builder()->remarks().note_constant(value,
                                                           type_bits == std::numeric_limits<float>::digits);
    return detail::current_builder()->constant(value, detail::rounded_bits(value, type_bits));
}

} // namespace furiko
