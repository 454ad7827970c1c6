#pragma once

#include "protocol.hpp"

// Each source file compiles a share of the jobs, so that they build side by side.
namespace bench {

/// RK4 or Taylor on a model of models.hpp, for one start or an ensemble.
reply in_hardware(const request& asked);
reply in_any_bits(const request& asked);
reply in_boost(const request& asked);

reply enclosure(const request& asked);
reply to_digits(const request& asked);
reply with_any_method(const request& asked);
reply with_step_control(const request& asked);
reply large_stiff_system(const request& asked);
reply default_run(const request& asked);
reply with_events(const request& asked);
reply from_text(const request& asked);
reply lorenz_orbits(const request& asked);
reply neuron_study(const request& asked);
reply gyre_survey(const request& asked);
reply verlet_on_springs(const request& asked);
reply lorenz_spectrum(const request& asked);
reply derive_chain(const request& asked);
reply about(const request& asked);

} // namespace bench
