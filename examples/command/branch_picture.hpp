#pragma once

#include "support/plot.hpp"
#include <algorithm>
#include <iostream>
#include <set>
#include <vector>

namespace command {

using examples::plot;

/// One panel of a bifurcation diagram. Stable parts of a branch are solid, and unstable ones dashed.
class branch_panel {
public:
    struct point {
        int branch;
        /// A key of `lines`, for the part of the branch beside it. It is empty at a bifurcation.
        std::string line;
        /// A key of `marks`, or empty.
        std::string mark;
        double across;
        /// A cycle has two, its least and its largest.
        std::vector<double> heights;
    };

    std::string x_label, y_label;
    std::vector<point> points{};
    bool is_logarithmic = false;

    /// Adds its data to the figure, under names that begin with this prefix, and returns its commands.
    std::string script(plot& figure, const std::string& prefix, bool has_key) const {
        std::set<std::string> used;
        const auto block = [&](const std::string& key) {
            return prefix + std::to_string(place_of(*used.insert(key).first));
        };
        for (std::size_t side = 0; side < 2; ++side) {
            std::string open;
            for (std::size_t k = 0; k < points.size(); ++k) {
                const point& here = points[k];
                if (side >= here.heights.size()) continue;
                if (!here.mark.empty()) figure.add(block(here.mark), here.across, here.heights[side]);
                const std::string line = line_after(k);
                if (line != open && !open.empty()) figure.gap(block(open));
                if (line != open && !line.empty()) figure.add(block(line), here.across, here.heights[side]);
                if (!line.empty()) figure.add(block(line), points[k + 1].across, points[k + 1].heights[side]);
                open = line;
            }
        }
        std::string curves;
        for (const auto& [key, style] : styles)
            if (used.contains(key))
                curves +=
                    (curves.empty() ? " $" : ", $") + block(key) + " with " + style + " title '" + key + "'";
        return "set xlabel " + plot::quote(x_label) + " noenhanced; set ylabel " + plot::quote(y_label) +
               " noenhanced\n" + (is_logarithmic ? "set logscale y\n" : "unset logscale\n") +
               (has_key ? "set key at screen 0.5, 0.02 center bottom horizontal maxcols 4 samplen 3 width 2\n"
                        : "unset key\n") +
               (curves.empty() ? "plot [0:1] [0:1] -1 notitle\n" : "plot" + curves + '\n');
    }

private:
    static constexpr std::array<std::pair<const char*, const char*>, 15> styles{{
        {"stable equilibrium", "lines linecolor '#222222' linewidth 3"},
        {"unstable equilibrium", "lines linecolor '#222222' linewidth 2 dashtype (8, 7)"},
        {"stable orbit", "lines linecolor '#0072b2' linewidth 3"},
        {"unstable orbit", "lines linecolor '#0072b2' linewidth 2 dashtype (8, 7)"},
        {"folds", "lines linecolor '#009e73' linewidth 3"},
        {"supercritical Hopf points", "lines linecolor '#d55e00' linewidth 3"},
        {"subcritical Hopf points", "lines linecolor '#d55e00' linewidth 2 dashtype (8, 7)"},
        {"Hopf points", "lines linecolor '#d55e00' linewidth 2"},
        {"fold", "points linecolor '#009e73' pointtype 7 pointsize 1.8"},
        {"supercritical Hopf", "points linecolor '#d55e00' pointtype 5 pointsize 1.8"},
        {"subcritical Hopf", "points linecolor '#d55e00' pointtype 4 pointsize 1.8 linewidth 2.5"},
        {"Hopf", "points linecolor '#d55e00' pointtype 3 pointsize 1.8 linewidth 2"},
        {"branch point", "points linecolor '#cc79a7' pointtype 13 pointsize 2.4"},
        {"period doubling", "points linecolor '#e69f00' pointtype 8 pointsize 2.2 linewidth 2.5"},
        {"torus", "points linecolor '#333333' pointtype 12 pointsize 2.2 linewidth 2.5"},
    }};
    static std::ptrdiff_t place_of(const std::string& key) {
        return std::find_if(styles.begin(), styles.end(),
                            [&](const auto& each) { return key == each.first; }) -
               styles.begin();
    }

    /// Of the part from this point to the next.
    std::string line_after(std::size_t k) const {
        if (k + 1 == points.size() || points[k + 1].branch != points[k].branch) return {};
        if (!points[k + 1].line.empty()) return points[k + 1].line;
        while (k > 0 && points[k].line.empty() && points[k - 1].branch == points[k].branch) --k;
        return points[k].line;
    }
};

/// The panels stand side by side. The key is that of the first.
inline void draw_panels(const std::vector<branch_panel>& panels, const std::string& title,
                        const std::filesystem::path& path) {
    plot figure(panels.size() == 1 ? 1100 : 1600, 800);
    std::string script =
        "set multiplot title " + plot::quote(title) +
        " noenhanced font ',17'\n"
        "set offsets graph 0.02, graph 0.02, graph 0.04, graph 0.04; set autoscale noextend\n"
        "set tmargin at screen 0.92; set bmargin at screen 0.22\n";
    for (std::size_t k = 0; k < panels.size(); ++k) {
        const bool is_first = k == 0;
        script += panels.size() == 1 ? ""
                  : is_first         ? "set lmargin at screen 0.07; set rmargin at screen 0.6\n"
                                     : "set lmargin at screen 0.68; set rmargin at screen 0.98\n";
        script += panels[k].script(figure, is_first ? "a" : "b", is_first);
    }
    figure.save(path, script + "unset multiplot");
    std::cerr << "wrote " << path.string() << '\n';
}

} // namespace command
