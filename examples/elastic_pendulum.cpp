// A bob on a spring, from its Lagrangian alone: bouncing turns into swinging, and back.

#include "support/plot.hpp"
#include "support/program.hpp"

#include <furiko/mechanics/lagrangian.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/run/integrate.hpp>
#include <iostream>

using namespace furiko::literals;

int main(int argc, char** argv) {
    examples::program app("elastic_pendulum", "A bob on a spring, from its Lagrangian");
    furiko::exact k = 30, t_end = 30;
    app.number("--k", k, "The stiffness; at 30 the bounce is twice as quick as the swing");
    app.number("--t-end", t_end, "The length of the run");
    const auto& out = app.out();

    return app.run(argc, argv, [&] {
        if (k <= 0 || t_end <= 0) throw std::invalid_argument("--k and --t-end must be positive");
        // The mass and the rest length are 1, and g is 10.
        const auto pendulum = furiko::from_lagrangian<double, 2>([&](auto q, auto v, auto /*t*/) {
            const auto [r, theta] = q;
            return (pow(v[0], 2) + pow(r * v[1], 2)) / 2 + 10 * r * cos(theta) - k * pow(r - 1, 2) / 2;
        });
        const std::array<double, 4> start{1.2 * (1 + 10 / k), 0.02, 0, 0};

        examples::plot figure(1500, 600);
        const auto result =
            furiko::integrate(pendulum, furiko::taylor{}, start, {.until = t_end, .every = t_end / 6000},
                              [&](const auto& x, double t) { figure.add("bob", t, x[0], x[1]); });
        if (!result) throw std::runtime_error(to_string(result.outcome));
        std::cout << "t,r,theta,energy_error\n"
                  << furiko::to_string(result.time) << ',' << furiko::to_string(result.state[0]) << ','
                  << furiko::to_string(result.state[1]) << ','
                  << furiko::to_string(pendulum.energy(result.state) - pendulum.energy(start), 3) << '\n';

        figure.save(out / "elastic_pendulum.png", R"(
            set multiplot layout 1,2 title 'The elastic pendulum' font ',17'
            set xlabel 't'; set key above
            plot $bob using 1:2 with lines title 'length r', '' using 1:3 with lines title 'angle θ'
            set xlabel 'x'; set ylabel 'height'; set cblabel 't'; set size ratio -1
            plot $bob using ($2*sin($3)):(-$2*cos($3)):1 with lines palette linewidth 1 title 'path of the bob')");
        std::cerr << "wrote " << (out / "elastic_pendulum.png").string() << '\n';
    });
}
