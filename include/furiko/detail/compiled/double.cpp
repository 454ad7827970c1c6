// The adaptive methods in double.
#include <furiko/detail/planning/controlled_plan.ipp>
#include <furiko/detail/planning/taylor_runners.hpp>

namespace furiko::detail {

template runner_factory taylor_runners<plain_series<double>>(taylor_job);
FURIKO_CONTROLLED_IN(double);

} // namespace furiko::detail
