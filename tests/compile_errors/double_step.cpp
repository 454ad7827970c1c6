// expect: write the exact literal 0.1_exact

#include <furiko/bin_bits.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/run/integrate.hpp>

int main() {
    const auto growth = [](const auto& x, const auto&) { return x; };
    return integrate(growth, furiko::rk4{0.1}, std::array<furiko::bin_bits<512>, 1>{1}, {.until = 1}) ? 0 : 1;
}
