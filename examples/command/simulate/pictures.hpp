#pragma once

#include "support/plot.hpp"
#include "words.hpp"

#include <furiko/io/html_player.hpp>
#include <furiko/io/vtk.hpp>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace command::simulation {

/// An observer for --vtk, --html and --plot. A picture needs no more than doubles.
class pictures {
public:
    pictures(const request& asked, const core::model& model, const core::start& start)
        : asked_(asked), names_(model.names()) {
        const std::string name = asked.flags.title();
        if (!asked.vtk.empty()) vtk_.emplace(model, std::filesystem::path(asked.vtk) / (name + ".pvd"));
        if (!asked.html.empty())
            html_.emplace(model, asked.html,
                          furiko::html_options{title(asked), caption(asked, model, start)});
        names_.resize(std::min(names_.size(), plotted_components));
    }

    void operator()(const std::vector<double>& x, double t) {
        if (vtk_) (*vtk_)(x, t);
        if (html_) (*html_)(x, t);
        for (std::size_t i = 0; !asked_.plot.empty() && i < names_.size(); ++i)
            figure_.add("x" + std::to_string(i), t, x[i]);
    }

    void set_lost_at(double time) {
        if (html_) html_->set_lost_at(time);
        const std::string from = "first " + furiko::to_string(time);
        const bool is_forward = *asked_.t_end >= asked_.t_start;
        shading_ = "set object rectangle from " + from + ", graph 0 to graph " + (is_forward ? "1" : "0") +
                   ", graph 1 behind fillcolor '#fbeed0' fillstyle solid noborder\n"
                   "set label 'no digit left' at " +
                   from + ", graph 1 " + (is_forward ? "left" : "right") +
                   " offset 0, 0.6 textcolor '#8a5a00' front\n";
    }

    /// The figure carries the `remark`. The page finds its own words.
    void finish(furiko::outcome outcome, const std::string& remark) {
        if (vtk_) vtk_->finish();
        if (html_) html_->set_outcome(outcome);
        if (html_) html_->finish();
        if (asked_.plot.empty()) return;
        using examples::plot;
        std::string script =
            shading_ + "set title " + plot::quote(title(asked_)) + " noenhanced\nset xlabel " +
            plot::quote(remark.empty() ? "t" : "t (" + remark + ")") + " noenhanced\nset key outside\nplot ";
        for (std::size_t i = 0; i < names_.size(); ++i)
            script +=
                "$x" + std::to_string(i) + " with lines title " + plot::quote(names_[i]) + " noenhanced, ";
        figure_.save(asked_.plot, script);
    }

private:
    const request& asked_;
    std::vector<std::string> names_;
    std::optional<furiko::vtk_writer<core::model>> vtk_;
    std::optional<furiko::html_player<core::model>> html_;
    examples::plot figure_;
    std::string shading_; ///< for gnuplot
};

} // namespace command::simulation
