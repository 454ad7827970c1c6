#pragma once

#include <furiko/numbers/exact.hpp>
#include <optional>

namespace furiko {

/// What the text of a model suggests for a run. The library leaves it to the caller to follow that.
struct ode_defaults {
    exact from = 0;
    /// The length of the run.
    std::optional<exact> total{};
    /// Negative for a run backward.
    std::optional<exact> dt{};
    /// The text names a solver that chooses its own steps, so `dt` is only the time between its samples.
    bool is_adaptive = false;
    /// It names a solver for stiff systems.
    bool is_stiff = false;
    /// The error that is good enough for it.
    std::optional<exact> tolerance{};
    /// `global 0 t` has had a part in the start, which therefore holds only as a whole and at t = 0.
    bool has_start_event = false;
};

} // namespace furiko
