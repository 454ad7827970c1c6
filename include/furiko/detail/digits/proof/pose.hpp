#pragma once

#include <furiko/detail/digits/proof/formulas.hpp>
#include <furiko/detail/digits/proof/problem.hpp>
#include <furiko/detail/digits/proof/removable.hpp>
#include <furiko/detail/engine/series_compiler.hpp>
#include <map>

// From a model as it was written to the problem that a proof takes.
namespace furiko::detail::proof {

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
        if (is_stair(op)) duties.emplace_back(choose(is_used[id], b, 1), duty::positive);
        if (op == operation::sqrt || op == operation::log)
            duties.emplace_back(choose(is_used[id], a, 1), duty::positive);
    }
    return outputs;
}

/// Lemma 21: finds the switches across which the model is continuous, since it is only a maximum or a minimum
/// there.
inline void find_kinks(problem& posed) {
    const series_program& program = *posed.program;
    posed.kinks.resize(program.watched.size());
    if (program.switches() == 0 || posed.may_jump()) return;
    for (std::size_t i = program.events; i < posed.kinks.size(); ++i) posed.kinks[i].emplace();
    const tape& values = program.values;
    const auto node_of = [&](node_id series) { return values.outputs[program.value_of[series]]; };
    std::map<node_id, node_id> choices;
    for (const series_node& each : program.nodes)
        if (each.op == operation::select) choices[node_of(each.out)] = each.out;

    const keeping_rounded keeping;
    recording session;
    const expressions nodes = replay_nodes(values, session.inputs(values.inputs));
    const auto switch_of = [&](node_id id) -> std::optional<std::size_t> {
        const auto& [op, args] = values.nodes[id];
        if (op != operation::input || args[0] < program.rates.size()) return {};
        return program.events + args[0] - program.rates.size();
    };
    for (node_id id = 0; id < values.size(); ++id) {
        const auto& [op, args] = values.nodes[id];
        for (std::size_t k = 0; k < arity(op); ++k) {
            const std::optional<std::size_t> i = switch_of(args[k]);
            if (!i || !posed.kinks[*i]) continue;
            const std::optional<exact> factor =
                k == 0 && choices.contains(id) ? linear_form(nodes[args[1]] - nodes[args[2]])
                                                     .over(linear_form(nodes[node_of(program.watched[*i])]))
                                               : std::nullopt;
            if (factor)
                posed.kinks[*i]->emplace_back(choices[id], size_above(*factor));
            else
                posed.kinks[*i].reset();
        }
    }
    // A flag may itself be a rate, or be read by a series.
    for (const node_id id : program.constants)
        if (const std::optional<std::size_t> i = switch_of(node_of(id));
            i && std::count(program.rates.begin(), program.rates.end(), id) +
                         std::count(program.watched.begin(), program.watched.end(), id) >
                     0)
            posed.kinks[*i].reset();
    for (const std::size_t i : program.stairs) posed.kinks[i] = posed.kinks[i + 1] = std::nullopt;
    for (std::size_t i = program.events; i < posed.kinks.size(); ++i)
        if (!posed.is_stair(i) && !posed.is_border(i) &&
            removable_roots::is_border(values, node_of(program.watched[i])))
            posed.kinks[i].emplace();
}

/// The tapes that evaluate the model at a place, and not along a step.
inline void add_branches(problem& posed, const tape& model) {
    tape all = series_switches::applied_to(model, posed.size()).function;
    if (posed.has_stairs())
        all = record([&](recording& session) {
            const std::vector<bool> varies = all.dependent_on(all.inputs);
            return replay(
                all, session.inputs(all.inputs), [&](node_id id, const std::array<expression, 3>& args) {
                    return all.nodes[id].op == operation::remainder && varies[id] ? std::optional(args[0])
                                                                                  : std::nullopt;
                });
        });
    posed.rates = all.computing(std::span(all.outputs).first(posed.size()));
    posed.watched = all.computing(std::span(all.outputs).subspan(posed.size()));
    posed.slopes = record([&](recording& session) {
        const expressions point = session.inputs(all.inputs), change = session.inputs(posed.size() + 1);
        expressions heights = replay(posed.watched, point);
        for (std::size_t i = 0; i < heights.size(); ++i)
            if (!posed.is_surface(i)) heights[i] = 0;
        return tangent(heights, std::span(point).first(change.size()), change);
    });
}

/// The system's tapes are as they were written, and take the state, the time and the parameters. It is posed
/// for a run with at most these bits.
inline problem pose(const recorded_system& system, int bits, bool has_tangent = false) {
    const std::size_t n = system.size(), moving = system.rates.inputs - 1,
                      size = has_tangent ? 2 * moving : moving;
    const keeping_rounded keeping;
    // The tape of function(the inputs of the system's tapes, the state), from the state and the time.
    const auto of_state = [&](const auto& function) {
        return record([&](recording& session) {
            session.builder().keeps = fidelity::verbatim();
            const expressions state = session.inputs(size);
            expressions inputs(state.begin(), state.begin() + static_cast<std::ptrdiff_t>(moving));
            inputs.insert(inputs.begin() + static_cast<std::ptrdiff_t>(n), session.input());
            return function(inputs, state);
        });
    };
    problem posed{
        .program = {}, .duties = std::vector(system.events.size(), duty::event), .events = system.events};
    for (recorded_event& each : posed.events)
        if (each.reset)
            each.reset = for_balls(of_state([&](const expressions& inputs, const expressions& state) {
                return after_reset(each, inputs, state);
            }));
    removable_roots roots(bits);
    const tape written =
        roots.cancelled_in(of_state([&](const expressions& inputs, const expressions& /*state*/) {
            expressions outputs = replay(system.rates, inputs);
            outputs.resize(size);
            for (const recorded_event& each : system.events) outputs.push_back(replay(each.when, inputs)[0]);
            return outputs;
        }));
    posed.has_tangent = has_tangent;
    posed.has_remainders = roots.has_remainders();
    posed.whole = in_primitives(written, powers::kept);

    const tape all = record([&](recording& session) {
        const expressions inputs = session.inputs(size + 1);
        std::vector<std::pair<expression, duty>> duties;
        expressions outputs = replay_with_duties(in_primitives(written), inputs, duties);
        if (has_tangent) {
            const expressions rates =
                tangent(std::span(outputs).first(moving), std::span(inputs).first(moving),
                        std::span(inputs).subspan(moving, moving));
            std::copy(rates.begin(), rates.end(), &outputs[moving]);
        }
        for (expression& height : std::span(outputs).subspan(size))
            if (height.constant_value() != nullptr) height = 1;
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
    // Joining the poles of two quotients would only add a switch.
    const tape model = series_shortcuts::applied_to(all, false);
    posed.program = std::make_shared<const series_program>(series_compiler::compile(model));
    posed.duties.resize(posed.program->watched.size(), duty::choice);
    add_branches(posed, model);
    find_kinks(posed);
    return posed;
}

} // namespace furiko::detail::proof
