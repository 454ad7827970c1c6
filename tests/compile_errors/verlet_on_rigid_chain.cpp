// expect: verlet needs forces that do not depend on the velocities

#include <furiko/methods/verlet.hpp>
#include <furiko/models/rigid_chain.hpp>

int main() { furiko::verlet{0.01}.stepper(furiko::triple_pendulum<double>(), std::array<double, 6>{}); }
