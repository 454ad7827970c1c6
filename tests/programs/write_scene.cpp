// Writes made-up motion, whose positions the tests know in closed form, as a web page or a VTK series.
#include "support/program.hpp"

#include <furiko/io/html_player.hpp>
#include <furiko/io/vtk.hpp>
#include <map>

namespace {

/// The state is the cart's x and y, then an angle for each rod of length 1.
struct toy {
    bool cart = false;
    double twist = 0; // turns the plane of the swing about the vertical

    furiko::geometry geometry(const std::vector<double>& x) const {
        furiko::geometry shape;
        furiko::geometry::point from{x[0], x[1], 0};
        if (cart) shape.carts.push_back(from);
        for (std::size_t i = 2; i < x.size(); ++i) {
            const double out = std::sin(x[i]);
            const furiko::geometry::point to{from[0] + out * std::cos(twist), from[1] + out * std::sin(twist),
                                             from[2] - std::cos(x[i])};
            shape.rods.push_back({from, to});
            from = to;
        }
        if (cart) shape.bobs.push_back(from);
        return shape;
    }
};

struct scene {
    std::size_t members = 1, rods = 3, samples = 101;
    double end = 10, speed = 0, gap = 0, growth = 0;

    /// Rod r swings as 2 sin((r + 1) t / 2). Member m's cart is m * gap along, and that gap grows and
    /// passes into its angles.
    std::vector<double> state(std::size_t member, double t) const {
        const double apart = static_cast<double>(member) * gap * std::pow(10.0, growth * t);
        std::vector<double> x{speed * t + (apart < 1e-3 ? apart : 0), 0};
        for (std::size_t r = 1; r <= rods; ++r) {
            const auto rate = static_cast<double>(r) / 2;
            x.push_back(2 * std::sin(rate * t) + rate * std::log1p(apart));
        }
        return x;
    }

    void play(auto&& observer) const {
        for (std::size_t n = 0; n < samples; ++n) {
            const double t = n == 0 ? 0 : end * static_cast<double>(n) / static_cast<double>(samples - 1);
            std::vector<std::vector<double>> all;
            for (std::size_t m = 0; m < members; ++m) all.push_back(state(m, t));
            if (members == 1)
                observer(all[0], t);
            else
                observer(all, t);
        }
        observer.finish();
    }
};

} // namespace

int main(int argc, char** argv) {
    examples::program app("write_scene", "Writes made-up motion");
    std::string path;
    bool fails = false;
    toy model;
    scene motion;
    furiko::html_options page;
    furiko::vtk_options colours;
    std::string values;
    app.text("path", "FILE", path, "");
    app.toggle("--fails", fails, "");
    app.toggle("--cart", model.cart, "");
    app.count("--members", motion.members, 0, 1'000'000, "");
    app.count("--rods", motion.rods, 0, 1'000'000, "");
    app.count("--samples", motion.samples, 0, 10'000'000, "");
    app.text("--title", "TEXT", page.title, "");
    app.text("--caption", "TEXT", page.caption, "");
    app.text("--value-name", "TEXT", colours.value_name, "");
    app.text("--values", "LIST", values, "");
    std::map<std::string, std::pair<double*, std::optional<furiko::exact>>> numbers{
        {"--twist", {&model.twist, {}}},
        {"--end", {&motion.end, {}}},
        {"--speed", {&motion.speed, {}}},
        {"--gap", {&motion.gap, {}}},
        {"--growth", {&motion.growth, {}}}};
    for (auto& [flag, number] : numbers) app.number(flag, number.second, "");

    return app.run(argc, argv, [&] {
        for (const auto& [flag, number] : numbers)
            if (number.second) *number.first = number.second->as<double>();
        if (!values.empty())
            for (const furiko::exact& each : furiko::core::evaluate_list(values))
                colours.values.push_back(each.as<double>());
        if (!path.ends_with(".html")) return motion.play(furiko::vtk_writer(model, path, colours));
        furiko::html_player player(model, path, page);
        motion.play(player);
        if (fails) player.set_outcome(furiko::outcome::not_converged);
    });
}
