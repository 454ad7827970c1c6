#pragma once

#include <algorithm>
#include <furiko/detail/engine/sums.hpp>
#include <furiko/detail/limbs/kernel.hpp>
#include <furiko/detail/tape/recording.hpp>
#include <utility>
#include <vector>

namespace furiko::detail {

/// A tape as instructions on few registers, so that a step's working set stays in the cache. The first
/// registers are the inputs.
class lane_program {
public:
    /// `input` copies its argument, and `sin` also gives the cosine. With terms, it is their sum.
    struct instruction {
        operation op;
        node_id out;
        node_id cosine = no_node;
        std::vector<node_id> args{};
        std::vector<signed_product> terms{};
        std::shared_ptr<const table> listed{}; ///< for an entry
    };

    std::vector<instruction> setup; ///< depends on no input, so it runs once
    std::vector<instruction> body;
    std::vector<std::pair<node_id, exact>> constants;
    std::vector<node_id> outputs;
    std::vector<bool> reads_input;
    node_id registers;

    /// For limbs, quotients share reciprocals and sums of products are fused.
    lane_program(const tape& function, bool for_limbs)
        : reads_input(function.inputs), registers(static_cast<node_id>(function.inputs)) {
        const tape source = for_limbs ? with_reciprocals(function) : function;
        allocate(source, choose_instructions(source, for_limbs));
    }

private:
    static tape with_reciprocals(const tape& function) {
        return record([&](recording& session) {
            session.builder().shares_reciprocals = true;
            return replay(function, session.inputs(function.inputs));
        });
    }

    template <class Instruction, class Visit>
    static void for_each_operand(Instruction& each, const Visit& visit) {
        for (auto& id : each.args) visit(id);
        for (auto& term : each.terms) {
            visit(term.a);
            if (term.b != no_node) visit(term.b);
        }
    }

    /// The instructions in order, with nodes where the registers will be.
    static std::vector<instruction> choose_instructions(const tape& source, bool fuse) {
        std::vector<bool> needed(source.size());
        for (const node_id id : source.outputs) needed[id] = true;
        std::vector<bool> keep = source.dependent_on(source.inputs);
        for (node_id id = 0; id < source.size(); ++id) keep[id] = needed[id] || !keep[id];
        const sum_finder sums(source, keep);
        const std::vector<node_id> partners = source.sin_cos_partners();

        std::vector<instruction> chosen;
        for (node_id id = source.size(); id-- > 0;) {
            const node& each = source.nodes[id];
            if (!needed[id] || arity(each.op) == 0 || partners[id] < id) continue;
            instruction next{each.op, id};
            if (fuse && sum_finder::is_sum(each.op))
                next.terms = sums.terms_of(id, limbs::max_terms);
            else
                next.args.assign(each.operands().begin(), each.operands().end());
            if (each.op == operation::entry) next.listed = source.table_at(each.args[1]);
            if (each.op == operation::sin) next.cosine = partners[id];
            if (each.op == operation::cos) next = {operation::sin, partners[id], id, next.args};
            for_each_operand(next, [&](node_id operand) { needed[operand] = true; });
            chosen.push_back(std::move(next));
        }
        std::reverse(chosen.begin(), chosen.end());
        return chosen;
    }

    void allocate(const tape& source, std::vector<instruction> instructions) {
        const std::vector<bool> varies = source.dependent_on(source.inputs);
        std::vector<node_id> home(source.size(), no_node);
        std::vector<std::size_t> uses(source.size());
        for (const instruction& each : instructions) for_each_operand(each, [&](node_id id) { ++uses[id]; });
        for (const node_id id : source.outputs) ++uses[id];
        for (node_id id = 0; id < source.size(); ++id) {
            if (const exact* value = source.constant_at(id))
                constants.emplace_back(home[id] = registers++, *value);
            if (source.nodes[id].op == operation::input)
                reads_input[home[id] = source.nodes[id].args[0]] = true;
        }

        const node_id unwanted = registers++; // a sine or cosine that nothing reads
        std::vector<node_id> vacant;
        for (instruction& each : instructions) {
            const bool in_body = varies[each.out == no_node ? each.cosine : each.out];
            for (node_id* result : {&each.out, &each.cosine}) {
                if (*result == no_node) {
                    *result = unwanted;
                } else if (in_body && !vacant.empty()) {
                    *result = home[*result] = vacant.back();
                    vacant.pop_back();
                } else {
                    *result = home[*result] = registers++;
                }
            }
            for_each_operand(each, [&](node_id& id) {
                if (--uses[id] == 0 && varies[id] && home[id] >= source.inputs) vacant.push_back(home[id]);
                id = home[id];
            });
            (in_body ? body : setup).push_back(std::move(each));
        }
        // Outputs are fed back into the inputs, so none may be an input itself.
        for (const node_id id : source.outputs) {
            if (home[id] < source.inputs)
                body.push_back({operation::input, registers++, unwanted, {home[id]}});
            outputs.push_back(home[id] < source.inputs ? body.back().out : home[id]);
        }
    }
};

} // namespace furiko::detail
