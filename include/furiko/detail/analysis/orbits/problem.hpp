#pragma once

#include <furiko/analysis/periodic_orbit.hpp>
#include <furiko/detail/analysis/eigenvalues.hpp>

#include <furiko/detail/loop/variational.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/run/integrate.hpp>
#include <optional>
#include <string>
#include <vector>

// What the tools for periodic orbits are asked and what they answer.
namespace furiko::detail {

/// The bits with which an orbit is computed, beyond those of the scalar.
inline constexpr int orbit_guard_bits = 64;

struct orbit_problem {
    /// Its one parameter, if it has one, is that in which orbits are followed.
    ode_system system;
    /// The same with nothing simplified, if a proof is wanted.
    std::optional<recorded_system> written;
    exact from;
    int scalar_bits;
    controls caller;
    std::optional<std::uint64_t> max_steps;
    std::vector<bool> held{};
    bool holds_period = false;
    int max_iterations = 60;

    std::size_t size() const { return system.size(); }
    int bits() const { return scalar_bits + orbit_guard_bits; }
};

/// What is held keeps these exact values at every precision.
struct orbit_guess {
    std::vector<exact> start;
    exact period;
    std::vector<int> turns;
    exact parameter = 0;
};

struct orbit_answer {
    std::vector<any_bits> start;
    any_bits period, parameter;
    std::vector<int> turns;
    outcome ending;
    int iterations = 0;
    std::optional<any_bits> residual{};
    std::vector<std::vector<any_bits>> monodromy{}; ///< by rows
    std::vector<wide_eigenvalue> multipliers{};
    std::vector<event_record> events{};
    std::size_t unstable = 0;
    wide_vector least{}, largest{};
    bool is_far = false;
    std::optional<any_bits> radius{}, multiplier_radius{};
    std::optional<bool> is_stable{};
    bool has_least_period = false;
    /// With a proof, the radius of each component of the start, and last that of the period.
    std::vector<exact> box{};
    std::string reason{};

    void remark(const std::string& text) { reason += (reason.empty() ? "" : "; ") + text; }
};

struct found_orbits {
    std::vector<orbit_answer> orbits;
    outcome ending;
    std::string reason{};
    bool are_distinct = false;
};

} // namespace furiko::detail
