// Runs a bouncing ball with an event in its options, and has the player observe it.
#include "support/program.hpp"

#include <furiko/io/html_player.hpp>
#include <furiko/methods/dopri5.hpp>
#include <furiko/run/ensemble.hpp>
#include <furiko/run/integrate.hpp>
#include <furiko/system/ode_system.hpp>

namespace {

using state = std::vector<double>;

/// It has no rates, so the page has only the samples to go by. The bob is at (v, 0, height).
struct figure {
    static furiko::geometry geometry(const state& x) { return {.bobs = {{x[1], 0, x[0]}}}; }
};

void drop(const furiko::ode_system& ball, bool is_ensemble, bool sees_steps, auto player) {
    const furiko::event<state> bounce{.when = [](const auto& x, const auto& /*t*/) { return x[0]; },
                                      .direction = furiko::crossing::down,
                                      .change = [](state& x, double /*t*/) { x[1] *= -0.9; },
                                      .record = false};
    furiko::run_options<state> options{.until = 3, .events = {bounce}};
    if (!sees_steps) options.every = 0.012;
    if (is_ensemble)
        integrate_ensemble(ball, furiko::dopri5{}, std::vector<state>{{1, 0}, {2, 0}}, options, player)
            .value();
    else
        integrate(ball, furiko::dopri5{}, state{1, 0}, options, player).value();
}

} // namespace

int main(int argc, char** argv) {
    examples::program app("write_bounces", "Writes the page of a bouncing ball");
    std::string path, name = "height";
    bool has_figure = false, is_ensemble = false, sees_steps = false;
    app.text("path", "FILE", path, "");
    app.text("--name", "TEXT", name, "");
    app.toggle("--figure", has_figure, "");
    app.toggle("--ensemble", is_ensemble, "");
    app.toggle("--steps", sees_steps, "");

    return app.run(argc, argv, [&] {
        const auto falling = [](const auto& x, const auto& /*t*/) { return std::tuple{x[1], -9.81}; };
        const furiko::ode_system ball(falling, std::vector<std::string>{name, "v"});
        if (has_figure)
            drop(ball, is_ensemble, sees_steps, furiko::html_player(figure{}, path));
        else
            drop(ball, is_ensemble, sees_steps, furiko::html_player(ball, path));
    });
}
