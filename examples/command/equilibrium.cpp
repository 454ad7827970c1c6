// Finds a model's equilibria, proves them, follows them through their bifurcations, and draws the diagram.
#include "branch_rows.hpp"
#include "watch.hpp"

namespace command {
namespace {

using furiko::equilibrium_kind;

/// Empty for a point that is no Hopf point.
std::string criticality(const core::equilibrium_point& point) {
    if (!point.lyapunov_coefficient) return "";
    const core::real zero(0.0);
    return *point.lyapunov_coefficient < zero   ? "supercritical"
           : *point.lyapunov_coefficient > zero ? "subcritical"
                                                : "degenerate";
}

class equilibrium_job {
public:
    explicit equilibrium_job(examples::program& app) : app_(app), flags_(app), watching_(app), picture_(app) {
        app.toggle("--prove", options_.prove,
                   "Prove that each equilibrium exists within a radius, and its stability");
        app.text("--follow", "NAME=END", follow_,
                 "Follow the equilibrium while this parameter goes to its end");
        app.toggle("--cycles", branch_.cycles,
                   "For --follow: also follow the orbits that are born at each Hopf point");
        app.text("--curve", "NAME=END", curve_,
                 "For --follow: also follow each fold and Hopf point in this second parameter");
        app.count("--switches", branch_.switches, 0, 1000,
                  "For --follow: follow the crossing branch at this many branch points");
        app.count("--max-points", branch_.max_points, 2, 1'000'000,
                  "For --follow: the most points of each branch");
        app.text("--component", "NAME", component_, "For --follow: the one to draw, by name or from 0");
    }

    void run() {
        if (!app_.has("--follow"))
            app_.refuse({"--cycles", "--curve", "--switches", "--max-points", "--component"},
                        "is for --follow");
        const core::model& model = model_.emplace(flags_.read());
        const core::start start = flags_.start(model);
        options_ = watching_.on(options_);
        if (app_.has("--follow"))
            follow(start);
        else
            list(start);
        if (!unproved_.empty()) throw std::runtime_error(unproved_);
    }

private:
    void list(const core::start& start) {
        core::equilibrium_search_result found{};
        if (app_.has("--state")) {
            const core::equilibrium_result one = core::find_equilibrium(*model_, start, options_);
            found = {one ? std::vector{one} : found.equilibria, one.outcome, one.reason};
        } else {
            found = core::search_equilibria(*model_, start, options_);
        }
        watching_.clear();
        for (const core::equilibrium_result& each : found.equilibria)
            print({each, equilibrium_kind::equilibrium, {}});
        if (!found.equilibria.empty()) draw_eigenvalues(found.equilibria);
        if (!found)
            throw std::runtime_error(found.equilibria.empty() ? "no equilibrium was found: " + found.reason
                                                              : found.reason);
    }

    void follow(const core::start& start) {
        std::tie(branch_.parameter, branch_.until) = flags_.parameter_end("--follow", follow_, *model_);
        if (app_.has("--curve"))
            std::tie(branch_.curve, branch_.curve_until) = flags_.parameter_end("--curve", curve_, *model_);
        const std::size_t component =
            examples::with_flag("--component", [&] { return model_->component(component_); });
        const auto from = [&](const core::start& guess) {
            return core::follow_equilibrium(
                *model_, guess, options_, branch_, [&](const auto& point) { print(point); },
                [&](const auto& cycle) { print_cycle(cycle); });
        };
        core::equilibrium_branch_result found = from(start);
        if (!found.points[0] && found.outcome != furiko::outcome::cancelled && !app_.has("--state"))
            if (const auto all = core::search_equilibria(*model_, start, {.cancelled = options_.cancelled}))
                found = from(core::start::from_state(all.equilibria[0].state, flags_.bits));
        watching_.clear();
        if (!found.points[0]) throw std::runtime_error("no equilibrium was found: " + found.reason);
        draw_diagram(found, component);
        if (!found.curves.empty()) draw_curves(found.curves);
        if (!branch_.curve.empty() && found.curves.empty() && found)
            std::cerr << "note: there is no fold or Hopf point to follow in " << branch_.curve << '\n';
        conclude(found);
    }

    /// The columns that all kinds of rows share.
    row begin_row(const std::string& kind, const core::real& parameter, const core::state& state,
                  int unstable) {
        watching_.clear_for_row();
        if (!std::exchange(has_header_, true)) {
            row header;
            header << "kind"
                   << "parameter" << model_->names() << "unstable"
                   << "radius" << eigenvalue_names(model_->names().size()) << "eigenvalue_radius"
                   << "stability"
                   << "criticality"
                   << "branch";
            if (!branch_.curve.empty()) header << branch_.curve;
            if (branch_.cycles) header << "period" << range_names(*model_);
            header.print();
        }
        row cells;
        return cells << kind << (branch_.until ? to_string(parameter) : "") << printed_part(*model_, state)
                     << std::to_string(unstable);
    }

    void print(const core::equilibrium_point& point) {
        core::state covered = printed_part(*model_, point.state), parts;
        if (point.kind != equilibrium_kind::equilibrium) covered.push_back(point.parameter);
        for (const auto& [real, imag] : point.eigenvalues) parts.insert(parts.end(), {real, imag});
        row cells = begin_row(to_string(point.kind), point.parameter, point.state, point.unstable);
        cells << radius_cell(covered, point.radius) << parts << radius_cell(parts, point.eigenvalue_radius)
              << stability_cell(point.is_stable) << criticality(point)
              << (branch_.until ? std::to_string(point.branch) : "");
        if (!branch_.curve.empty()) cells << point.curve_parameter.value_or(second_parameter());
        if (branch_.cycles) cells << std::vector<std::string>(1 + 2 * model_->names().size());
        cells.print();

        const std::string where =
            branch_.until ? "at " + branch_.parameter + " = " + to_string(point.parameter, 10) + ' ' : "";
        if (options_.prove && !point.radius && point.kind == equilibrium_kind::equilibrium) {
            if (unproved_.empty()) unproved_ = where + point.reason;
        } else if (!point.reason.empty()) {
            std::cerr << "note: " << where << point.reason << '\n';
        }
    }

