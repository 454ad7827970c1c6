// What only typed calls need: the adaptive methods in float and long double, Lagrangians and maps over a
// grid.

#include <furiko/detail/analysis/grid_map.ipp>
#include <furiko/detail/mechanics/continuity.ipp>
#include <furiko/detail/mechanics/euler_lagrange.ipp>
#include <furiko/detail/mechanics/hamilton.ipp>
#include <furiko/detail/planning/controlled_plan.ipp>
#include <furiko/detail/planning/taylor_runners.hpp>

namespace furiko::detail {

template runner_factory taylor_runners<plain_series<float>>(taylor_job);
template runner_factory taylor_runners<plain_series<long double>>(taylor_job);
FURIKO_CONTROLLED_IN(float);
FURIKO_CONTROLLED_IN(long double);

} // namespace furiko::detail
