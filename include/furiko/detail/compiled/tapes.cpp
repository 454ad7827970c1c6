// Recordings, and the run loop.
#include <furiko/detail/methods/taylor/near_pole.ipp>
#include <furiko/detail/run/endings.ipp>
#include <furiko/detail/run/job.ipp>
#include <furiko/detail/run/kept_steps.ipp>
#include <furiko/detail/run/member_inputs.ipp>
#include <furiko/detail/run/slope_matrix.ipp>
#include <furiko/detail/run/snapshot.ipp>
#include <furiko/detail/run/timeline.ipp>
#include <furiko/detail/run/underflow_errors.ipp>
#include <furiko/detail/tape/builder.ipp>
#include <furiko/detail/tape/model_recording.ipp>
#include <furiko/detail/tape/ode_system.ipp>
#include <furiko/detail/tape/recording.ipp>
#include <furiko/detail/tape/remarks.ipp>
#include <furiko/detail/tape/tape.ipp>
