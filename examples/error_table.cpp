// The errors of Euler, Heun and RK4 on x' = x, in double and at 512 bits.

#include "support/plot.hpp"
#include "support/program.hpp"

#include <furiko/bin_bits.hpp>
#include <furiko/methods/euler.hpp>
#include <furiko/methods/heun.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/run/integrate.hpp>
#include <iostream>

using real = furiko::bin_bits<512>;

/// The relative error of x(10), from x(0) = 1.
template <class T>
real error_of(const auto& method) {
    const auto growth = [](const auto& x, const auto& /*t*/) { return x; };
    const auto result = furiko::integrate(growth, method, std::array<T, 1>{1}, {.until = 10});
    return furiko::scalar_cast<real>(result.state[0]) / exp(real(10)) - 1;
}

template <class T>
void print_rows(const std::string& name, int most_steps, examples::plot& figure) {
    for (int steps = 10; steps <= most_steps; steps *= 10) {
        const furiko::exact dt = furiko::exact(10) / steps;
        const std::array errors{error_of<T>(furiko::euler{dt}), error_of<T>(furiko::heun{dt}),
                                error_of<T>(furiko::rk4{dt})};
        std::cout << furiko::bits_of<T>() << ',' << steps;
        for (const real& error : errors) std::cout << ',' << furiko::to_string(error, 10);
        std::cout << std::endl;
        figure.add(name, steps, abs(errors[0]), abs(errors[1]), abs(errors[2]));
    }
}

int main(int argc, char** argv) {
    examples::program app("error_table",
                          "The errors of Euler, Heun and RK4 on x' = x, in double and at 512 bits");
    int most_steps = 100'000;
    app.count("--steps", most_steps, 100, 100'000'000, "The table goes up to this many steps");
    const auto& out = app.out();

    return app.run(argc, argv, [&] {
        examples::plot figure;
        std::cout << "bits,steps,euler,heun,rk4\n";
        print_rows<double>("double", most_steps, figure);
        print_rows<real>("precise", most_steps, figure);
        figure.save(out / "error_table.png", R"(
            set title "x' = x until t = 10: lines at 512 bits, points in double"
            set logscale xy; set format xy '10^{%T}'; set key bottom left
            set xlabel 'steps'; set ylabel 'relative error'
            plot for [i=1:3] $precise using 1:i+1 with lines linetype i title word('Euler Heun RK4', i), \
                 for [i=1:3] $double using 1:i+1 with points linetype i pointsize 1.5 notitle)");
        std::cerr << "wrote " << (out / "error_table.png").string() << '\n';
    });
}
