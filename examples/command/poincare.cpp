// A Poincaré section of a model, as CSV and as a picture.
#include "support/plot.hpp"
#include "support/radius.hpp"
#include "watch.hpp"

#include <iostream>
#include <numbers>

namespace command {
namespace {

/// The first component that is not the section's own, and its rate if the state has positions and rates.
std::pair<std::size_t, std::size_t> axes_for(std::size_t component, std::size_t size) {
    if (size <= 2) return {0, size - 1};
    if (size == 3) return {component == 0 ? 1 : 0, component == 2 ? 1 : 2};
    const std::size_t across = component % (size / 2) == 0 ? 1 : 0;
    return {across, across + size / 2};
}

/// Prints the crossings. The columns that a text asks for are printed, but not the energy of a built-in
/// model, and none beside a radius, which would not cover them.
class rows {
public:
    rows(const core::model& model, bool is_text, bool has_radius)
        : model_(model), has_columns_(is_text && !has_radius) {
        if (has_radius)
            with_radius_.emplace(
                std::cout, model.names(),
                furiko::csv_column<radius_column>{"radius", [this](const auto&) { return radius_; }});
        else
            plain_.emplace(std::cout, has_columns_ ? row_names(model) : model.names());
    }

    void add(const core::event_hit& hit) {
        core::state row = printed_part(model_, hit.state);
        if (has_columns_)
            for (const core::real& each : model_.columns(hit.state, hit.time)) row.push_back(each);
        if (plain_) return (*plain_)(row, hit.time);
        if (hit.radius) {
            furiko::any_bits most = examples::radius_of_text(hit.time, *hit.time_radius);
            for (std::size_t i = 0; i < row.size(); ++i)
                most = fmax(most, examples::radius_of_text(row[i], (*hit.radius)[i]));
            radius_ = examples::radius_text(most);
        }
        (*with_radius_)(row, hit.time);
    }

    void finish() { plain_ ? plain_->finish() : with_radius_->finish(); }

private:
    using radius_column = std::function<std::string(const core::state&)>;

    const core::model& model_;
    bool has_columns_;
    std::optional<furiko::csv_writer<>> plain_;
    std::optional<furiko::csv_writer<radius_column>> with_radius_;
    std::string radius_;
};

std::string what_is_crossed(const core::poincare_options& options, const core::model& model) {
    using furiko::crossing;
    if (options.period) return " points, " + brief(*options.period) + " apart in time";
    return " crossings of " + model.names()[*options.component] + " = " + brief(options.value) + ", " +
           (options.direction == crossing::both ? "up (blue) and down (red)"
            : options.direction == crossing::up ? "up"
                                                : "down");
}

/// An angle is drawn between -pi and pi.
void draw_section(const std::vector<core::event_hit>& crossings, const core::model& model,
                  std::optional<std::size_t> component, const std::string& title,
                  const std::filesystem::path& path) {
    using examples::plot;
    const std::vector<std::string>& names = model.names();
    const auto [across, up] = component ? axes_for(*component, names.size())
                                        : std::pair<std::size_t, std::size_t>(0, names.size() / 2);
    const std::vector<bool> is_angle = model.angles();
    const auto shown = [&](const core::state& x, std::size_t i) {
        return is_angle[i] ? std::remainder(x[i].as<double>(), 2 * std::numbers::pi) : x[i].as<double>();
    };
    plot figure(1000, 850);
    for (const auto& hit : crossings)
        figure.add("points", shown(hit.state, across), shown(hit.state, up),
                   hit.direction == furiko::crossing::up ? 1 : 2);
    figure.save(path,
                "unset key; set title " + plot::quote(title) + " noenhanced; set xlabel " +
                    plot::quote(names[across]) + " noenhanced; set ylabel " + plot::quote(names[up]) +
                    " noenhanced\n" +
                    (crossings.empty()
                         ? "plot [0:1] [0:1] -1"
                         : "plot $points using 1:2:3 with points pointtype 7 linecolor variable pointsize " +
                               std::string(crossings.size() < 300 ? "1" : "0.35")));
    std::cerr << "wrote " << path.string() << '\n';
}

} // namespace

job poincare(examples::program& app) {
    struct request {
        model_flags flags;
        span_flags span;
        watch watching;
        picture_flags picture;
        furiko::exact value = 0;
        std::string component = "0", direction = "both", period{};
        bool enclose = false;
        std::optional<furiko::exact> radius{};
    };
    const std::shared_ptr<request> asked(new request{model_flags(app), span_flags(app, "the text's, or 1000"),
                                                     watch(app), picture_flags(app)});
    app.text("--component", "NAME", asked->component,
             "The component that defines the plane: its name, or its number from 0");
    app.number("--value", asked->value, "Its value on the plane");
    app.choice("--direction", asked->direction, {"up", "down", "both"},
               "Which way it passes as time increases");
    app.text("--period", "X", asked->period,
             "In place of a plane: a stroboscopic section at the multiples of this time, such as 2*pi/w");
    app.count("--digits", asked->flags.digits, 1, 19000,
              "Give times and states this many right decimals; proved where that can be done");
    app.toggle("--enclose", asked->enclose, "Prove the crossings, at --bits");
    app.number("--radius", asked->radius,
               "For --enclose: widen every component of the start by this much, both ways");

    return [asked, &app] {
        using furiko::crossing;
        require(asked->flags.digits == 0 || !asked->enclose, "give --digits or --enclose, but not both");
        require(asked->enclose || !asked->radius, "--radius is for --enclose");
        const core::model model = asked->flags.read();
        const std::size_t component =
            examples::with_flag("--component", [&] { return model.component(asked->component); });
        auto options = asked->span.options<core::poincare_options>(model);
        if (app.has("--period")) {
            app.refuse({"--component", "--value", "--direction"},
                       "is for a plane, and --period takes its place");
            options.period = examples::with_flag("--period", [&] {
                return core::evaluate(asked->period, app.formula_bits(), model.parameters());
            });
        } else {
            options.component = component;
        }
        options.value = asked->value;
        options.digits = asked->flags.digits;
        options.enclose = asked->enclose;
        if (asked->radius) options.radius = {*asked->radius};
        options.direction = asked->direction == "up"     ? crossing::up
                            : asked->direction == "down" ? crossing::down
                                                         : crossing::both;

        rows printed(model, !asked->flags.built_in, options.digits > 0 || options.enclose);
        const auto found = core::poincare_section(
            model, asked->flags.start(model), asked->watching.on(options), [&](const core::event_hit& hit) {
                asked->watching.clear_for_row();
                printed.add(hit);
            });
        asked->watching.clear();
        printed.finish();
        const auto is_in_doubt = [&](const core::event_hit& hit) {
            const furiko::exact after = abs(hit.time.exact_value() - options.from),
                                doubt = hit.time_radius->exact_value();
            return (options.transient > 0 && after - doubt < options.transient) ||
                   after + doubt > abs(*options.until - options.from);
        };
        if (options.enclose && !options.period &&
            std::any_of(found.crossings.begin(), found.crossings.end(), is_in_doubt))
            std::cerr << "note: a crossing may lie within the transient or past the end, so not every start "
                         "need have it\n";
        if (options.digits > 0 && !found.proved)
            std::cerr << "note: " << in_flags(found.execution.reason) << '\n';
        if (found || !found.crossings.empty())
            draw_section(found.crossings, model, options.component,
                         asked->flags.title() + ": " + std::to_string(found.crossings.size()) +
                             what_is_crossed(options, model),
                         asked->picture.path("poincare"));
        require_end(found);
    };
}

} // namespace command
