#pragma once

#include "support/program.hpp"

// Each subcommand adds its flags to the program, and returns its job.
namespace command {

using job = std::function<void()>;

job simulate(examples::program& app);
job lyapunov(examples::program& app);
job poincare(examples::program& app);
job orbit(examples::program& app);
job sweep(examples::program& app);
job equilibrium(examples::program& app);
job survey(examples::program& app);

} // namespace command
