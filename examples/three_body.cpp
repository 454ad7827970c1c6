// The Pythagorean three-body problem, from its Lagrangian, through its close encounters to the escape.

#include "support/plot.hpp"
#include "support/program.hpp"

#include <furiko/mechanics/lagrangian.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/run/integrate.hpp>
#include <iostream>

using real = furiko::any_bits;
using state = std::array<real, 12>; // x and y of the masses 3, 4 and 5, then their velocities

constexpr std::array mass{3, 4, 5};

/// The squared length of the side that leads from body i to the next.
auto side_squared(const auto& q, std::size_t i) {
    const std::size_t j = (i + 1) % 3;
    return pow(q[2 * i] - q[2 * j], 2) + pow(q[2 * i + 1] - q[2 * j + 1], 2);
}

/// A side is shortest where it stops shrinking.
furiko::event<state> nearest_approach(std::size_t i) {
    const auto growth = [a = 2 * i, b = 2 * ((i + 1) % 3)](const auto& x, const auto& /*t*/) {
        return (x[a] - x[b]) * (x[6 + a] - x[6 + b]) + (x[a + 1] - x[b + 1]) * (x[7 + a] - x[7 + b]);
    };
    return {.when = growth, .direction = furiko::crossing::up};
}

int main(int argc, char** argv) {
    examples::program app("three_body", "Masses of 3, 4 and 5 fall from the corners of a 3-4-5 triangle");
    furiko::exact t_end = 70;
    int bits = 128;
    app.number("--t-end", t_end, "The length of the run");
    app.count("--bits", bits, 53, 4096, "The precision");
    const auto& out = app.out();

    return app.run(argc, argv, [&] {
        if (t_end <= 0) throw std::invalid_argument("--t-end must be positive");
        const furiko::precision_scope precision(bits);
        const auto bodies = furiko::from_lagrangian<real, 6>([](const auto& q, const auto& v, const auto& t) {
            auto total = 0 * t;
            for (std::size_t i = 0; i < 3; ++i) {
                total += mass[i] * (pow(v[2 * i], 2) + pow(v[2 * i + 1], 2)) / 2;
                total += mass[i] * mass[(i + 1) % 3] / sqrt(side_squared(q, i));
            }
            return total;
        });
        const state start{1, 3, -2, -1, 1, -1};

        examples::plot figure(1500, 800);
        examples::progress_bar bar;
        const auto result =
            furiko::integrate(bodies, furiko::taylor{}, start,
                              {.until = t_end,
                               .every = t_end / 14000,
                               .events = {nearest_approach(0), nearest_approach(1), nearest_approach(2)},
                               .progress = std::ref(bar)},
                              [&](const state& x, const real& t) {
                                  figure.add("paths", t, x[0], x[1], x[2], x[3], x[4], x[5]);
                              });
        if (!result) throw std::runtime_error(to_string(result.outcome));
        bar.clear();

        std::cout << "body,x,y,vx,vy\n";
        for (std::size_t i = 0; i < 3; ++i) {
            std::cout << mass[i];
            for (const std::size_t k : {0U, 1U, 6U, 7U})
                std::cout << ',' << furiko::to_string(result.state[2 * i + k]);
            std::cout << '\n';
        }
        figure.add("encounters", 0, NAN); // a short run may have none
        for (const auto& hit : result.events)
            figure.add("encounters", hit.time, sqrt(side_squared(hit.state, hit.index)));
        std::cerr << "energy error: "
                  << furiko::to_string(bodies.energy(result.state) - bodies.energy(start), 3) << " after "
                  << result.steps << " steps\n";

        figure.save(out / "three_body.png", R"(
            set multiplot layout 1,2 title 'The Pythagorean three-body problem' font ',17'
            hypot(x, y) = sqrt(x*x + y*y)
            set xlabel 'x'; set ylabel 'y'; set key above; set size ratio -1
            plot [-5:5] [-5:6] for [i=1:3] $paths using 2*i:2*i+1 with lines linetype i title sprintf('mass %d', i+2)
            set xlabel 't'; set ylabel 'distance'; set size noratio; set logscale y; set format y '10^{%T}'
            plot [0:*] [1e-4:100] $paths using 1:(hypot($2-$4, $3-$5)) with lines linetype 4 title '3 to 4', \
                 '' using 1:(hypot($4-$6, $5-$7)) with lines linetype 5 title '4 to 5', \
                 '' using 1:(hypot($6-$2, $7-$3)) with lines linetype 6 title '5 to 3', \
                 $encounters with points linetype 7 pointtype 7 pointsize 0.6 title 'nearest approach')");
        std::cerr << "wrote " << (out / "three_body.png").string() << '\n';
    });
}
