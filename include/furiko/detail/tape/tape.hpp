#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <furiko/detail/numbers/functions.hpp>
#include <furiko/detail/tape/remarks.hpp>
#include <furiko/numbers/exact.hpp>
#include <memory>
#include <span>
#include <string>
#include <tuple>
#include <vector>

namespace furiko::detail {

// clang-format off
enum class operation : std::uint8_t {
    constant, input,
    add, subtract, multiply, divide, pow, atan2,
    less,    // 1 or 0
    select,  // condition, then, other
    negate,
    // An operation's number enters the order of a tape, and so the last bits of a run.
#define FURIKO_LIST(name) name = functions::name##_rules::number,
    FURIKO_FUNCTIONS(FURIKO_LIST)
#undef FURIKO_LIST
    zero_times = 29,   // 0, or NaN where its operand is not finite
    less_or_nan,  // like less, but 1 where an operand is NaN
    hypot_scale,  // a power of two that keeps the squares of its two operands in range
    quotient = 128,  // floor(a / b), for a positive b
    remainder,       // a less that many times b
    entry,           // number a of the table whose key is the constant b
    earlier,         // in a reset: a component as it was before the events of this moment
};
// clang-format on

constexpr std::size_t arity(operation op) {
    if (op <= operation::input) return 0;
    if (op == operation::select) return 3;
    const bool is_binary = op < operation::select || op == operation::less_or_nan ||
                           op == operation::hypot_scale ||
                           (op >= operation::quotient && op <= operation::entry);
    return is_binary ? 2 : 1;
}

constexpr bool is_comparison(operation op) { return op == operation::less || op == operation::less_or_nan; }

/// It jumps at each whole multiple of its second operand.
constexpr bool is_stair(operation op) { return op == operation::quotient || op == operation::remainder; }
/// Whether its value may jump, so that a step has to end there.
constexpr bool is_switch(operation op) { return is_comparison(op) || is_stair(op); }

/// Whether exact operands give an exact result.
constexpr bool is_rational(operation op) {
    return (op >= operation::add && op <= operation::divide) || op == operation::negate;
}

/// Calls use(rules) with those of a function. Any other operation gives `otherwise`.
template <class Result, class Use>
constexpr Result by_rules(operation op, Result otherwise, const Use& use) {
    switch (op) {
#define FURIKO_CASE(name)                                                                                    \
    case operation::name: return use(functions::name##_rules{});
        FURIKO_FUNCTIONS(FURIKO_CASE)
#undef FURIKO_CASE
    default: return otherwise;
    }
}

/// Whether it is undefined for some finite operands.
constexpr bool is_partial(operation op) {
    return by_rules(op, op == operation::divide || op == operation::pow,
                    []<class Rules>(Rules) { return functions::has_margin<Rules>; });
}

using node_id = std::uint32_t;
inline constexpr node_id no_node = ~node_id{0};

/// One operation on earlier nodes. For a constant or an input, args[0] is its number instead. If a
/// constant had been rounded before it was recorded, args[1] has the bits to which.
struct node {
    operation op;
    std::array<node_id, 3> args;

    std::span<const node_id> operands() const { return {args.data(), arity(op)}; }
    bool operator==(const node&) const = default;
};

/// Compilers evaluate operands in different orders, and so number a model's nodes differently. A rank depends
/// only on what a node computes. Whatever goes by it is the same everywhere, down to the last bit.
struct node_rank {
    std::uint32_t depth = 0;
    std::uint64_t hash = 0;

    void mix(std::uint64_t word) {
        hash = (hash + word + 1) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 29U;
    }
};

/// The numbers that `entry` looks up. A model may have a million, so they are no nodes.
struct table {
    std::vector<exact> values;
    std::vector<double> rounded;
    /// A whole number that follows from the values, and fits a double.
    exact key;

    explicit table(std::vector<exact> given);

    /// The nearest that it has.
    std::size_t place_of(double index) const {
        return static_cast<std::size_t>(std::clamp(index + 0.5, 0.0, static_cast<double>(values.size() - 1)));
    }
};

/// A function as a flat list of operations, with exact constants and no subexpression twice.
struct tape {
    std::vector<node> nodes;
    std::vector<exact> constants;
    std::size_t inputs = 0;
    std::vector<node_id> outputs;
    /// Why the function could not be recorded; empty if it was.
    std::string failure;
    std::vector<node_rank> ranks{};
    /// What a result should say about the function.
    model_remarks remarks{};
    /// It has the operations as they were written, and is simplified only when it is replayed.
    bool is_verbatim = false;
    std::vector<std::shared_ptr<const table>> tables{};

    node_id size() const { return static_cast<node_id>(nodes.size()); }
    const exact* constant_at(node_id id) const {
        return nodes[id].op == operation::constant ? &constants[nodes[id].args[0]] : nullptr;
    }

    /// 0 unless it is a constant that stands for a number which was rounded.
    int rounded_bits_at(node_id id) const {
        return nodes[id].op == operation::constant ? static_cast<int>(nodes[id].args[1]) : 0;
    }
    bool has_rounded_constants() const {
        return std::any_of(nodes.begin(), nodes.end(), [](const node& each) {
            return each.op == operation::constant && each.args[1] != 0;
        });
    }

    /// That of an `entry` whose second operand is this node.
    const std::shared_ptr<const table>& table_at(node_id key) const;
    void add_tables(std::span<const std::shared_ptr<const table>> others);
    bool has(bool (*kind)(operation)) const {
        return std::any_of(nodes.begin(), nodes.end(), [&](const node& each) { return kind(each.op); });
    }

    /// A constant's value must be in `constants` already.
    void append(const node& each);

    bool precedes(node_id a, node_id b) const {
        return std::tie(ranks[a].depth, ranks[a].hash, a) < std::tie(ranks[b].depth, ranks[b].hash, b);
    }

    /// Which nodes depend on an input with a number from `first` up to `end`, which is left out.
    std::vector<bool> dependent_on(std::size_t end, std::size_t first = 0) const;
    /// Which nodes the given ones depend on, themselves included.
    std::vector<bool> needed_by(std::span<const node_id> wanted) const;
    /// Whether the outputs depend on one of `count` inputs from number `first` on.
    bool reads_inputs(std::size_t first, std::size_t count) const;
    /// The tape of just these nodes, in the order of their ranks. The other nodes cost it no time.
    tape computing(std::span<const node_id> wanted) const;
    /// For the sine of an angle the node of its cosine, and the reverse: the two cost as much as one.
    std::vector<node_id> sin_cos_partners() const;
    /// Of the operations and constants behind each output. It is the same with every compiler.
    std::uint64_t hash() const;
};

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/tape/tape.ipp>
#endif
