// The first moments of the googol run. Prints the number of members and the gap between the outer two.
#include <furiko/furiko.hpp>

#include <iostream>

int main() {
    using namespace furiko::literals;
    using real = furiko::bin_bits<512>;

    const furiko::triple_pendulum<real> pendulum;
    const auto start = pendulum.at_rest({1.6_exact, 1.6_exact, 1.6_exact});
    const auto members = furiko::offset_ensemble(start, {.count = 100, .offset = 1e-100_exact});
    const auto all = integrate_ensemble(pendulum, furiko::rk4{0.005_exact}, members, {.until = 0.02_exact});
    if (!all) return 1;

    const real gap = all.members.back().state[0] - all.members.front().state[0];
    std::cout << all.members.size() << ' ' << gap << '\n';
}
