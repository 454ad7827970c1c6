// expect: take furiko::bin_bits<N>
// most lines: 40

#include <boost/multiprecision/cpp_dec_float.hpp>
#include <furiko/bin_bits.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/run/integrate.hpp>

using real = boost::multiprecision::cpp_dec_float_50;
using state = std::array<real, 1>;

int main() {
    const auto decay = [](const state& x, state& rates, const real&) { rates[0] = -x[0]; };
    const auto look = [](const state&, const real&) {};
    return integrate(decay, furiko::rk4{real(1) / 10}, state{1}, {.until = real(10)}, look) ? 0 : 1;
}
