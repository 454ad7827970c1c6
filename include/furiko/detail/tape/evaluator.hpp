#pragma once

#include <cmath>
#include <furiko/basics/state.hpp>
#include <furiko/detail/tape/tape.hpp>
#include <furiko/numbers/sin_cos.hpp>
#include <span>
#include <tuple>
#include <vector>

namespace furiko::detail {

template <class Rules, hardware_float T>
T standard_value(T a) {
    return Rules::standard(a);
}

/// Both are exact for the operands as they stand, but for the rounding of the result.
template <scalar T>
T stair_value(operation op, const T& a, const T& b) {
    using std::fmod, std::nearbyint;
    if (!(b > 0)) return narrow<T>(wide::nan());
    const T rest = fmod(a, b);
    if (op == operation::remainder) return rest < 0 ? rest + b : rest + 0; // never -0
    return nearbyint((a - rest) / b) - (rest < 0 ? 1 : 0);
}

template <scalar T>
T entry_value(const table& listed, const T& index) {
    if (!in_range(index)) return index;
    if constexpr (std::same_as<T, double>)
        return listed.rounded[listed.place_of(index)];
    else
        return listed.values[listed.place_of(narrow<double>(widen(index)))].template as<T>();
}

/// The value of one of the tape's functions. Those of one argument ignore b.
template <scalar T>
T function_value(operation op, const T& a, const T& b) {
    if constexpr (hardware_float<T> || std::same_as<T, any_bits>) {
        switch (op) {
#define FURIKO_CASE(name)                                                                                    \
    case operation::name:                                                                                    \
        if constexpr (hardware_float<T> && functions::is_standard<functions::name##_rules>)                  \
            return standard_value<functions::name##_rules>(a);                                               \
        else                                                                                                 \
            return name(a);
            FURIKO_FUNCTIONS(FURIKO_CASE)
#undef FURIKO_CASE
        case operation::quotient:
        case operation::remainder: return stair_value(op, a, b);
        default: {
            using std::atan2, std::pow;
            if constexpr (std::same_as<T, any_bits>) // products are quicker than exp and log
                if (op == operation::pow && b == trunc(b) && abs(b) <= 1'000'000)
                    return pow(a, static_cast<std::int64_t>(b));
            return op == operation::pow ? pow(a, b) : atan2(a, b);
        }
        }
    } else {
        // Boost's own take long to compile, and GMP ends the process at the root of a negative number.
        const bits_scope scope(scalar_traits<T>::stored_bits());
        return narrow<T>(function_value(op, widen(a), widen(b)));
    }
}

/// 1, unless the squares of a and b would come near the ends of T's range.
template <scalar T>
T hypot_scale(const T& a, const T& b) {
    if constexpr (hardware_float<T>) {
        constexpr int range = std::numeric_limits<T>::max_exponent;
        static const T large = power_of_two<T>(range * 3 / 8), shift = power_of_two<T>(range * 11 / 16);
        const T size = std::max(std::abs(a), std::abs(b));
        if (size > large) return 1 / shift;
        // At zero nothing shows how large they will be, so this leaves room on both sides.
        if (size * large < 1) return size == 0 ? large : shift;
    }
    return 1;
}

/// Runs a tape in a scalar, again and again, without allocating.
template <scalar T>
class tape_evaluator {
public:
    explicit tape_evaluator(const tape& function)
        : values_(function.size()), outputs_(function.outputs), inputs_(function.inputs) {
        const std::vector<bool> varies = function.dependent_on(function.inputs);
        const std::vector<node_id> partners = function.sin_cos_partners();
        for (node_id id = 0; id < function.size(); ++id) {
            instruction next{function.nodes[id], id, partners[id]};
            if (next.what.op == operation::entry) {
                next.partner = static_cast<node_id>(tables_.size());
                tables_.push_back(function.table_at(next.what.args[1]));
            }
            if (const exact* value = function.constant_at(id))
                values_[id] = value->as<T>();
            else if (partners[id] < id)
                continue;
            else if (varies[id])
                body_.push_back(next);
            else
                execute(next, {});
        }
        if (body_.size() > learnable) group_by_operation();
    }

    void run(std::span<const T> inputs) {
        require_length(inputs.size(), inputs_, "the input of the recorded model");
        for (const instruction& next : body_) execute(next, inputs);
    }

    /// Calls amend(node, value) on each result before anything reads it.
    template <std::invocable<node_id, T&> Amend>
    void run(std::span<const T> inputs, const Amend& amend) {
        for (const instruction& next : body_) {
            execute(next, inputs);
            amend(next.out, values_[next.out]);
        }
    }

    const T& output(std::size_t i) const { return values_[outputs_[i]]; }
    std::size_t outputs() const { return outputs_.size(); }

private:
    struct instruction {
        node what;
        node_id out;
        node_id partner; ///< of a sine or a cosine; for an entry, the number of its table
    };

    /// A processor learns the sequence of about so many operations, and mispredicts a longer one.
    static constexpr std::size_t learnable = 1000;

    void group_by_operation() {
        std::vector<std::uint32_t> depths(values_.size());
        for (const auto& [what, out, partner] : body_) {
            for (const node_id operand : what.operands())
                depths[out] = std::max(depths[out], depths[operand] + 1);
            if (partner != no_node && what.op != operation::entry) depths[partner] = depths[out];
        }
        std::sort(body_.begin(), body_.end(), [&](const instruction& a, const instruction& b) {
            return std::tie(depths[a.out], a.what.op, a.out) < std::tie(depths[b.out], b.what.op, b.out);
        });
    }

    void execute(const instruction& next, std::span<const T> inputs) {
        const auto arg = [&](std::size_t i) -> const T& { return values_[next.what.args[i]]; };
        T& out = values_[next.out];
        switch (next.what.op) {
        case operation::input: out = inputs[next.what.args[0]]; break;
        case operation::add: out = arg(0) + arg(1); break;
        case operation::subtract: out = arg(0) - arg(1); break;
        case operation::multiply: out = arg(0) * arg(1); break;
        case operation::divide: out = arg(0) / arg(1); break;
        case operation::negate: out = -arg(0); break;
        case operation::less: out = arg(0) < arg(1) ? 1 : 0; break;
        case operation::less_or_nan: out = arg(0) >= arg(1) ? 0 : 1; break;
        case operation::zero_times: out = arg(0) - arg(0); break; // NOLINT(misc-redundant-expression)
        case operation::hypot_scale: out = hypot_scale(arg(0), arg(1)); break;
        case operation::earlier: out = arg(0); break;
        case operation::entry: out = entry_value(*tables_[next.partner], arg(0)); break;
        case operation::select: out = arg(0) != 0 ? arg(1) : arg(2); break;
        default:
            if (next.partner == no_node)
                out = function_value(next.what.op, arg(0), arg(arity(next.what.op) - 1));
            else if (next.what.op == operation::sin)
                std::tie(out, values_[next.partner]) = sin_cos(arg(0));
            else
                std::tie(values_[next.partner], out) = sin_cos(arg(0));
        }
    }

    std::vector<T> values_;
    std::vector<instruction> body_;
    std::vector<std::shared_ptr<const table>> tables_;
    std::vector<node_id> outputs_;
    std::size_t inputs_;
};

/// At one point, at the working precision.
inline std::vector<any_bits> outputs_at(const tape& function, const std::vector<any_bits>& point) {
    tape_evaluator<any_bits> values(function);
    values.run(point);
    return generate_state<std::vector<any_bits>>(values.outputs(),
                                                 [&](std::size_t i) { return values.output(i); });
}

} // namespace furiko::detail
