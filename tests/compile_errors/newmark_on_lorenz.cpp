// expect: this method needs a state of positions, then as many velocities

#include <furiko/methods/newmark.hpp>
#include <furiko/models/lorenz.hpp>

int main() { furiko::newmark{0.01}.stepper(furiko::lorenz<double>(), std::array<double, 3>{}); }
