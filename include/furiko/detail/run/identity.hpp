#pragma once

#include <boost/crc.hpp>
#include <functional>
#include <furiko/detail/run/plan.hpp>
#include <furiko/detail/run/snapshot.hpp>
#include <furiko/detail/tape/evaluator.hpp>
#include <string>
#include <vector>

namespace furiko::detail {

/// A line such as "until = 400".
struct setting {
    std::string text;
    /// Whether a stored line that differs means the same.
    std::function<bool(const std::string&)> accepts{};
};

class checksum {
public:
    template <class... Items>
    void add(const Items&... items) {
        const std::string text = encode(items...);
        crc_.process_bytes(text.data(), text.size());
    }
    std::string text() const { return "checksum " + std::to_string(crc_.checksum()); }

private:
    boost::crc_32_type crc_;
};

/// How a checkpoint knows its model and its events. The functions are called only if there is a checkpoint.
struct model_identity {
    std::size_t size = 0; ///< of the model's state
    /// Such as "rho = 28".
    std::vector<std::string> parameters{};
    /// Missing if the run never calls the model with expressions.
    std::function<tape(fidelity)> recorded{};
    /// The rates in the caller's scalar, at a start plus a shift and at a time.
    std::function<std::vector<any_bits>(const std::vector<any_bits>&, const std::vector<exact>&,
                                        const exact&)>
        rates_at{};
    int bits = 0; ///< of the caller's scalar
    bool has_events = false;
    std::function<setting()> events{};
    /// The model as version 1.1 recorded it, if that may differ.
    std::function<tape()> formerly_recorded{};
};

template <class Model>
std::function<tape()> former_recording([[maybe_unused]] const Model& model,
                                       [[maybe_unused]] std::size_t size) {
    if constexpr (requires { model.former_rates(); })
        if (model.former_rates())
            return [&model, size] {
                const tape rates = model.former_rates()();
                return record([&](recording& session) {
                    session.builder().keeps = fidelity::verbatim();
                    return replay_with(rates, session.inputs(size + 1), size + 1,
                                       parameter_set<expression>(model.parameters()));
                });
            };
    return {};
}

/// What version 1.0 kept of the events.
inline std::string old_events_checksum(const std::vector<recorded_event>& events) {
    checksum all;
    for (const recorded_event& each : events) {
        std::vector<exact> constants = each.when.constants;
        std::sort(constants.begin(), constants.end());
        for (const exact& constant : constants) all.add(to_string(constant));
        std::vector<int> reads(each.when.inputs);
        for (const node& one : each.when.nodes)
            if (one.op == operation::input) reads[one.args[0]] = 1;
        all.add(reads, each.direction, each.stop, each.record, each.changes_state());
    }
    return all.text();
}

/// Events are known by the hashes of their recordings.
inline setting events_setting(const std::function<std::vector<recorded_event>(fidelity)>& recorded) {
    const std::vector<recorded_event> written = recorded(fidelity::verbatim());
    checksum all;
    for (const recorded_event& each : written)
        all.add(each.when.hash(), each.reset ? each.reset->hash() : 0, each.direction, each.stop, each.record,
                each.changes_state());
    const std::string count = "events = " + std::to_string(written.size()) + ", ";
    return {count + "as written, " + all.text(),
            [=](const std::string& stored) { return stored == count + old_events_checksum(recorded({})); }};
}

inline std::vector<any_bits> rates_on_tape(const tape& rates, std::vector<any_bits> point,
                                           const std::vector<exact>& shift, const exact& time, int bits) {
    const bits_scope scope(bits);
    for (std::size_t i = 0; i < shift.size(); ++i) point[i] += shift[i].as<any_bits>();
    point.push_back(time.as<any_bits>());
    tape_evaluator<any_bits> evaluator(rates);
    evaluator.run(point);
    return generate_state<std::vector<any_bits>>(shift.size(), [&](auto i) { return evaluator.output(i); });
}

template <class Model>
std::vector<std::string> parameter_lines(const Model& model) {
    const parameter_set<any_bits> parameters = parameters_of(model);
    std::vector<std::string> lines;
    for (std::size_t i = 0; i < parameters.size(); ++i)
        lines.push_back(parameters.name(i) + " = " + to_string(parameters.exact_value(i)));
    return lines;
}

template <class Model, class State>
std::function<setting()> events_identity(const Model& model, std::size_t size,
                                         const std::vector<event<State>>& events) {
    return [&model, &events, size] {
        return events_setting(
            [&model, &events, size](fidelity kept) { return record_events(model, events, size, kept); });
    };
}

/// For a run that only ever records its model. It refers to the model and the events.
template <class Model, class State>
model_identity recorded_identity_of(const Model& model, std::size_t size,
                                    const std::vector<event<State>>& events) {
    const int bits = bits_of<value_t<State>>();
    const auto recorded = [&model, size](fidelity kept) {
        return record_rates<State>(model, size, {}, kept);
    };
    return {.size = size,
            .parameters = parameter_lines(model),
            .recorded = recorded,
            .rates_at =
                [=](const auto& start, const auto& shift, const exact& t) {
                    return rates_on_tape(recorded({.keeps_domains = true}), start, shift, t, bits);
                },
            .bits = bits,
            .has_events = !events.empty() || has_own_events(model),
            .events = events_identity(model, size, events),
            .formerly_recorded = former_recording(model, size)};
}

/// For any run.
template <class State, class Method, bool Ensemble, class Model>
model_identity identity_of(const Model& model, std::size_t size, const std::vector<event<State>>& events) {
    if constexpr (std::same_as<Method, taylor>) {
        return recorded_identity_of(model, size, events);
    } else {
        using T = value_t<State>;
        using Working = working_state_t<Model, State>;
        model_identity made{.size = size, .parameters = parameter_lines(model), .bits = bits_of<T>()};
        if constexpr (records_model<T, Method, Ensemble> || std::same_as<Model, ode_system>)
            made.recorded = [&model, size](fidelity kept) {
                return record_rates<State>(model, size, {}, kept);
            };
        made.formerly_recorded = former_recording(model, size);
        made.rates_at = [&model](const auto& start, const auto& shift, const exact& t) {
            auto x = cast_state<Working>(start);
            for (std::size_t i = 0; i < start.size(); ++i) at(x, i) += shift[i].template as<T>();
            return widen_state(rates(held_model<Working>(model), x, t.as<value_t<Working>>()));
        };
        if constexpr (!fixed_step_method<Method>) made.events = events_identity(model, size, events);
        return made;
    }
}

} // namespace furiko::detail
