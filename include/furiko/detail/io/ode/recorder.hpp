#pragma once

#include <furiko/detail/digits/proof/formulas.hpp>
#include <furiko/detail/io/ode/formula_values.hpp>
#include <furiko/detail/io/ode/order.hpp>
#include <furiko/system/ode_system.hpp>

namespace furiko::detail::ode {

/// Turns checked definitions into the tapes of a system.
class system_recorder {
public:
    explicit system_recorder(definitions& all)
        : all_(all), quantities_(evaluation_order::of(all)), state_(all.components),
          places_(all.symbols.size()) {
        // A parameter that an event sets is a further component, whose rate is zero.
        std::set<std::size_t> set_by_events;
        for (const trigger& each : all.triggers)
            for (const assignment& change : each.changes) set_by_events.insert(change.target);
        for (const std::size_t index : all.parameters)
            if (set_by_events.contains(index)) state_.push_back(index);
        for (std::size_t i = 0; i < state_.size(); ++i) places_[state_[i]] = i;
    }

    ode_system system() {
        recorded_system made;
        made.equations = all_.components.size();
        made.defaults = all_.defaults;
        made.notes = all_.notes;
        made.rates = record([&](recording& session) { return rates(session, made); });
        require(made.rates.failure.empty(), made.rates.failure);
        made.start = record([&](recording& session) { return start(session); });
        require(made.start->failure.empty(), made.start->failure);
        made.bound_start = proof::balls_of_formulas;

        parameter_set<any_bits> parameters;
        for (const std::size_t index : all_.parameters)
            parameters.add(all_.symbols[index].spelling, all_.symbols[index].given);
        std::vector<std::string> names;
        for (const std::size_t index : state_) names.push_back(all_.symbols[index].spelling);
        for (const column& each : all_.columns) made.column_names.push_back(each.name);
        return {std::move(made), std::move(parameters), std::move(names)};
    }

private:
    formula_values with_parameters(const expressions& parameters) const {
        formula_values made(all_, quantities_);
        for (std::size_t k = 0; k < parameters.size(); ++k) made.values[all_.parameters[k]] = parameters[k];
        return made;
    }

    /// Its inputs are the parameters.
    expressions start(recording& session) {
        session.builder().keeps = {.keeps_domains = true};
        formula_values given = with_parameters(session.inputs(all_.parameters.size()));
        given.compute_quantities(role::derived);
        std::set<std::size_t> of_arrays;
        for (const start_value& each : all_.starts) {
            if (each.is_of_array) of_arrays.insert(each.target);
            if (!each.is_of_array && of_arrays.contains(each.target))
                throw mistake(each.place,
                              "this start is ambiguous, since XPPAUT would keep the one that its array "
                              "has given it: leave it out of the array's range");
            given.values[each.target] = given.evaluated(each.source);
        }
        given.values[definitions::time] = expression(all_.defaults.from);

        // The events of sign 0 whose functions are zero here fire together.
        formula_values now = given;
        now.earlier = &given;
        for (const trigger& each : all_.triggers) {
            if (each.sign != 0) continue;
            given.compute_quantities(role::fixed);
            const expression_condition fires = given.evaluated(each.condition).number == 0;
            for (const auto& [index, before] : assign(each, now))
                now.values[index] = fires.choose(now.values[index].number, before);
        }
        return generate_state<expressions>(state_.size(),
                                           [&](std::size_t i) { return now.values[state_[i]].number; });
    }

    /// The columns and the events share the recording of the rates.
    expressions rates(recording& session, recorded_system& made) {
        session.builder().keeps = fidelity::verbatim();
        const expressions x = session.inputs(state_.size());
        const expression t = session.input();
        formula_values now = with_parameters(session.inputs(all_.parameters.size()));
        now.values[definitions::time] = t;
        formula_values earlier = now;
        for (std::size_t i = 0; i < x.size(); ++i) now.values[state_[i]] = x[i];
        now.compute_quantities(role::fixed);

        expressions columns, all;
        for (const column& each : all_.columns) columns.push_back(now.evaluated(each.source).number);
        made.columns = session.finish(columns);
        for (const std::size_t index : all_.components)
            all.push_back(now.evaluated(all_.symbols[index].body).number);
        all.resize(state_.size());
        if (all_.triggers.empty()) return all;

        for (std::size_t i = 0; i < x.size(); ++i)
            earlier.values[state_[i]] = expression::apply(operation::earlier, x[i]);
        earlier.compute_quantities(role::fixed);
        std::size_t operations = 0;
        for (const trigger& each : all_.triggers) {
            recorded_event event =
                event_of(each, session.finish(expressions{now.evaluated(each.condition).number}));
            if (each.sign == 0 && !event.when.reads_inputs(0, state_.size())) {
                require_start_trigger(each);
                made.defaults.has_start_event = true;
                continue;
            }
            now.earlier = &earlier;
            add_reset(event, each, now, session);
            now.earlier = nullptr;
            if ((operations += event.when.size() + (event.reset ? event.reset->size() : 0)) > max_operations)
                throw mistake(
                    each.place,
                    "each written out by itself, the events pass the limit of 10 million operations");
            made.events.push_back(std::move(event));
        }
        return all;
    }

    recorded_event event_of(const trigger& given, tape when) const {
        // XPPAUT's sign goes by the order of the steps, and ours by increasing time.
        const int direction = all_.defaults.dt.value_or(1) < 0 ? -given.sign : given.sign;
        return {.when = std::move(when),
                .direction = direction,
                .stop = given.stops,
                .record = true,
                .fires_on_jump = true,
                .fires_on_crossing = given.sign != 0};
    }

    /// XPPAUT looks for an exact zero at the ends of its steps, so of the times only the start is sure to
    /// have one.
    void require_start_trigger(const trigger& each) const {
        const term& first = each.condition[0];
        if (each.condition.size() == 1 && first.what == term::kind::name &&
            first.index == definitions::time && all_.defaults.from == 0 && !each.stops)
            return;
        throw mistake(each.place,
                      "global with the sign 0 is ambiguous here, since XPPAUT fires it only if a step "
                      "happens to end on an exact zero: use the signs 1 and -1, or global 0 t for a "
                      "start at t = 0");
    }

    void add_reset(recorded_event& event, const trigger& given, formula_values& now,
                   const recording& session) const {
        if (given.changes.empty()) return;
        expressions changed;
        for (const auto& [index, before] : assign(given, now)) {
            event.changed.push_back(places_[index]);
            changed.push_back(std::exchange(now.values[index], before).number);
        }
        event.reset = session.finish(changed);
        for (const node& each : event.reset->nodes)
            if (each.op == operation::earlier)
                event.stale.push_back(event.reset->nodes[each.args[0]].args[0]);
    }

    /// Each assignment sees those before it. Returns what its targets were before.
    std::map<std::size_t, expression> assign(const trigger& event, formula_values& now) const {
        std::map<std::size_t, expression> before;
        for (const assignment& change : event.changes) {
            before.try_emplace(change.target, now.values[change.target].number);
            now.values[change.target] = now.evaluated(change.source);
            if (all_.symbols[change.target].is == role::parameter) now.just_set.insert(change.target);
        }
        now.just_set.clear();
        return before;
    }

    const definitions& all_;
    std::vector<std::size_t> quantities_, state_;
    std::vector<std::size_t> places_; ///< of each symbol in the state
};

} // namespace furiko::detail::ode
