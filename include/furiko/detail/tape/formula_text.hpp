#pragma once

#include <furiko/detail/tape/tape.hpp>
#include <furiko/numbers/print.hpp>
#include <string>
#include <vector>

namespace furiko::detail {

/// "abs", "min" or "max" if the node is such a choice, whose branches meet. Otherwise null.
inline const char* kink_name(const tape& function, node_id id) {
    const auto& [op, args] = function.nodes[id];
    if (op != operation::select || function.nodes[args[0]].op != operation::less) return nullptr;
    const node_id a = function.nodes[args[0]].args[0], b = function.nodes[args[0]].args[1];
    if (args[1] == a && args[2] == b) return "min";
    if (args[1] == b && args[2] == a) return "max";
    const auto negates = [&](node_id x, node_id y) {
        return function.nodes[x].op == operation::negate && function.nodes[x].args[0] == y;
    };
    const exact* bound = function.constant_at(b);
    const bool is_abs = bound != nullptr && *bound == 0 && args[2] == a;
    return is_abs && (negates(args[1], a) || negates(a, args[1])) ? "abs" : nullptr;
}

/// Writes the nodes of a tape as formulas for a message. What lies deep inside becomes "...".
class formula_text {
public:
    /// `names` are those of the first inputs, and the others are parameters.
    formula_text(const tape& function, std::vector<std::string> names)
        : tape_(function), names_(std::move(names)) {}

    std::string of(node_id id) const {
        return shortened([&](int depth) { return written(id, sum, depth); });
    }

    /// The function at whose root a comparison changes its answer. A stair stands for itself.
    std::string surface_of(node_id comparison) const {
        if (is_stair(tape_.nodes[comparison].op)) return of(comparison);
        const auto& args = tape_.nodes[comparison].args;
        for (std::size_t i = 0; i < 2; ++i)
            if (const exact* value = tape_.constant_at(args[i]))
                return of(args[1 - i]) +
                       (*value == 0 ? "" : (*value < 0 ? " + " : " - ") + number(abs(*value)));
        return shortened([&](int depth) { return infix(args, " - ", sum, depth); });
    }

private:
    /// How tightly a formula binds.
    enum level { comparison, sum, product, power, atom };

    template <class Write>
    static std::string shortened(const Write& write) {
        for (int depth = 8;; --depth)
            if (std::string text = write(depth); text.size() <= 80 || depth == 1) return text;
    }

    static std::string number(const exact& value) {
        const std::string text = to_string(value);
        return text.size() <= 24 ? text : to_string(value.as<any_bits>(), 15);
    }

    static const char* function_name(operation op) {
        switch (op) {
#define FURIKO_CASE(name)                                                                                    \
    case operation::name: return #name;
            FURIKO_FUNCTIONS(FURIKO_CASE)
            FURIKO_CASE(atan2)
            FURIKO_CASE(select)
#undef FURIKO_CASE
        case operation::remainder: return "mod";
        default: return "scale";
        }
    }

    std::string infix(const std::array<node_id, 3>& args, const char* sign, level own, int depth) const {
        return written(args[0], own == power ? atom : own, depth - 1) + sign +
               written(args[1], static_cast<level>(own + 1), depth - 1);
    }

    std::string call(std::string name, std::span<const node_id> operands, int depth) const {
        for (const node_id& id : operands)
            name.append(&id == operands.data() ? "(" : ", ") += written(id, comparison, depth - 1);
        return name + ')';
    }

    /// In parentheses if it binds less tightly than is needed.
    std::string written(node_id id, level needed, int depth) const {
        const node& each = tape_.nodes[id];
        const auto& args = each.args;
        const auto at = [&](level own, const std::string& text) {
            return own < needed ? '(' + text + ')' : text;
        };
        const auto binary = [&](const char* sign, level own) {
            return at(own, infix(args, sign, own, depth));
        };
        if (const exact* value = tape_.constant_at(id)) {
            const std::string text = number(*value);
            return at(*value < 0 ? sum : text.find('/') != std::string::npos ? product : atom, text);
        }
        if (each.op == operation::input) return args[0] < names_.size() ? names_[args[0]] : "parameter";
        if (depth <= 0) return "...";
        if (const char* name = kink_name(tape_, id))
            return call(name, each.operands().last(name == std::string_view("abs") ? 1 : 2), depth);
        switch (each.op) {
        case operation::add: return binary(" + ", sum);
        case operation::subtract: return binary(" - ", sum);
        case operation::multiply:
            return args[0] == args[1] ? at(power, written(args[0], atom, depth) + "^2")
                                      : binary("*", product);
        case operation::divide: return binary("/", product);
        case operation::pow: return binary("^", power);
        case operation::less:
        case operation::less_or_nan: return binary(" < ", comparison);
        case operation::quotient: {
            const exact* width = tape_.constant_at(args[1]);
            return width != nullptr && *width == 1 ? call("floor", each.operands().first(1), depth)
                                                   : "floor(" + binary("/", product) + ')';
        }
        case operation::entry: return call("table", each.operands().first(1), depth);
        case operation::zero_times: return at(product, "0*" + written(args[0], power, depth - 1));
        case operation::negate:
            if (const node& inner = tape_.nodes[args[0]]; inner.op == operation::subtract)
                return at(sum, infix({inner.args[1], inner.args[0]}, " - ", sum, depth));
            return at(sum, '-' + written(args[0], product, depth));
        default: return call(function_name(each.op), each.operands(), depth);
        }
    }

    const tape& tape_;
    std::vector<std::string> names_;
};

} // namespace furiko::detail
