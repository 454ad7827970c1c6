// Numbers, recordings, the run loop and files; the engine, the adaptive methods in software floats, and
// proofs.

#include <furiko/detail/basics/start.ipp>
#include <furiko/detail/checkpoints/resumable_schedule.ipp>
#include <furiko/detail/checkpoints/snapshot.ipp>
#include <furiko/detail/detours/detour_runner.ipp>
#include <furiko/detail/diagnosis/endings.ipp>
#include <furiko/detail/diagnosis/slope_matrix.ipp>
#include <furiko/detail/diagnosis/underflow_errors.ipp>
#include <furiko/detail/digits/digits.ipp>
#include <furiko/detail/digits/proving/enclose.ipp>
#include <furiko/detail/io/atomic_file.ipp>
#include <furiko/detail/io/checkpoint.ipp>
#include <furiko/detail/io/csv_table.ipp>
#include <furiko/detail/io/formula.ipp>
#include <furiko/detail/io/locked_file.ipp>
#include <furiko/detail/io/ode_text.ipp>
#include <furiko/detail/io/player/film.ipp>
#include <furiko/detail/io/player/page.ipp>
#include <furiko/detail/io/vtk_frame.ipp>
#include <furiko/detail/io/vtk_series.ipp>
#include <furiko/detail/limbs/dispatch.ipp>
#include <furiko/detail/loop/ensemble.ipp>
#include <furiko/detail/loop/integrate.ipp>
#include <furiko/detail/loop/run_members.ipp>
#include <furiko/detail/loop/timeline.ipp>
#include <furiko/detail/methods/composition.ipp>
#include <furiko/detail/methods/gauss_tableau.ipp>
#include <furiko/detail/methods/implicit/elimination.ipp>
#include <furiko/detail/methods/implicit/sparse_jacobian.ipp>
#include <furiko/detail/methods/taylor/near_pole.ipp>
#include <furiko/detail/numbers/any_bits.ipp>
#include <furiko/detail/numbers/any_bits_arithmetic.ipp>
#include <furiko/detail/numbers/big_int.ipp>
#include <furiko/detail/numbers/constants.ipp>
#include <furiko/detail/numbers/crc.ipp>
#include <furiko/detail/numbers/exact.ipp>
#include <furiko/detail/numbers/parse.ipp>
#include <furiko/detail/numbers/print.ipp>
#include <furiko/detail/numbers/real.ipp>
#include <furiko/detail/numbers/rounded.ipp>
#include <furiko/detail/planning/controlled_plan.ipp>
#include <furiko/detail/planning/fixed_plan.ipp>
#include <furiko/detail/planning/lane_paths.ipp>
#include <furiko/detail/planning/member_inputs.ipp>
#include <furiko/detail/planning/plan.ipp>
#include <furiko/detail/planning/start_lists.ipp>
#include <furiko/detail/planning/system_for_run.ipp>
#include <furiko/detail/planning/taylor_paths.ipp>
#include <furiko/detail/tape/builder.ipp>
#include <furiko/detail/tape/expression.ipp>
#include <furiko/detail/tape/model_recording.ipp>
#include <furiko/detail/tape/ode_system.ipp>
#include <furiko/detail/tape/recording.ipp>
#include <furiko/detail/tape/remarks.ipp>
#include <furiko/detail/tape/tape.ipp>

namespace furiko::detail {
FURIKO_COPIED_FIELDS();
template plan plan_lanes<limb_machine>(const tape&, const time_grid&, std::vector<member>&);
template plan plan_lanes<double_machine>(const tape&, const time_grid&, std::vector<member>&);
template runner_factory taylor_runners<limb_series>(taylor_job);
template runner_factory taylor_runners<plain_series<any_bits>>(taylor_job);
FURIKO_CONTROLLED_IN(any_bits);
} // namespace furiko::detail
