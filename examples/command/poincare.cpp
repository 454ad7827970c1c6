// A Poincaré section of a model, as CSV and as a picture.
#include "support/plot.hpp"
#include "watch.hpp"

#include <iostream>

namespace command {
namespace {

/// The first component that is not the section's own, and its rate if the state has positions and rates.
std::pair<std::size_t, std::size_t> axes_for(std::size_t component, std::size_t size) {
    if (size <= 2) return {0, size - 1};
    if (size == 3) return {component == 0 ? 1 : 0, component == 2 ? 1 : 2};
    const std::size_t across = component % (size / 2) == 0 ? 1 : 0;
    return {across, across + size / 2};
}

void draw_section(const std::vector<core::event_hit>& crossings, const std::vector<std::string>& names,
                  std::size_t component, const std::string& title, const std::filesystem::path& path) {
    using examples::plot;
    const auto [across, up] = axes_for(component, names.size());
    plot figure(1000, 850);
    for (const auto& hit : crossings)
        figure.add("points", hit.state[across], hit.state[up], hit.direction == furiko::crossing::up ? 1 : 2);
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
        furiko::exact value = 0;
        std::string component = "0", direction = "both";
    };
    const std::shared_ptr<request> asked(new request{model_flags(app), span_flags(app), watch(app)});
    app.text("--component", "NAME", asked->component,
             "The component that defines the plane: its name, or its number from 0");
    app.number("--value", asked->value, "Its value on the plane");
    app.choice("--direction", asked->direction, {"up", "down", "both"},
               "Which way it passes as time increases");

    return [asked, &out = app.out()] {
        using furiko::crossing;
        const core::model model = asked->flags.read();
        const std::size_t component =
            examples::with_flag("--component", [&] { return model.component(asked->component); });
        auto options = asked->span.options<core::poincare_options>(model);
        options.component = component;
        options.value = asked->value;
        options.direction = asked->direction == "up"     ? crossing::up
                            : asked->direction == "down" ? crossing::down
                                                         : crossing::both;

        // The columns that a text asks for are printed, but not the energy of a built-in model.
        const bool has_columns = !asked->flags.built_in;
        furiko::csv_writer csv(std::cout, has_columns ? row_names(model) : model.names());
        const auto print = [&](const core::event_hit& hit) {
            core::state row = printed_part(model, hit.state);
            if (has_columns)
                for (const core::real& each : model.columns(hit.state, hit.time)) row.push_back(each);
            asked->watching.clear_for_row();
            csv(row, hit.time);
        };
        const auto found =
            core::poincare_section(model, asked->flags.start(model), asked->watching.on(options), print);
        asked->watching.clear();
        csv.finish();
        if (found || !found.crossings.empty())
            draw_section(
                found.crossings, model.names(), component,
                asked->flags.title() + ": " + std::to_string(found.crossings.size()) + " crossings of " +
                    model.names()[component] + " = " + brief(asked->value) + ", " +
                    (options.direction == crossing::both ? "up (blue) and down (red)" : asked->direction),
                out / "poincare.png");
        require_end(found);
    };
}

} // namespace command
