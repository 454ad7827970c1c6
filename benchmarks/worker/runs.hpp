#pragma once

#include "common.hpp"
#include "support/chain_lagrangians.hpp"

#include <furiko/methods/rk4.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/run/ensemble.hpp>

namespace bench {

/// Times the whole call, with the recording of the model and all conversions. The state is the first
/// member's.
reply timed(const auto& call) {
    const stopwatch watch;
    const auto result = call();
    reply answer = watch.read();
    if (!result) throw std::runtime_error("the run ended early: " + furiko::to_string(result.outcome));
    const auto describe = [&](const auto& trajectory) {
        answer["state"] = state_text(trajectory.state);
        if constexpr (requires { trajectory.steps; }) answer["steps"] = std::to_string(trajectory.steps);
    };
    if constexpr (requires { result.members; })
        describe(result.members[0]);
    else
        describe(result);
    answer["bits"] = std::to_string(result.execution.bits);
    answer["reason"] = result.execution.reason;
    if constexpr (requires { result.proved&& result.radius; })
        if (result.proved) answer["radius"] = furiko::to_string(*result.radius, 3, furiko::round_to::above);
    return answer;
}

inline int threads_of(const request& asked) { return asked.has("threads") ? asked.integer("threads") : 1; }

/// Repeats the run, since one is too short to time.
template <class Method, class Model, class Start>
reply repeated(const request& asked, const Model& model, const Start& start) {
    const Method method{furiko::parse(asked["tolerance"]), furiko::parse(asked["absolute"])};
    const furiko::exact until = furiko::parse(asked["until"]);
    return timed([&] {
        for (int i = asked.integer("repeats"); i > 1; --i)
            static_cast<void>(integrate(model, method, start, {.until = until}));
        return integrate(model, method, start, {.until = until});
    });
}

template <class State>
furiko::ensemble_line<State> line_of(const request& asked, const furiko::exact_state<State>& start) {
    return furiko::offset_ensemble(
        start, {.count = asked.integer("members"), .offset = furiko::parse(asked["offset"])});
}

/// `starts` holds states between semicolons. Without it the members lie on a line. With `vary`, they differ
/// in that parameter too.
template <class State>
reply run_ensemble(const request& asked, const auto& model, const furiko::exact_state<State>& start,
                   furiko::run_options<State> options) {
    options.every = asked.has("every") ? furiko::parse(asked["every"]) : furiko::parse(asked["until"]);

    const auto run_from = [&](const auto& starts) {
        if constexpr (furiko::has_parameters<std::decay_t<decltype(model)>>)
            if (asked.has("vary")) {
                const furiko::exact usual =
                    model.parameters().exact_value(model.parameters().index_of(asked["vary"]));
                auto& values =
                    options.parameters
                        .emplace_back(furiko::member_parameter<typename State::value_type>{asked["vary"], {}})
                        .values;
                for (std::size_t i = 0; i < starts.size(); ++i)
                    values.emplace_back(usual + usual * i / 100'000);
            }
        if (!asked.has("dt"))
            return timed([&] { return integrate_ensemble(model, furiko::taylor{}, starts, options); });
        return timed([&] {
            return integrate_ensemble(model, furiko::rk4{furiko::parse(asked["dt"])}, starts, options);
        });
    };
    if (!asked.has("starts")) return run_from(line_of(asked, start));

    std::vector<furiko::exact_state<State>> starts;
    for (const std::string& state : split(asked["starts"], ';')) {
        std::vector<furiko::exact> values;
        for (const std::string& text : split(state, ',')) values.push_back(furiko::parse(text));
        starts.emplace_back(std::move(values));
    }
    return run_from(starts);
}

/// RK4 if the request has a step `dt`, else Taylor.
template <class State>
reply run(const request& asked, const auto& model, const furiko::exact_state<State>& start,
          furiko::run_options<State> options = {}) {
    options.until = furiko::parse(asked["until"]);
    options.threads = threads_of(asked);
    if (asked.has("members") || asked.has("starts")) return run_ensemble(asked, model, start, options);
    if (asked.has("dt"))
        return timed(
            [&] { return integrate(model, furiko::rk4{furiko::parse(asked["dt"])}, start, options); });
    furiko::taylor method;
    if (asked.has("tolerance")) method.tolerance = furiko::parse(asked["tolerance"]);
    return timed([&] { return integrate(model, method, start, options); });
}

/// Calls run(model, start) on a model of models.hpp, or on the triple pendulum from one of its Lagrangians.
template <class T>
reply with_model_or_lagrangian(const request& asked, const auto& run) {
    if (!asked.has("lagrangian")) return with_model<T>(asked, run);
    using namespace furiko::literals;
    const furiko::triple_pendulum<T> pendulum;
    return run(chain_lagrangians::both(pendulum).at(static_cast<std::size_t>(asked.integer("lagrangian"))),
               pendulum.at_rest({1.6_exact, 1.6_exact, 1.6_exact}));
}

} // namespace bench
