#pragma once

#include <furiko/detail/digits/proof/primitives.hpp>
#include <furiko/detail/engine/series_compiler.hpp>
#include <map>
#include <memory>

namespace furiko::detail::proof {

/// What a function has to do all along a proved run.
enum class duty {
    event,    ///< stay away from zero, so that the event does not happen
    divisor,  ///< stay away from zero
    positive, ///< under a root or a logarithm
    choice,   ///< keep the side of its switch
};

/// A model as a proof takes it. Its parameters follow its components, with rates of zero.
struct problem {
    std::shared_ptr<const series_program> program;
    /// For each watched function of the program.
    std::vector<duty> duties;

    bool has_rounded_constants() const {
        return program->values.has_rounded_constants() || program->clock.function.has_rounded_constants();
    }
};

/// Copies a tape into the recording, and notes what must hold for it to be defined (lemma 5). In a branch
/// that is not taken, such a function is 1. They are noted before anything is simplified, which could erase
/// them.
inline expressions replay_with_duties(const tape& function, std::span<const expression> inputs,
                                      std::vector<std::pair<expression, duty>>& duties) {
    std::vector<std::array<expression, 3>> operands(function.size());
    expressions outputs = replay(function, inputs, [&](node_id id, const std::array<expression, 3>& args) {
        operands[id] = args;
        return std::optional<expression>();
    });

    const auto choose = [](const expression& flag, const expression& then, const expression& other) {
        return expression_condition(flag).choose(then, other);
    };
    expressions is_used(function.size());
    for (const node_id id : function.outputs) is_used[id] = 1;
    for (node_id id = function.size(); id-- > 0;) {
        const auto& [op, args] = function.nodes[id];
        const auto& [a, b, c] = operands[id];
        for (std::size_t i = 0; i < arity(op); ++i) {
            const bool is_branch = op == operation::select && i > 0;
            const expression here = is_branch ? choose(is_used[id], choose(a, 2 - i, i - 1), 0) : is_used[id];
            expression& used = is_used[args[i]];
            used = used.id() == tape_builder::zero || used.id() == here.id() ? here : choose(here, 1, used);
        }
        if (op == operation::divide) duties.emplace_back(choose(is_used[id], b, 1), duty::divisor);
        if (op == operation::sqrt || op == operation::log)
            duties.emplace_back(choose(is_used[id], a, 1), duty::positive);
    }
    return outputs;
}

/// `rates` and each event take the state, the time and the parameters.
inline problem pose(const tape& rates, const std::vector<tape>& events) {
    const std::size_t n = rates.outputs.size(), size = rates.inputs - 1;
    problem posed;
    const keeping_rounded keeping;
    const tape all = record([&](recording& session) {
        expressions inputs = session.inputs(size);
        inputs.insert(inputs.begin() + static_cast<std::ptrdiff_t>(n), session.input());
        std::vector<std::pair<expression, duty>> duties;
        expressions outputs = replay_with_duties(in_primitives(rates), inputs, duties);
        outputs.resize(size);
        for (const tape& when : events) {
            const expression height = replay_with_duties(in_primitives(when), inputs, duties)[0];
            duties.emplace_back(height, duty::event);
        }
        std::map<std::pair<node_id, duty>, bool> is_listed;
        for (const auto& [function, kind] : duties) {
            const exact* known = function.constant_value();
            if (known != nullptr && (kind == duty::positive ? *known > 0 : *known != 0)) continue;
            if (std::exchange(is_listed[{function.id(), kind}], true)) continue;
            outputs.push_back(function);
            posed.duties.push_back(kind);
        }
        return outputs;
    });
    require(all.failure.empty(), "a proof must record the model, but " + all.failure);
    posed.program = compile_series(all, false);
    posed.duties.resize(posed.program->watched.size(), duty::choice);
    return posed;
}

} // namespace furiko::detail::proof
