#pragma once

#include "support/saving.hpp"
#include <furiko/basics/outcome.hpp>
#include <furiko/numbers/parse.hpp>
#include <furiko/run/cluster.hpp>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace googol {

using namespace furiko::literals;

/// What the flags ask for.
struct job {
    int members = 100;
    furiko::exact offset = 1e-100_exact;
    std::vector<furiko::exact> theta{1.6_exact, 1.6_exact, 1.6_exact};
    std::string method = "rk4";
    furiko::exact dt = 0.005_exact;
    furiko::exact t_end = 400;
    int bits = 512;
    int digits = 0;
    std::string backend = "lanes";
    int threads = 0;
    examples::saving saving{};
    std::filesystem::path out{};
    furiko::cluster cluster{};
};

/// What the summary tells.
struct findings {
    furiko::execution execution{};
    std::optional<double> visible_at{};
    furiko::any_bits last_spread{};
    std::optional<double> growth_rate{};
    double energy = 0;
    furiko::any_bits energy_drift{}; ///< of the member that drifted most
    int digits = 0;
    /// With a proof, a bound on the error of every member and sample.
    std::optional<furiko::any_bits> radius{};
};

// The same run, compiled for each scalar. Only the first process gets the findings.
findings in_double(const job& asked);
findings on_lanes(const job& asked);
findings to_digits(const job& asked);
findings in_cpp_bin_float(const job& asked);
findings in_gmp(const job& asked);
findings in_mpfr(const job& asked);

} // namespace googol
