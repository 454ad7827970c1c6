#pragma once

#include "model_flags.hpp"
#include "support/plot.hpp"
#include <iostream>
#include <map>

namespace command {

/// A survey as a curve over one axis, or as a map over two.
class survey_picture {
public:
    using axis = furiko::grid_axis<core::real>;

    survey_picture(std::vector<axis> axes, std::vector<std::string> names, furiko::survey_measure measure)
        : axes_(std::move(axes)), names_(std::move(names)), measure_(measure) {}

    /// `place` says where an equilibrium is.
    void add(const core::survey_point& point, const std::string& place) {
        using furiko::attractor_kind;
        cell& made =
            cells_.emplace_back(cell{point.value ? point.value->as<double>() : NAN,
                                     point.outcome == furiko::outcome::finished && !point.is_settled});
        if (point.attractor == attractor_kind::none ||
            (measure_ == furiko::survey_measure::basin && !point.basin))
            return;
        const std::string motion =
            point.loops == 0 ? to_string(point.attractor)
                             : std::to_string(point.loops) + (point.loops == 1 ? " loop" : " loops");
        // The kinds stand in the order of their complexity, and many loops share one.
        const bool is_long = point.loops > 8 && !point.basin;
        made.kind = point.basin                                      ? *point.basin
                    : is_long                                        ? 9
                    : point.attractor == attractor_kind::equilibrium ? 0
                    : point.loops > 0                                ? point.loops
                                                                     : 7 + static_cast<int>(point.attractor);
        kinds_.try_emplace(made.kind, is_long        ? "over 8 loops"
                                      : !point.basin ? motion
                                                     : std::to_string(*point.basin) + ": " +
                                                           (place.empty() ? motion : place));
    }

    void save(const std::string& title, const std::filesystem::path& path) {
        if (cells_.empty()) return;
        const bool is_map = axes_.size() == 2 && axes_[0].count > 1 && axes_[1].count > 1 &&
                            axes_[0].from != axes_[0].to && axes_[1].from != axes_[1].to;
        examples::plot figure(1200, is_map ? 900 : 750);
        figure.save(path, "set title " + examples::plot::quote(title) +
                              " noenhanced; set autoscale noextend\n" +
                              (is_map ? map(figure) : curve(figure)));
        std::cerr << "wrote " << path.string() << '\n';
    }

private:
    struct cell {
        double value = NAN;
        bool is_unsettled = false;
        int kind = -1;
    };

    // Okabe and Ito's, and then lighter ones.
    static constexpr std::array<int, 12> colours{0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00,
                                                 0xf0e442, 0x8c6bb1, 0xa6dba0, 0x8c510a, 0x999999, 0x222222};

    /// Periods are shown as numbers if all periodic runs have the same loops.
    bool shows_kinds() const {
        return measure_ == furiko::survey_measure::basin ||
               (measure_ == furiko::survey_measure::period && kinds_.size() - kinds_.count(0) != 1) ||
               std::none_of(cells_.begin(), cells_.end(),
                            [](const cell& each) { return std::isfinite(each.value); });
    }
    std::string quantity() const {
        return std::array{"largest Lyapunov exponent", "finite-time Lyapunov exponent", "period", "attractor"}
            .at(static_cast<std::size_t>(measure_));
    }
    static std::string label(const char* which, const std::string& text) {
        return std::string("set ") + which + "label " + examples::plot::quote(text) + " noenhanced\n";
    }
    static double value_on(const axis& own, std::size_t i) {
        return own.count == 1 ? own.from.as<double>()
                              : std::lerp(own.from.as<double>(), own.to.as<double>(),
                                          static_cast<double>(i) / static_cast<double>(own.count - 1));
    }
    static int colour_of(int kind) {
        return kind < 0 ? 0xffffff : colours.at(static_cast<std::size_t>(kind) % colours.size());
    }

