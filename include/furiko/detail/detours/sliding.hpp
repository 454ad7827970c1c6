#pragma once

#include <furiko/detail/detours/route.hpp>
#include <furiko/detail/tape/formula_text.hpp>
#include <furiko/detail/tape/linear_form.hpp>

// Filippov's rule. Where both branches f- and f+ push a solution towards the surface g = 0 of a switch, it
// slides along that with the one mixture of them under which g stays as it is:
//
//     f = f- + (f+ - f-) g-' / (g-' - g+'),
//
// where g-' and g+' are the rates of g under the two branches. It leaves when one of those changes its sign.
namespace furiko::detail {

/// The comparisons that read the state and make a value jump, unlike those of abs, min and max, and the
/// stairs.
inline std::vector<node_id> jumping_switches(const tape& model, std::size_t size) {
    const std::vector<bool> moves = model.dependent_on(size);
    std::vector<bool> jumps(model.size());
    for (node_id id = 0; id < model.size(); ++id)
        if (is_stair(model.nodes[id].op))
            jumps[id] = true;
        else if (model.nodes[id].op == operation::select && kink_name(model, id) == nullptr)
            jumps[model.nodes[id].args[0]] = true;
    std::vector<node_id> found;
    for (node_id id = 0; id < model.size(); ++id)
        if (jumps[id] && moves[id] && is_switch(model.nodes[id].op)) found.push_back(id);
    return found;
}

/// The surface of a switch that lies nearest to a point.
class surface {
public:
    surface(const route& on, node_id origin, const std::vector<any_bits>& point)
        : on_(on), model_(on.model), origin_(origin) {
        std::vector<node_id> stairs, operands;
        for (node_id id = 0; id < model_.size(); ++id) {
            if (!is_stair(model_.nodes[id].op)) continue;
            stairs.push_back(id);
            for (const node_id operand : model_.nodes[id].operands()) operands.push_back(operand);
        }
        const std::vector<any_bits> values = outputs_at(model_.computing(operands), point);
        for (std::size_t k = 0; k < stairs.size(); ++k) {
            const any_bits nearest = nearbyint(values[2 * k] / values[2 * k + 1]);
            wholes_[stairs[k]] = in_range(nearest) ? exact(nearest) : 0;
        }
    }

    /// Which of its surfaces it is, for a stair.
    exact whole() const { return wholes_.contains(origin_) ? wholes_.at(origin_) : 0; }

    /// The function of a switch, from its operands. It is positive where a comparison holds, or a stair has
    /// risen.
    expression height(node_id id, const expression& a, const expression& b) const {
        return is_stair(model_.nodes[id].op) ? a - wholes_.at(id) * b : b - a;
    }
    expression height(node_id id, const expressions& nodes) const {
        return height(id, nodes[model_.nodes[id].args[0]], nodes[model_.nodes[id].args[1]]);
    }

    /// It takes the inputs of the model. It gives the time in which the jump of the rates would take them on
    /// to the surface, and then that jump. Last come the excesses of other switches that read a component of
    /// this one's.
    tape approach(int bits) const {
        return record([&](recording& session) {
            const both_sides sides(*this, session.inputs(model_.inputs));
            expressions outputs{sides.g / (sides.speed_below - sides.speed_above)};
            for (std::size_t i = 0; i < on_.system.size(); ++i)
                outputs.push_back(sides.above[i] - sides.below[i]);
            expressions others;
            const std::vector<bool> is_related = readers_of_its_components();
            for (const node_id id : jumping_switches(model_, on_.system.size()))
                if (const expression other = height(id, sides.varied.nodes);
                    is_related[id] && !sides.factor_of(other))
                    others.push_back(other);
            for (const expression& excess : sides.varied.excesses(others, bits)) outputs.push_back(excess);
            return outputs;
        });
    }

    /// Its last three events end it: the two branches turn away, and g leaves its rounding, as after a jump.
    route sliding(int bits, int direction) const {
        return on_.detour(direction, [&](const expressions& inputs) {
            const both_sides sides(*this, inputs);
            const expression share = sides.speed_below / (sides.speed_below - sides.speed_above);
            expressions outputs = sides.below;
            for (std::size_t i = 0; i < outputs.size(); ++i)
                outputs[i] += share * (sides.above[i] - sides.below[i]);
            // An event's function is not mixed, but is as it was written.
            for (std::size_t i = on_.moving(); i < outputs.size(); ++i)
                outputs[i] = sides.varied.nodes[model_.outputs[i]];
            hold_exactly(outputs, sides, inputs);
            // It ends when a branch has clearly turned away, which costs only the square of this margin.
            const expression margin = (sides.speed_below - sides.speed_above) *
                                      exact(ldexp(any_bits(1), -std::max(bits - 12, 2 * bits / 3)));
            outputs.insert(outputs.end(), {direction * (sides.speed_above - margin),
                                           -direction * (sides.speed_below + margin),
                                           sides.varied.excesses({sides.g}, bits)[0]});
            return outputs;
        });
    }

private:
    /// The model in the present recording, and its outputs and the rate of g on each side.
    struct both_sides {
        varied_nodes varied;
        expression g;
        linear_form form;
        expressions below, above;
        expression speed_below, speed_above;

