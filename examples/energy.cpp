// The triple pendulum's energy error over a long run: RK4 drifts, while symplectic methods do not.

#include "support/plot.hpp"
#include "support/program.hpp"

#include <furiko/methods/gauss_legendre.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/methods/verlet.hpp>
#include <furiko/models/rigid_chain.hpp>
#include <furiko/models/spring_chain.hpp>
#include <furiko/run/integrate.hpp>
#include <iostream>

using namespace furiko::literals;

int main(int argc, char** argv) {
    examples::program app("energy", "The long-run energy error of RK4, Verlet on springs and Gauss-Legendre");
    furiko::exact t_end = 4000;
    app.number("--t-end", t_end, "The length of the runs");
    const auto& out = app.out();

    return app.run(argc, argv, [&] {
        examples::require(t_end > 0, "--t-end must be positive");
        examples::plot figure(1500, 600);
        const auto measure = [&](const std::string& name, const auto& model, const auto& method,
                                 const auto& start) {
            examples::progress_bar bar(name);
            double error = 0, largest = 0;
            const auto observer = [&](const auto& x, double t) {
                error = model.energy(x) - model.energy(start);
                largest = std::max(largest, std::abs(error));
                figure.add(name, t, error, largest);
            };
            const auto result = furiko::integrate(
                model, method, start, {.until = t_end, .every = t_end / 4000, .progress = std::ref(bar)},
                observer);
            if (result.outcome != furiko::outcome::finished)
                throw std::runtime_error(name + ": " + to_string(result.outcome));
            bar.clear();
            std::cout << name << ',' << to_string(method.dt) << ',' << furiko::to_string(error, 3) << ','
                      << furiko::to_string(largest, 3) << std::endl;
        };

        const furiko::triple_pendulum<double> rigid;
        const furiko::spring_chain<double, 3> springs;
        const auto start = rigid.at_rest({1.6_exact, 1.6_exact, 1.6_exact});
        std::cout << "method,dt,final_error,largest_error\n";
        measure("rk4", rigid, furiko::rk4{0.005_exact}, start);
        measure("verlet", springs, furiko::verlet{0.0001_exact}, springs.from_rigid(start));
        measure("gauss", rigid, furiko::gauss_legendre{0.005_exact}, start);

        figure.save(out / "energy.png", R"(
            set multiplot layout 1,3 title 'Energy error of the triple pendulum: samples, and the largest so far' font ',17'
            set logscale y; set yrange [1e-11:1e-3]; set format y '10^{%T}'; set xlabel 't'; unset key
            set xtics font ',11'
            array titles = ['RK4, dt = 0.005', 'Verlet on springs, dt = 0.0001', 'Gauss-Legendre, dt = 0.005']
            do for [i=1:3] {
                data = word('$rk4 $verlet $gauss', i)
                set title titles[i]
                plot data using 1:(abs($2)) with points linetype i pointtype 7 pointsize 0.2, \
                     data using 1:3 with lines linetype 7
            }
            unset multiplot)");
        std::cerr << "wrote " << (out / "energy.png").string() << '\n';
    });
}
