// Lorenz's x at t = 1000, where chaos has used up 400 digits, beside the published value.

#include "support/program.hpp"

#include <furiko/bin_bits.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/models/lorenz.hpp>
#include <furiko/run/integrate.hpp>
#include <iostream>

using namespace furiko::literals;
using real = furiko::bin_bits<1600>;

int main(int argc, char** argv) {
    examples::program app("lorenz_1000", "Reproduces the published x(1000) of the Lorenz system");
    return app.run(argc, argv, [] {
        const std::array<real, 3> start{-15.8_exact, -17.48_exact, 35.64_exact};
        examples::progress_bar bar;
        const auto result = integrate(furiko::lorenz<real>(), furiko::taylor{}, start,
                                      {.until = 1000, .progress = std::ref(bar)});
        if (!result) throw std::runtime_error(to_string(result.outcome));

        // By Hristov and colleagues.
        const auto& published = 13.8819970008623936228745946190500598828464522492847211429154_exact;
        std::cout << "furiko    " << furiko::to_string(result.state[0], 60) << '\n'
                  << "published " << furiko::to_string(published) << '\n';
        if (abs(result.state[0] - published) > 1e-58_exact) throw std::runtime_error("the values differ");
    });
}
