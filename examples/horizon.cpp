// Correct digits against time on the Lorenz attractor: more bits help Taylor's method, but not RK4.

#include "support/plot.hpp"
#include "support/program.hpp"

#include <furiko/analysis/horizon.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/models/lorenz.hpp>
#include <iostream>

using namespace furiko::literals;

namespace {

/// Prints one row of the table, and adds the curve $METHODBITS to the figure.
template <class T, class Method>
void measure(const Method& method, const furiko::exact& t_end, furiko::path path, examples::plot& figure) {
    const std::string bits = std::to_string(furiko::bits_of<T>());
    const furiko::exact_state<std::array<T, 3>> start{-15.8_exact, -17.48_exact, 35.64_exact};
    examples::progress_bar bar(method.name() + ", " + bits + " bits");
    const auto found = furiko::find_horizon(
        furiko::lorenz<T>(), method, start,
        {.until = t_end, .every = std::min(0.5_exact, t_end / 10), .path = path, .progress = std::ref(bar)});
    if (!found)
        throw std::runtime_error(method.name() + " at " + bits + " bits: " + to_string(found.outcome));
    for (const auto& sample : found.samples)
        figure.add(method.name() + bits, sample.time, sample.digits, sample.rounding_digits);
    std::cout << method.name() << ',' << bits << ','
              << (found.horizon ? furiko::to_string(*found.horizon) : "") << std::endl;
}

} // namespace

int main(int argc, char** argv) {
    examples::program app("horizon", "Correct digits against time for RK4 and Taylor at 53 to 512 bits");
    furiko::exact t_end = 420, dt = 0.002_exact;
    app.number("--t-end", t_end, "The length of the runs");
    app.number("--dt", dt, "RK4's step");
    const auto& out = app.out();

    return app.run(argc, argv, [&] {
        examples::require(t_end > 0 && dt > 0, "--t-end and --dt must be positive");
        examples::plot figure(1500, 700);
        const auto at_every_precision = [&](const auto& method) {
            // No digit outlasts a time of one unit for each bit.
            measure<double>(method, std::min(t_end, 53_exact), furiko::path::plain, figure);
            for (const int bits : {128, 256, 512}) {
                const furiko::precision_scope scope(bits);
                measure<furiko::any_bits>(method, std::min(t_end, furiko::exact(bits)), furiko::path::engine,
                                          figure);
            }
        };
        std::cout << "method,bits,horizon\n";
        at_every_precision(furiko::rk4{dt});
        at_every_precision(furiko::taylor{});

        figure.save(out / "horizon.png", "dt = " + examples::plot::quote(furiko::to_string(dt)) + R"(
            set multiplot layout 1,2 title 'Correct digits of a Lorenz trajectory' font ',17'
            set xlabel 't'; set ylabel 'digits'; set yrange [0:160]; bits(i) = word('53 128 256 512', i)
            set title 'RK4, dt = '.dt
            plot for [i=1:4] '$rk4'.bits(i) using 1:3 with lines linetype i linewidth 1 title bits(i).' bits, rounding alone', \
                 $rk4512 using 1:2 with lines linetype 7 linewidth 3 title 'with step error, 512 bits'
            set title 'Taylor'
            plot for [i=1:4] '$taylor'.bits(i) using 1:2 with lines linetype i linewidth 3 title bits(i).' bits'
            unset multiplot)");
        std::cerr << "wrote " << (out / "horizon.png").string() << '\n';
    });
}
