#pragma once

#include <furiko/furiko.hpp>

// The runs whose checkpoints version 1.1 wrote into checkpoint_samples/NAME_v2, when each was cancelled at
// its first pause.
namespace checkpoint_samples {

using namespace furiko;
using namespace furiko::literals;
using state = std::array<double, 2>;

/// Where a run has ended, if it has finished.
using run = std::function<std::optional<double>(const std::optional<checkpoint>&, bool cancels)>;

template <class Options = run_options<state>>
Options until_20(const std::optional<checkpoint>& store, bool cancels) {
    Options options{.until = 20};
    options.cancelled = [cancels] { return cancels; };
    options.checkpoint = store;
    return options;
}

std::optional<double> ending_of(const auto& result) {
    return result ? std::optional(result.state[0]) : std::nullopt;
}

run integrating(const auto& model, const auto& method) {
    return [=](const std::optional<checkpoint>& store, bool cancels) {
        return ending_of(integrate(model, method, state{1, 0.1}, until_20(store, cancels)));
    };
}

inline std::vector<std::pair<std::string, run>> runs() {
    const auto driven = [](const auto& x, const auto& t) {
        using std::cos, std::sin;
        return std::array{x[1], -9.81 * sin(x[0]) - 0.3 * x[1] + 0.1 * cos(t)};
    };
    // These two have rounded constants, and a logarithm that their rates lack.
    const auto lagrangian = from_lagrangian<double, 1>([](const auto& q, const auto& v, const auto& /*t*/) {
        return 0.5 * 1.3 * v[0] * v[0] - 1.3 * (0.7 * q[0] * q[0] / 3 - 0.9 * log(q[0]));
    });
    const auto hamiltonian = from_hamiltonian<double, 1>([](const auto& q, const auto& p, const auto& /*t*/) {
        return p[0] * p[0] / (2 * 1.3) + 0.7 * q[0] * q[0] - 0.9 * log(q[0]);
    });
    const auto spring = [](const auto& x, const auto& /*t*/) { return std::array{x[1], -exact(0.3) * x[0]}; };
    return {{"dopri5", integrating(driven, dopri5{})},
            {"radau", integrating(driven, radau{})},
            {"lagrangian", integrating(lagrangian, taylor{})},
            {"hamiltonian", integrating(hamiltonian, taylor{})},
            {"derived_system", integrating(ode_system(lagrangian, {"q", "v"}), taylor{})},
            {"enclosure", [=](const std::optional<checkpoint>& store, bool cancels) {
                 const exact_state<state> start{1, 0.1_exact};
                 return ending_of(enclose(spring, start, until_20<enclose_options<state>>(store, cancels)));
             }}};
}

} // namespace checkpoint_samples
