#pragma once

#include <furiko/detail/digits/proof/formulas.hpp>
#include <furiko/detail/io/ode/order.hpp>
#include <furiko/system/ode_system.hpp>
#include <set>

namespace furiko::detail::ode {

/// Turns checked definitions into the tapes of a system.
class system_recorder {
public:
    explicit system_recorder(const definitions& all)
        : all_(all), quantities_(evaluation_order::of(all)), state_(all.components),
          values_(all.symbols.size()) {
        // A parameter that an event sets is a further component, whose rate is zero.
        std::set<std::size_t> set_by_events;
        for (const trigger& each : all.triggers)
            for (const assignment& change : each.changes) set_by_events.insert(change.target);
        for (const std::size_t index : all.parameters)
            if (set_by_events.contains(index)) state_.push_back(index);
    }

    ode_system system() {
        recorded_system made;
        made.equations = all_.components.size();
        made.defaults = all_.defaults;
        for (const trigger& each : all_.triggers) made.defaults.has_start_event |= each.sign == 0;
        made.start = record([&](recording& session) { return start(session); });
        require(made.start->failure.empty(), made.start->failure);
        made.bound_start = proof::balls_of_formulas;
        made.rates = record([&](recording& session) { return rates(session, made); });
        require(made.rates.failure.empty(), made.rates.failure);

        parameter_set<any_bits> parameters;
        for (const std::size_t index : all_.parameters)
            parameters.add(all_.symbols[index].spelling, all_.symbols[index].given);
        std::vector<std::string> names;
        for (const std::size_t index : state_) names.push_back(all_.symbols[index].spelling);
        for (const column& each : all_.columns) made.column_names.push_back(each.name);
        return {std::move(made), std::move(parameters), std::move(names)};
    }

private:
    /// Its inputs are the parameters.
    expressions start(recording& session) {
        session.builder().keeps = {.keeps_domains = true};
        take_constants(session.inputs(all_.parameters.size()));
        compute_quantities(role::derived);
        std::set<std::size_t> of_arrays;
        for (const std::size_t index : all_.components) values_[index] = {};
        for (const start_value& each : all_.starts) {
            if (each.is_of_array) of_arrays.insert(each.target);
            if (!each.is_of_array && of_arrays.contains(each.target))
                throw mistake(each.place,
                              "this start is ambiguous, since XPPAUT would keep the one that its array "
                              "has given it: leave it out of the array's range");
            values_[each.target] = evaluated(each.source);
        }
        values_[definitions::time] = expression(all_.defaults.from);
        for (const trigger& each : all_.triggers) {
            if (each.sign != 0) continue;
            require_start_trigger(each);
            compute_quantities(role::fixed);
            apply(each);
        }
        return current_state();
    }

    /// XPPAUT looks for an exact zero at the ends of its steps, so only the start is sure to have one.
    void require_start_trigger(const trigger& each) const {
        const term& first = each.condition[0];
        if (each.condition.size() == 1 && first.what == term::kind::name &&
            first.index == definitions::time && all_.defaults.from == 0 && !each.stops)
            return;
        throw mistake(each.place,
                      "global with the sign 0 is ambiguous, since XPPAUT fires it only if a step "
                      "happens to end on an exact zero: use the signs 1 and -1, or global 0 t for a "
                      "start at t = 0");
    }

    /// The columns and the events share the recording of the rates.
    expressions rates(recording& session, recorded_system& made) {
        session.builder().keeps = fidelity::verbatim();
        const expressions x = session.inputs(state_.size());
        values_[definitions::time] = session.input();
        take_constants(session.inputs(all_.parameters.size()));
        take_state(x);
        compute_quantities(role::fixed);

        expressions columns;
        for (const column& each : all_.columns) columns.push_back(evaluated(each.source).number);
        made.columns = session.finish(columns);
        // XPPAUT's sign goes by the order of the steps, and ours by increasing time.
        const int direction = all_.defaults.dt.value_or(1) < 0 ? -1 : 1;
        for (const trigger& each : all_.triggers) {
            if (each.sign == 0) continue;
            recorded_event event{session.finish(expressions{evaluated(each.condition).number}),
                                 each.sign * direction, each.stops, true};
            event.fires_on_jump = true;
            apply(each);
            if (!each.changes.empty()) event.reset = session.finish(current_state());
            take_state(x);
            made.events.push_back(std::move(event));
        }

        expressions all;
        for (const std::size_t index : all_.components)
            all.push_back(evaluated(all_.symbols[index].body).number);
        all.resize(state_.size());
        return all;
    }

    void take_constants(const expressions& parameters) {
        numbers_.assign(all_.numbers.begin(), all_.numbers.end());
        for (std::size_t i = 0; i < all_.symbols.size(); ++i)
            if (all_.symbols[i].is == role::number) values_[i] = expression(all_.symbols[i].given);
        for (std::size_t k = 0; k < parameters.size(); ++k) values_[all_.parameters[k]] = parameters[k];
    }
    void take_state(const expressions& x) {
        for (std::size_t i = 0; i < x.size(); ++i) values_[state_[i]] = x[i];
    }
    expressions current_state() const {
        expressions x;
        for (const std::size_t index : state_) x.push_back(values_[index].number);
        return x;
    }

    /// The derived quantities, and perhaps the fixed ones too.
    void compute_quantities(role up_to) {
        for (const std::size_t index : quantities_)
            if (all_.symbols[index].is <= up_to) values_[index] = evaluated(all_.symbols[index].body);
    }

    /// Each assignment sees those before it. The quantities keep the values that they had before the event.
    void apply(const trigger& event) {
        for (const assignment& change : event.changes) {
            values_[change.target] = evaluated(change.source);
            if (all_.symbols[change.target].is == role::parameter) just_set_.insert(change.target);
        }
        just_set_.clear();
    }

    value evaluated(const formula& terms, const value* arguments = nullptr) {
        std::vector<value> stack;
        for (const term& each : terms) {
            value result = applied(each, stack.data() + stack.size() - each.operands, arguments);
            stack.resize(stack.size() - each.operands);
            stack.push_back(std::move(result));
        }
        return std::move(stack.back());
    }

    value applied(const term& each, const value* operands, const value* arguments) {
        switch (each.what) {
        case term::kind::number: return numbers_[each.index];
        case term::kind::argument: return arguments[each.index];
        case term::kind::call: return evaluated(all_.symbols[each.index].body, operands);
        case term::kind::operation: return each.operation->apply(operands);
        case term::kind::name: break;
        }
        if (just_set_.contains(each.index))
            throw mistake(each.place, "this is ambiguous: the event has just set the parameter " +
                                          in_quotes(all_.symbols[each.index].spelling) +
                                          ", but XPPAUT would take its old value. Set it last");
        return values_[each.index];
    }

    const definitions& all_;
    std::vector<std::size_t> quantities_, state_;
    std::vector<value> values_; ///< of each symbol
    expressions numbers_;
    std::set<std::size_t> just_set_;
};

} // namespace furiko::detail::ode
