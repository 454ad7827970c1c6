#pragma once

#include "command/watch.hpp"
#include "support/saving.hpp"

namespace command::simulation {

/// What the command line asks for.
struct request {
    explicit request(examples::program& app) : flags(app), watching(app) {}

    model_flags flags;
    watch watching;
    /// Missing if the run chooses its methods, or is a proof.
    std::optional<core::catalogue_method> method;
    core::method_settings settings;
    furiko::exact t_start = 0;
    std::optional<furiko::exact> t_end, every, radius;
    std::vector<furiko::exact> times;
    bool enclose = false;
    std::string vtk, html, plot;
    int threads = 0;
    examples::saving saving;

    bool wants_proof() const { return flags.digits > 0 || enclose; }
    bool wants_picture() const { return !(vtk + html + plot).empty(); }
    /// Of the last column, if the run knows its error.
    std::string error_name() const { return wants_proof() ? "radius" : method ? "" : "error"; }
    furiko::exact span() const { return abs(*t_end - t_start); }
};

/// As many as the figure of --plot has colours.
inline constexpr std::size_t plotted_components = 7;

} // namespace command::simulation
