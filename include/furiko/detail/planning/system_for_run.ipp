#pragma once

#include <furiko/detail/engine/series_compiler.hpp>
#include <furiko/detail/planning/system_for_run.hpp>
#include <furiko/detail/tape/derivative.hpp>

namespace furiko::detail {

/// The caller's `.change`, for a state that may have more bits than the caller sees. It keeps them where
/// nothing was changed.
inline auto wide_change(const core::event& each, const core::precision& scalar) {
    return [change = each.change, scalar](std::vector<any_bits>& x, const std::vector<any_bits>& /*before*/,
                                          const any_bits& t) {
        const bits_scope scope(scalar.working_bits);
        const core::state shown = reals(x, scalar);
        core::state changed = shown;
        change(changed, {t, scalar});
        require_length(changed.size(), x.size(), "the state after an event");
        for (std::size_t i = 0; i < x.size(); ++i)
            if (changed[i] != shown[i]) x[i] = changed[i].as<any_bits>();
    };
}

FURIKO_INLINE std::vector<recorded_event> record_events(const model_parts& model,
                                                        const std::vector<core::event>& events,
                                                        const core::precision& scalar,
                                                        const recording_request& asked) {
    const auto tape_of = [&](const std::function<expressions(expressions, const expression&)>& function) {
        return record([&](recording& session) {
            const expressions x = session.inputs(asked.size);
            session.builder().keeps = asked.kept;
            return function(x, session.input());
        });
    };
    std::vector<recorded_event> recorded;
    for (const core::event& each : events) {
        require(static_cast<bool>(each.when) != each.rate_of.has_value(),
                "an event needs its function .when, or else .rate_of");
        require(each.rate_of.value_or(0) < asked.size, "an event's .rate_of must be below " +
                                                           std::to_string(asked.size) +
                                                           "; components count from 0");
        require(!each.change || !each.reset, "an event takes either .change or .reset");
        const tape when = tape_of([&](const expressions& x, const expression& t) {
            if (each.when.plain)
                current_builder()->fail("an event's .when is not generic, which only dopri5 and radau allow");
            return expressions{each.when.recorded ? each.when.recorded(x, t) : each.rate_of.value_or(0)};
        });
        recorded.push_back({when, static_cast<int>(each.direction), each.stop, each.record});
        recorded.back().rate_of = each.rate_of;
        if (each.change) recorded.back().change = wide_change(each, scalar);
        if (each.reset)
            recorded.back().reset = tape_of([&](const expressions& x, const expression& t) {
                expressions after = x, values;
                each.reset(after, t);
                require_length(after.size(), asked.size, "the state after an event");
                for (std::size_t i = 0; i < x.size(); ++i) {
                    if (after[i].id() == x[i].id()) continue;
                    recorded.back().changed.push_back(i);
                    values.push_back(after[i]);
                }
                return values;
            });
    }
    if (model.system != nullptr)
        for (recorded_event& each : model.system->events_with(asked.free, asked.kept))
            recorded.push_back(std::move(each));
    return recorded;
}

FURIKO_INLINE recorded_system record_with_events(const model_parts& model,
                                                 const std::vector<core::event>& events,
                                                 const core::precision& scalar,
                                                 const recording_request& asked) {
    return {model.record(asked), record_events(model, events, scalar, asked),
            model.system != nullptr ? model.system->names() : model.names};
}

FURIKO_INLINE ode_system system_for_run(const model_parts& model, std::size_t size,
                                        const std::vector<core::event>& events, const core::precision& scalar,
                                        const std::string& need, const std::vector<std::string>& free) {
    recorded_system system = record_with_events(model, events, scalar, {size, free, fidelity::of(scalar)});
    require(system.rates.failure.empty(), need + ", but " + system.rates.failure);
    for (const recorded_event& each : system.events) {
        require(each.when.failure.empty(),
                "taylor must record the model and its events, but " + each.when.failure);
        if (each.reset && !each.reset->failure.empty())
            refuse("an event's .reset must be recorded, but " + each.reset->failure);
    }
    parameter_set<any_bits> parameters;
    for (const std::string& name : free)
        parameters.add(name, model.parameters.exact_value(model.parameters.index_of(name)));
    std::vector<std::string> names = system.names;
    return {std::move(system), std::move(parameters), std::move(names)};
}

FURIKO_INLINE model_identity recorded_identity(const model_parts& model, std::size_t size,
                                               const std::vector<core::event>& events,
                                               const core::precision& scalar) {
    const auto rates_at = [&model, size, scalar](std::vector<any_bits> point, const std::vector<exact>& shift,
                                                 const exact& t) {
        const tape rates = model.record({size, {}, {.keeps_domains = true}});
        const bits_scope scope(scalar.bits());
        for (std::size_t i = 0; i < shift.size(); ++i) point[i] += shift[i].as<any_bits>();
        point.push_back(t.as<any_bits>());
        return outputs_at(rates, point);
    };
    const auto recorded = [&model, &events, size, scalar](fidelity kept) {
        return record_events(model, events, scalar, {size, {}, kept});
    };
    return {&model, size, scalar.bits(), rates_at, recorded, !events.empty() || model.has_events};
}

/// The rates of the tangents are derivatives along each of them, or else products with the Jacobian.
inline tape with_tangent_rates(const recorded_system& system, std::size_t tangents, bool uses_jacobian) {
    const std::size_t n = system.size(), size = n + system.parameters();
    const tape all = record([&](recording& session) {
        const expressions x = session.inputs(size);
        const expressions v = session.inputs(size * tangents);
        expressions inputs = x;
        inputs.insert(inputs.begin() + static_cast<std::ptrdiff_t>(n), session.input());
        expressions f = replay(system.rates, inputs);
        f.resize(size);
        const expressions slopes = uses_jacobian ? jacobian(f, x) : expressions();
        expressions outputs = f;
        for (std::size_t j = 0; j < tangents; ++j) {
            const auto own = std::span(v).subspan(j * size, size);
            expressions rates = uses_jacobian ? expressions(size) : tangent(f, x, own);
            for (std::size_t k = 0; k < slopes.size(); ++k) rates[k / size] += slopes[k] * own[k % size];
            outputs.insert(outputs.end(), rates.begin(), rates.end());
        }
        for (const recorded_event& each : system.events) outputs.push_back(replay(each.when, inputs)[0]);
        return outputs;
    });
    require(all.failure.empty(), all.failure);
    return series_shortcuts::applied_to(all, true);
}

FURIKO_INLINE tape series_input(const recorded_system& system, std::size_t tangents) {
    tape along = with_tangent_rates(system, tangents, false);
    // The Jacobian costs as much as one tangent for each component, and its products their cube.
    if (const std::size_t n = system.size(); tangents < 2 || 2 * tangents < n || n > 64) return along;
    const auto products = [](const tape& function) {
        const std::vector<bool> varies = function.dependent_on(function.inputs);
        return std::count_if(function.nodes.begin(), function.nodes.end(), [&](const node& each) {
            return (each.op == operation::divide ||
                    (each.op == operation::multiply && varies[each.args[0]])) &&
                   varies[each.args[1]];
        });
    };
    tape shared = with_tangent_rates(system, tangents, true);
    return products(shared) < products(along) ? std::move(shared) : std::move(along);
}

FURIKO_INLINE std::shared_ptr<const series_program> series_of(const recorded_system& system,
                                                              std::size_t tangents) {
    return std::make_shared<const series_program>(series_compiler::compile(series_input(system, tangents)));
}

} // namespace furiko::detail
