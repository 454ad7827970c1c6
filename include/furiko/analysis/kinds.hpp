#pragma once

#include <array>
#include <string>

namespace furiko {

/// What happens to the multipliers at a point of a branch.
enum class orbit_kind {
    orbit,           ///< nothing
    fold,            ///< one passes through 1, and the parameter turns back
    period_doubling, ///< one passes through -1
    torus,           ///< a complex pair crosses the unit circle
    branch,          ///< one passes through 1, and another branch crosses
};

inline std::string to_string(orbit_kind kind) {
    return std::array{"orbit", "fold", "period_doubling", "torus", "branch"}.at(
        static_cast<std::size_t>(kind));
}

/// What happens to the eigenvalues at a point of a branch.
enum class equilibrium_kind {
    equilibrium, ///< nothing
    fold,        ///< one passes through 0, and the parameter turns back
    hopf,        ///< a complex pair crosses the imaginary axis
    branch,      ///< one passes through 0, and another branch crosses
};

inline std::string to_string(equilibrium_kind kind) {
    return std::array{"equilibrium", "fold", "hopf", "branch"}.at(static_cast<std::size_t>(kind));
}

/// What a run has settled to.
enum class attractor_kind { none, equilibrium, periodic, quasiperiodic, chaotic };

inline std::string to_string(attractor_kind kind) {
    return std::array{"none", "equilibrium", "periodic", "quasiperiodic", "chaotic"}.at(
        static_cast<std::size_t>(kind));
}

} // namespace furiko