        both_sides(const surface& own, const expressions& inputs)
            : varied(own.model_, inputs, 0, false), g(own.height(own.origin_, varied.nodes)), form(g),
              below(branch(own, inputs, -1)), above(branch(own, inputs, 1)),
              speed_below(own.on_.speeds({g}, inputs, below)[0]),
              speed_above(own.on_.speeds({g}, inputs, above)[0]) {
            // A moving surface has been rounded even where the state is zero, but no more so in a late run.
            const expression& t = inputs.back();
            varied.mark_time(inputs.size() - 1, t / sqrt(1 + t * t));
        }

        /// Switches whose functions are multiples of each other share their surface, as the two of `sign` do.
        std::optional<exact> factor_of(const expression& other) const {
            const std::optional<exact> factor = linear_form(other).over(form);
            return factor == 0 ? std::nullopt : factor;
        }

        expressions branch(const surface& own, const expressions& inputs, int side) const {
            return replay(
                own.model_, inputs,
                [&](node_id id, const std::array<expression, 3>& args) -> std::optional<expression> {
                    const operation op = own.model_.nodes[id].op;
                    const std::optional<exact> factor =
                        is_switch(op) ? factor_of(own.height(id, args[0], args[1])) : std::nullopt;
                    if (!factor) return {};
                    const int is_on = *factor * side > 0 ? 1 : 0;
                    if (is_comparison(op)) return is_on;
                    const exact whole = own.wholes_.at(id) - 1 + is_on;
                    return op == operation::quotient ? expression(whole) : args[0] - whole * args[1];
                });
        }
    };

    /// The rate of one component that jumps follows from g' = 0 with no cancellation. So a body that sticks
    /// has no
    /// speed at all. The slope of g in it must not vanish, which is sure if it is constant or the only one.
    void hold_exactly(expressions& rates, const both_sides& sides, const expressions& inputs) const {
        const expressions slopes = gradient(sides.g, std::span(inputs).first(on_.system.size()));
        std::vector<std::size_t> jumping;
        for (std::size_t k = 0; k < slopes.size(); ++k)
            if (slopes[k].id() != tape_builder::zero && sides.above[k].id() != sides.below[k].id())
                jumping.push_back(k);
        for (const std::size_t k : jumping) {
            if (slopes[k].constant_value() == nullptr && jumping.size() > 1) continue;
            rates[k] = 0;
            // It is undefined where a branch is.
            rates[k] = expression::apply(operation::zero_times, sides.speed_below - sides.speed_above) -
                       on_.speeds({sides.g}, inputs, rates)[0] / slopes[k];
            return;
        }
    }

    std::vector<bool> readers_of_its_components() const {
        std::vector<bool> reads = model_.needed_by({&origin_, 1});
        for (node_id id = 0; id < model_.size(); ++id) {
            const node& each = model_.nodes[id];
            reads[id] = reads[id] && each.op == operation::input && each.args[0] < on_.system.size();
            for (const node_id operand : each.operands()) reads[id] = reads[id] || reads[operand];
        }
        return reads;
    }

    const route& on_;
    const tape& model_;
    node_id origin_;
    std::map<node_id, exact> wholes_; ///< the nearest step of each stair
};

/// The switch at which solutions from a start set out in two ways, because both sides push them away. It
/// compares two opposite points beside the start, and again nearer to it, since only a jump keeps its size
/// there.
inline std::optional<node_id> repelling_switch(const route& on, const member& m, int direction) {
    const std::vector<node_id> switches = jumping_switches(on.model, m.state.size());
    if (switches.empty()) return {};
    const std::vector<any_bits> start = route::point_of(m);
    const surface any(on, switches[0], start);
    const tape heights = record([&](recording& session) {
        const expressions inputs = session.inputs(on.model.inputs), nodes = replay_nodes(on.model, inputs);
        expressions all, rates;
        for (const node_id id : switches) all.push_back(any.height(id, nodes));
        for (const node_id id : on.model.outputs) rates.push_back(nodes[id]);
        for (const expression& speed : on.speeds(all, inputs, rates)) all.push_back(direction * speed);
        return all;
    });
    const auto beside = [&](int side, int bits) {
        std::vector<any_bits> point = start;
        for (std::size_t i = 0; i < m.state.size(); ++i)
            point[i] += ldexp(point[i] == 0 ? any_bits(1) : point[i], -bits) *
                        (side * scattered(i, 0)).as<any_bits>();
        point.back() += ldexp(1 + abs(point.back()), -bits - 16) * direction;
        return outputs_at(heights, point);
    };
    const int half = working_bits() / 2;
    const std::vector<any_bits> here = outputs_at(heights, start);
    std::vector<int> repelled(switches.size());
    for (const int side : {-1, 1}) {
        const std::vector<any_bits> nearby = beside(side, half), nearer = beside(side, half + 16);
        for (std::size_t k = 0, n = switches.size(); k < n; ++k) {
            if (here[k] != 0 || !(2 * abs(nearer[n + k]) > abs(nearby[n + k]))) continue;
            if (nearer[k] * nearer[n + k] < 0) return {}; // it would not stay on that side
            repelled[k] += wide::sign(nearer[k]) * side;
        }
    }
    for (std::size_t k = 0; k < switches.size(); ++k)
        if (std::abs(repelled[k]) == 2) return switches[k];
    return {};
}

} // namespace furiko::detail
