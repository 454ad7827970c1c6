#pragma once

#include "support/models.hpp"

#include <optional>
#include <string>

namespace simulate {

struct method_flags {
    std::string kind;
    int order = 2;
    int stages = 0; ///< the usual number
    furiko::exact beta = furiko::exact(1) / 4;
    furiko::exact gamma = furiko::exact(1) / 2;
    bool project = false;
    std::optional<furiko::exact> tolerance, absolute, max_step;

    bool is_chosen_by_run() const { return kind == "solve"; }
    bool is_dopri5_or_radau() const { return kind == "dopri5" || kind == "radau"; }
    bool is_adaptive() const { return kind == "taylor" || is_dopri5_or_radau(); }
};

/// What the command line asks for.
struct job {
    explicit job(examples::program& app) : model(app) {}

    examples::model_flags model;
    method_flags method;
    furiko::exact t_start = 0;
    std::optional<furiko::exact> t_end, dt, every, radius;
    std::vector<furiko::exact> times;
    std::uint64_t max_steps = 0; ///< 0 is no limit
    int decimals = 0;
    bool enclose = false;
    std::string backend = "lanes";
    std::string vtk, html, plot;
    std::string equations; ///< as they were typed, for the caption

    bool wants_proof() const { return decimals > 0 || enclose; }
    /// Of the last column, if the run knows its error.
    std::string error_name() const {
        return wants_proof() ? "radius" : method.is_chosen_by_run() ? "error" : "";
    }

    bool wants_picture() const { return !(vtk + html + plot).empty(); }
    furiko::exact step() const {
        return dt.value_or(furiko::exact(1) / (model.name == "springs" ? 10'000 : 1000));
    }

    /// Boost counts decimal digits.
    unsigned digits() const { return static_cast<unsigned>(model.bits) * 30'103 / 100'000 + 1; }
};

// The scalars are spread over several files, which compile side by side.
void in_double(const job& asked);
void on_lanes(const job& asked);
void in_cpp_bin_float(const job& asked);
void in_gmp(const job& asked);
void in_mpfr(const job& asked);
void solved(const job& asked);
void enclosed(const job& asked);
void to_digits(const job& asked);

} // namespace simulate
