// Four experiments with a pendulum on a free cart, in double and at 512 bits from the same code.

#include "support/plot.hpp"
#include "support/program.hpp"

#include <furiko/bin_bits.hpp>
#include <furiko/io/html_player.hpp>
#include <furiko/methods/projected.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/models/free_pendulum.hpp>
#include <furiko/run/integrate.hpp>

#include <iostream>
#include <numbers>

using namespace furiko::literals;

/// Each starts hanging straight down. Speeds are in units of sqrt(g L).
struct experiment {
    std::string name, title;
    int f0, cart_speed, bob_speed, duration;
};

template <class T>
void perform(const experiment& setup, const furiko::exact& dt, const std::filesystem::path& out,
             examples::plot& figure) {
    using std::sqrt;
    const furiko::free_pendulum<T> pendulum({.M = 10, .m = 1, .L = 1, .g = 10, .f0 = setup.f0});
    const T unit = sqrt(T(10));
    const auto start =
        pendulum.from_planar({0, 0, setup.cart_speed * unit, (setup.bob_speed - setup.cart_speed) * unit});

    const std::string run = setup.name + '_' + std::to_string(furiko::bits_of<T>());
    double angle = 0, largest_swing = 0;
    const auto observer = [&](const auto& x, const T& t) {
        const furiko::geometry shape = pendulum.geometry(x);
        const auto &cart = shape.carts[0], &bob = shape.bobs[0];
        angle +=
            std::remainder(std::atan2(bob[0] - cart[0], -bob[2]) - angle, 2 * std::numbers::pi); // unwrapped
        largest_swing = std::max(largest_swing, std::abs(angle));
        figure.add(run, t, cart[0], bob[0], bob[2]);
    };
    const std::string caption =
        "A pendulum on a free cart, with M = 10, m = 1, L = 1, g = 10 and f0 = " + std::to_string(setup.f0) +
        ". RK4 with a step of " + to_string(dt) + ", projected after each step, at " +
        std::to_string(furiko::bits_of<T>()) + " bits.";
    furiko::html_player player(pendulum, out / (run + ".html"), {.title = setup.title, .caption = caption});
    examples::progress_bar bar(run);
    const auto result = furiko::integrate(
        pendulum, furiko::projected{furiko::rk4{dt}}, start,
        {.until = setup.duration, .every = 0.01_exact, .progress = std::ref(bar)}, observer, player);
    if (result.outcome != furiko::outcome::finished)
        throw std::runtime_error(run + ": " + to_string(result.outcome));

    bar.clear();
    std::cout << setup.name << ',' << furiko::bits_of<T>() << ',' << setup.duration << ','
              << furiko::to_string(largest_swing * 180 / std::numbers::pi, 5);
    for (const std::size_t i : {0U, 3U, 5U}) std::cout << ',' << furiko::to_string(result.state[i]);
    std::cout << std::endl;
}

int main(int argc, char** argv) {
    examples::program app("free_pendulum",
                          "Four experiments with a pendulum on a free cart, in double and at 512 bits");
    furiko::exact dt = 0.001_exact;
    app.number("--dt", dt, "The step of RK4");
    const auto& out = app.out();

    return app.run(argc, argv, [&] {
        examples::require(dt > 0, "--dt must be positive");
        const std::array<experiment, 4> experiments{{
            {"cart_kick", "A kick that would reach the top if the cart were fixed", 0, 0, 2, 5},
            {"cart_strong_drive", "A strong drive: the bob goes over the top", 100, 0, 0, 5},
            {"cart_weak_drive", "A weak drive at resonance", 10, 0, 0, 50},
            {"cart_centred", "A strong drive, with the cart started backward", 100, -1, 0, 5},
        }};
        examples::plot figure(1400, 1200);
        std::string script = "set multiplot layout 4,1\nset xlabel 'x' offset 0,0.6; set ylabel 'z'\n"
                             "set yrange [-1.2:1.2]; set ytics 1; set key outside\n";
        std::cout << "experiment,bits,t,largest_swing_degrees,cart_x,bob_x,bob_z\n";
        for (const experiment& each : experiments) {
            perform<double>(each, dt, out, figure);
            perform<furiko::bin_bits<512>>(each, dt, out, figure);
            script += "set title '" + each.title + "'\nrun = '$" + each.name + R"('
                plot run.'_512' every 10 using 2:(0):($3-$2):4 with vectors nohead linecolor '#cccccc' linewidth 1 title 'rod', \
                     run.'_512' using 2:(0) with lines linetype 7 linewidth 3 title 'cart', \
                     run.'_512' using 3:4 with lines linetype 1 title 'bob, 512 bits', \
                     run.'_53' every 10 using 3:4 with points linetype 2 pointtype 7 pointsize 0.6 title 'bob, double'
                )";
        }
        figure.save(out / "free_pendulum.png", script + "unset multiplot");
        std::cerr << "wrote " << (out / "free_pendulum.png").string()
                  << ", and beside it a page that plays each run\n";
    });
}
