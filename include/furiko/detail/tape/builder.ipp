#pragma once

#include <algorithm>
#include <furiko/detail/numbers/linkage.hpp>
#include <furiko/detail/tape/builder.hpp>
#include <utility>

namespace furiko::detail {

/// The bits of its numerator and its denominator.
inline std::int64_t length_of(const exact& x) {
    return bit_length(abs(fraction::numerator(x))) + bit_length(fraction::denominator(x));
}

FURIKO_INLINE std::shared_ptr<tape_builder>& current_builder() {
    thread_local std::shared_ptr<tape_builder> builder;
    if (!builder) builder = std::make_shared<tape_builder>(true);
    return builder;
}

FURIKO_INLINE bool& keeping_rounded::is_on() {
    thread_local bool on = false;
    return on;
}

FURIKO_INLINE tape_builder::tape_builder(bool keeps_rounded) : keeps_rounded_(keeps_rounded) {
    constant(0);
    constant(1);
}

FURIKO_INLINE tape_builder::~tape_builder() = default;

FURIKO_INLINE void tape_builder::fail(std::string_view reason) {
    if (tape_.failure.empty()) tape_.failure = reason;
}

FURIKO_INLINE void tape_builder::fail_at_branch() {
    fail("the model branches on a value (furiko::select can be recorded)");
    if (++branches_ > 100'000) throw recording_abandoned{};
}

FURIKO_INLINE node_id tape_builder::input() {
    return append({operation::input, {static_cast<node_id>(tape_.inputs++), 0, 0}});
}

FURIKO_INLINE node_id tape_builder::parameter() {
    const node_id id = input();
    facts_[id].is_parametric = true;
    return id;
}

FURIKO_INLINE node_id tape_builder::constant(const exact& value, int rounded_bits) {
    if (rounded_bits != 0 && !keeps_rounded_ && !keeps.is_verbatim) {
        if (coarsest_folded_ == 0 || rounded_bits < coarsest_folded_) coarsest_folded_ = rounded_bits;
        rounded_bits = 0;
    }
    const node_id as_it_stands = rounded_bits == 0 ? no_node : constant(value);
    const auto [entry, is_new] = constant_ids_.try_emplace({rounded_bits, value}, tape_.size());
    if (is_new) {
        tape_.constants.push_back(value);
        const auto number = static_cast<node_id>(tape_.constants.size() - 1);
        append({operation::constant, {number, static_cast<node_id>(rounded_bits), 0}});
        if (rounded_bits != 0) facts_.back() = {as_it_stands, false, false, true};
    }
    return entry->second;
}

/// A model's static constant stems from the recording that first ran it, which may have folded rounded
/// numbers. There is then no telling which constants they went into, but for those that are too short.
FURIKO_INLINE node_id tape_builder::constant_of(const tape_builder& source, node_id id) {
    const exact& value = source.value(id);
    if (const int bits = source.tape_.rounded_bits_at(id); bits != 0) return constant(value, bits);
    return constant(value, length_of(value) > source.coarsest_folded_ / 2 ? source.coarsest_folded_ : 0);
}

FURIKO_INLINE node_id tape_builder::apply(operation op, node_id a, node_id b, node_id c) {
    const node each{op, {a, b, c}};
    const node_id id = keeps.is_verbatim ? append(each) : simplified(op, a, b, c);
    if (keeps.is_verbatim || facts_[id].is_rounded) fold_beside(id, each);
    return id;
}

FURIKO_INLINE node_id& tape_builder::slot_of(const node& each) {
    node_rank mixed;
    mixed.mix(std::uint64_t{each.args[0]} << 32U | each.args[1]);
    mixed.mix(std::uint64_t{each.args[2]} << 8U | static_cast<std::uint64_t>(each.op));
    for (auto place = static_cast<std::size_t>(mixed.hash);; ++place)
        if (node_id& slot = slots_[place & (slots_.size() - 1)]; slot == no_node || tape_.nodes[slot] == each)
            return slot;
}

FURIKO_INLINE node_id tape_builder::append(const node& each) {
    if (tape_.size() >= max_nodes) {
        fail("the model takes more than the limit of 10 million operations");
        throw recording_abandoned{};
    }
    if (2 * tape_.nodes.size() >= slots_.size()) {
        slots_.assign(std::max<std::size_t>(4 * slots_.size(), 64), no_node);
        for (node_id id = 0; id < tape_.size(); ++id) slot_of(tape_.nodes[id]) = id;
    }
    node_id& slot = slot_of(each);
    if (slot == no_node) {
        slot = tape_.size();
        const auto operands = each.operands();
        const auto reads_parameter = [&](node_id id) { return is_parametric(id); };
        const bool parametric =
            is_rational(each.op) && std::any_of(operands.begin(), operands.end(), reads_parameter) &&
            std::all_of(operands.begin(), operands.end(), [&](node_id id) { return is_fixed(id); });
        const bool rounded =
            std::any_of(operands.begin(), operands.end(), [&](node_id id) { return facts_[id].is_rounded; });
        facts_.push_back({tape_.size(), may_be_undefined(each), parametric, rounded});
        tape_.append(each);
    }
    return slot;
}

/// A model may branch on constants, so their values are worked out beside the tape.
FURIKO_INLINE void tape_builder::fold_beside(node_id id, const node& each) {
    const auto operands = each.operands();
    const auto has_value = [&](node_id i) { return value_as_it_stands(i) != nullptr; };
    if (!std::all_of(operands.begin(), operands.end(), has_value)) return;
    const auto& [a, b, c] = each.args;
    const node_id folded = simplified(each.op, facts_[a].folded, facts_[b].folded, facts_[c].folded);
    facts_[id].folded = folded;
}

FURIKO_INLINE node_id tape_builder::simplified(operation op, node_id a, node_id b, node_id c) {
    switch (op) {
    case operation::negate: return negate(a);
    case operation::add: return add(a, b);
    case operation::subtract: return subtract(a, b);
    case operation::multiply: return multiply(a, b);
    case operation::divide: return divide(a, b);
    case operation::less:
    case operation::less_or_nan:
        if (foldable(a, b)) return value(a) < value(b) ? one : zero;
        break;
    case operation::quotient:
    case operation::remainder:
        if (foldable(a, b) && value(b) > 0) {
            const exact whole = fraction::rounded_down(value(a) / value(b));
            return constant(op == operation::quotient ? whole : value(a) - whole * value(b));
        }
        break;
    case operation::entry:
        if (const table& listed = *tape_.table_at(b); is_constant(a))
            return constant(listed.values[listed.place_of(value(a).as<double>())]);
        break;
    case operation::zero_times:
        if (!facts_[a].may_be_undefined) return zero;
        if (is_negation(a) || tape_.nodes[a].op == op) return simplified(op, operand(a), 0, 0);
        break;

    case operation::select:
        // A proof has to see the condition, whose operands may have no value.
        if (is_constant(a) || (b == c && !(keeps_rounded_ && keeps.keeps_domains))) return a == zero ? c : b;
        break;
    case operation::sin:
        if (is_negation(a)) return negate(simplified(op, operand(a), 0, 0));
        break;
    case operation::cos:
        if (is_negation(a)) return simplified(op, operand(a), 0, 0);
        break;
    default: break;
    }
    return append({op, {a, b, c}});
}

FURIKO_INLINE bool tape_builder::may_be_undefined(const node& each) const {
    if (is_comparison(each.op)) return false;
    if (arity(each.op) == 1 && is_constant(each.args[0])) {
        const exact& x = value(each.args[0]);
        if (each.op == operation::sqrt || each.op == operation::log) return x <= 0;
        if (each.op == operation::acos) return abs(x) > 1;
    }
    const auto operands = each.operands();
    return is_partial(each.op) || std::any_of(operands.begin(), operands.end(),
                                              [&](node_id id) { return facts_[id].may_be_undefined; });
}

/// Fractions double in length with each folding, so very long ones are left to the arithmetic.
FURIKO_INLINE bool tape_builder::foldable(node_id a, node_id b) const {
    const auto is_short = [&](node_id id) { return is_constant(id) && length_of(value(id)) < 8192; };
    return is_short(a) && is_short(b);
}

/// What is left of a in 0 * a or a - a.
FURIKO_INLINE node_id tape_builder::erased(node_id a) {
    return keeps.keeps_domains ? simplified(operation::zero_times, a, 0, 0) : zero;
}

FURIKO_INLINE node_id tape_builder::negate(node_id a) {
    if (is_constant(a)) return constant(-value(a));
    return is_negation(a) ? operand(a) : append({operation::negate, {a, 0, 0}});
}

FURIKO_INLINE node_id tape_builder::add(node_id a, node_id b) {
    if (a == zero || b == zero) return a == zero ? b : a;
    if (foldable(a, b)) return constant(value(a) + value(b));
    if (is_negation(b)) return subtract(a, operand(b));
    if (is_negation(a)) return subtract(b, operand(a));
    if (tape_.precedes(b, a)) std::swap(a, b);
    return append({operation::add, {a, b, 0}});
}

FURIKO_INLINE node_id tape_builder::subtract(node_id a, node_id b) {
    if (a == b) return erased(a);
    if (a == zero || b == zero || foldable(a, b) || is_negation(b)) return add(a, negate(b));
    if (is_negation(a)) return negate(add(operand(a), b));
    return tape_.precedes(a, b) ? append({operation::subtract, {a, b, 0}}) : negate(subtract(b, a));
}

/// A constant factor comes first, and is positive.
FURIKO_INLINE node_id tape_builder::multiply(node_id a, node_id b) {
    if (a == zero || b == zero) return erased(a == zero ? b : a);
    if (a == one || b == one) return a == one ? b : a;
    if (foldable(a, b)) return constant(value(a) * value(b));
    // Constants rank above what depends on parameters alone, and that above the rest.
    const auto rank = [&](node_id id) { return is_constant(id) ? 2 : is_parametric(id) ? 1 : 0; };
    if (rank(a) != rank(b) ? rank(b) > rank(a) : tape_.precedes(b, a)) std::swap(a, b);
    if (is_negation(a) || (is_constant(a) && value(a) < 0)) return negate(multiply(negate(a), b));
    if (is_negation(b)) return negate(multiply(a, operand(b)));
    if (tape_.nodes[b].op == operation::multiply) {
        const node_id inner = operand(b);
        const bool gathers =
            is_fixed(a) && is_fixed(inner) && !is_fixed(b) && (is_parametric(a) || is_parametric(inner));
        if (gathers || foldable(a, inner)) return multiply(multiply(a, inner), operand(b, 1));
    }
    return append({operation::multiply, {a, b, 0}});
}

FURIKO_INLINE node_id tape_builder::divide(node_id a, node_id b) {
    if (b == zero) return append({operation::divide, {one, zero, 0}});
    if (a == zero) return erased(divide(one, b));
    if (is_constant(b)) return multiply(a, constant(1 / value(b)));
    if (is_negation(a)) return negate(divide(operand(a), b));
    if (is_negation(b)) return negate(divide(a, operand(b)));
    if ((shares_reciprocals || is_parametric(b)) && a != one) return multiply(a, divide(one, b));
    return append({operation::divide, {a, b, 0}});
}

} // namespace furiko::detail