    /// Its multipliers take the place of the eigenvalues.
    void print_cycle(const core::branch_point& cycle) {
        static const std::array kinds{"cycle", "cycle_fold", "period_doubling", "torus", "cycle_branch"};
        row cells = begin_row(kinds.at(static_cast<std::size_t>(cycle.kind)), cycle.parameter, cycle.state,
                              cycle.unstable);
        cells << "" << cycle.multipliers << ""
              << ""
              << "" << std::to_string(cycle.branch);
        if (!branch_.curve.empty()) cells << second_parameter();
        (cells << cycle.period << range_of(*model_, cycle)).print();
    }

    core::real second_parameter() const {
        const auto& all = model_->parameters();
        return {all.exact_value(all.index_of(branch_.curve)), flags_.bits};
    }

    static std::string hopf_mark(const core::equilibrium_point& point) {
        return criticality(point).ends_with("critical") ? criticality(point) + " Hopf" : "Hopf";
    }

    void draw_diagram(const core::equilibrium_branch_result& found, std::size_t component) const {
        std::vector<branch_panel> panels{{branch_.parameter, model_->names()[component]}};
        for (const core::equilibrium_point& each : found.points) {
            const std::string mark = each.kind == equilibrium_kind::hopf     ? hopf_mark(each)
                                     : each.kind == equilibrium_kind::fold   ? "fold"
                                     : each.kind == equilibrium_kind::branch ? "branch point"
                                                                             : "";
            panels[0].points.push_back({each.branch,
                                        !mark.empty()       ? ""
                                        : each.unstable > 0 ? "unstable equilibrium"
                                                            : "stable equilibrium",
                                        mark,
                                        each.parameter.as<double>(),
                                        {each.state[component].as<double>()}});
        }
        for (const core::branch_point& each : found.cycles)
            panels[0].points.push_back(drawn(each, component));
        if (const auto periods = period_panel(found.cycles, branch_.parameter)) panels.push_back(*periods);
        draw_panels(panels, "Bifurcation diagram of " + flags_.title(), picture_.path("equilibrium"));
    }

    void draw_curves(const std::vector<core::equilibrium_point>& curves) const {
        branch_panel panel{branch_.parameter, branch_.curve};
        for (const core::equilibrium_point& each : curves) {
            const bool is_fold = each.kind == equilibrium_kind::fold,
                       is_first = *each.curve_parameter == *curves[0].curve_parameter;
            const bool is_end = !is_fold && !is_first && !each.lyapunov_coefficient;
            panel.points.push_back({each.branch,
                                    is_fold  ? "folds"
                                    : is_end ? ""
                                             : hopf_mark(each) + " points",
                                    !is_first ? ""
                                    : is_fold ? "fold"
                                              : hopf_mark(each),
                                    each.parameter.as<double>(),
                                    {each.curve_parameter->as<double>()}});
        }
        draw_panels({panel}, "Folds and Hopf points of " + flags_.title(), picture_.path("curves"));
    }

    void draw_eigenvalues(const std::vector<core::equilibrium_result>& all) const {
        plot figure(1300, 750);
        const std::size_t count = std::min<std::size_t>(all.size(), 14);
        std::string curves;
        for (std::size_t k = 0; k < count; ++k) {
            const std::string block = "e" + std::to_string(k);
            std::string place;
            for (std::size_t i = 0; i < std::min<std::size_t>(model_->names().size(), 3); ++i)
                place += (i == 0 ? "" : ", ") + model_->names()[i] + " = " + to_string(all[k].state[i], 4);
            for (const auto& [real, imag] : all[k].eigenvalues) figure.add(block, real, imag);
            // Mirror images have the same eigenvalues, so the marks are hollow and differ in size.
            curves += (k == 0 ? " $" : ", $") + block + " with points linetype " + std::to_string(k + 1) +
                      " pointtype " + std::to_string(4 + 2 * (k % 5)) + " pointsize " +
                      std::to_string(2 + k % 3) + " title " + plot::quote(place) + " noenhanced";
        }
        const std::filesystem::path path = picture_.path("equilibrium");
        figure.save(path, "set title " + plot::quote("Eigenvalues at the equilibria of " + flags_.title()) +
                              R"( noenhanced
            set xlabel 'real part'; set ylabel 'imaginary part'; set key outside right top spacing 2; set yzeroaxis linetype 7 linewidth 1
            set offsets graph 0.1, graph 0.1, graph 0.1, graph 0.1; set xrange [*<0:0<*]
            plot)" + curves);
        std::cerr << "wrote " << path.string() << '\n';
    }

    examples::program& app_;
    model_flags flags_;
    watch watching_;
    picture_flags picture_;
    std::string follow_, curve_, component_ = "0";
    core::equilibrium_options options_;
    core::equilibrium_branch_options branch_;

    std::optional<core::model> model_;
    bool has_header_ = false;
    std::string unproved_; ///< why the first that lacks its proof does
};

} // namespace

job equilibrium(examples::program& app) {
    return [asked = std::make_shared<equilibrium_job>(app)] { asked->run(); };
}

} // namespace command