    std::string curve(examples::plot& figure) const {
        const std::size_t along = axes_.size() == 2 && axes_[1].count > axes_[0].count ? 1 : 0;
        std::string tics;
        std::map<int, int> heights;
        for (const auto& [kind, name] : kinds_) {
            tics += (tics.empty() ? "" : ", ") + examples::plot::quote(name) + ' ' +
                    std::to_string(heights.size());
            heights.emplace(kind, static_cast<int>(heights.size()));
        }
        const bool by_kind = shows_kinds();
        bool has_unsettled = false;
        for (std::size_t k = 0; k < cells_.size(); ++k) {
            const cell& own = cells_[k];
            const double across = value_on(axes_[along], along + 1 == axes_.size() ? k % axes_[along].count
                                                                                   : k / axes_[1].count);
            const double height = !by_kind ? own.value : own.kind < 0 ? std::nan("") : heights[own.kind];
            figure.add("all", across, own.is_unsettled ? NAN : height);
            if (own.is_unsettled) figure.add("unsettled", across, height);
            has_unsettled = has_unsettled || own.is_unsettled;
        }
        return label("x", names_[along]) + label("y", by_kind ? "attractor" : quantity()) +
               "set offsets graph 0.02, graph 0.02, graph 0.06, graph 0.06; set key below\n" +
               (by_kind ? "set ytics noenhanced (" + tics +
                              "); set yrange [-1:" + std::to_string(heights.size()) + "]\n"
                        : "set xzeroaxis linetype 7 linewidth 1\n") +
               (by_kind ? "plot $all using 1:(-2) notitle, $all with points"
                        : "plot $all with linespoints linewidth 1.2") +
               " linetype 1 pointtype 7 pointsize 0.6 notitle" +
               (has_unsettled ? ", $unsettled using 1:(valid(2) ? $2 : -0.7) with points linetype 2 "
                                "pointtype 6 title 'not settled'"
                              : "");
    }

    /// On a line that the flow never leaves, the exponent may be several times that of any ridge.
    std::string scale_without_outliers() const {
        std::vector<double> values;
        for (const cell& each : cells_)
            if (std::isfinite(each.value)) values.push_back(each.value);
        std::sort(values.begin(), values.end());
        const double top = values[values.size() * 97 / 100], room = (top - values[0]) / 3;
        if (!(room > 0 && values.back() > top + room)) return {};
        return "set cbrange [*:" + furiko::to_string(top + room) + "]\n" +
               label("cb", quantity() + " (the top colour also stands for any above)");
    }

    std::string map(examples::plot& figure) {
        const bool by_kind = shows_kinds();
        std::string others;
        double least = 0, largest = 0;
        cells_.resize(axes_[0].count * axes_[1].count); // a survey that was cancelled leaves a gap
        for (std::size_t k = 0; k < cells_.size(); ++k) {
            const cell& own = cells_[k];
            const double x = value_on(axes_[0], k / axes_[1].count),
                         y = value_on(axes_[1], k % axes_[1].count);
            const int colour = colour_of(own.kind);
            by_kind ? figure.add("map", x, y, colour >> 16, colour >> 8 & 255, colour & 255)
                    : figure.add("map", x, y, own.value);
            if (std::isfinite(own.value))
                std::tie(least, largest) =
                    std::pair(std::min(least, own.value), std::max(largest, own.value));
            if (!own.is_unsettled) continue;
            figure.add("unsettled", x, y);
            others = ", $unsettled with points linetype 7 linewidth 1 pointtype 2 pointsize " +
                     std::string(cells_.size() > 4000 ? "0.3" : "0.8") + " title 'not settled'";
        }
        std::string script = label("x", names_[0]) + label("y", names_[1]) + label("cb", quantity()) +
                             "unset grid; set border 15; set key " +
                             (by_kind ? "outside right top spacing 1.3 noenhanced\n" : "below\n");
        // Order is blue and chaos red, and zero lies between them.
        if (measure_ == furiko::survey_measure::lyapunov && least < 0 && largest > 0)
            script += "least = " + furiko::to_string(least) + "; largest = " + furiko::to_string(largest) +
                      R"(; set cbrange [least:largest]
                set palette defined (least '#053061', least/2. '#4393c3', 0 '#f7f7f7', largest/2. '#f4a582', largest '#b2182b')
)";
        if (!by_kind && measure_ == furiko::survey_measure::ftle) script += scale_without_outliers();
        if (!by_kind) return script + "plot $map with image notitle" + others;
        for (auto each = kinds_.begin();
             each != kinds_.end() && std::distance(kinds_.begin(), each) < std::ssize(colours); ++each)
            others += ", keyentry with boxes fillstyle solid fillcolor rgb " +
                      std::to_string(colour_of(each->first)) + " title " +
                      examples::plot::quote(each->second);
        return script + "plot $map with rgbimage notitle" + others;
    }

    std::vector<axis> axes_;
    std::vector<std::string> names_;
    furiko::survey_measure measure_;
    std::vector<cell> cells_;
    std::map<int, std::string> kinds_;
};

} // namespace command
