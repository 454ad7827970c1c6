// The engine, the adaptive methods in software floats, and the proofs, which share their steps.
#include <furiko/detail/digits/digits.ipp>
#include <furiko/detail/digits/proving/enclose.ipp>
#include <furiko/detail/limbs/dispatch.ipp>
#include <furiko/detail/planning/controlled_plan.ipp>
#include <furiko/detail/planning/lane_paths.ipp>
#include <furiko/detail/planning/taylor_paths.ipp>

namespace furiko::detail {

template plan plan_lanes<limb_machine>(const tape&, const time_grid&, std::vector<member>&);
template plan plan_lanes<double_machine>(const tape&, const time_grid&, std::vector<member>&);
template runner_factory taylor_runners<limb_series>(taylor_job);
template runner_factory taylor_runners<plain_series<any_bits>>(taylor_job);
FURIKO_CONTROLLED_IN(any_bits);

} // namespace furiko::detail
