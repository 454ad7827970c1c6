// The baseline for compile times: the RK4 program of the README, written for Boost.Odeint.
#include <array>
#include <boost/numeric/odeint.hpp>
#include <iostream>

int main() {
    using state = std::array<double, 3>;
    const auto lorenz = [](const state& s, state& rates, double /*t*/) {
        const auto& [x, y, z] = s;
        rates = {10 * (y - x), x * (28 - z) - y, x * y - 8 * z / 3};
    };
    state x{1, 1, 1};
    boost::numeric::odeint::integrate_const(boost::numeric::odeint::runge_kutta4<state>(), lorenz, x, 0.0,
                                            10.0, 0.001);
    std::cout << x[0] << '\n';
}
