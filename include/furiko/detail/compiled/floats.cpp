// The adaptive methods in float and long double, which the core does not offer.
#include <furiko/detail/planning/controlled_plan.ipp>
#include <furiko/detail/planning/taylor_runners.hpp>

namespace furiko::detail {

template runner_factory taylor_runners<plain_series<float>>(taylor_job);
template runner_factory taylor_runners<plain_series<long double>>(taylor_job);
FURIKO_CONTROLLED_IN(float);
FURIKO_CONTROLLED_IN(long double);

} // namespace furiko::detail
