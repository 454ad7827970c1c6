// The adaptive methods in double, the default run, the chaos tools, equilibria, periodic orbits, surveys and
// the catalogue.

#include <furiko/detail/analysis/equilibria/equilibrium.ipp>
#include <furiko/detail/analysis/equilibria/equilibrium_branch.ipp>
#include <furiko/detail/analysis/finite_time.ipp>
#include <furiko/detail/analysis/horizon.ipp>
#include <furiko/detail/analysis/lyapunov.ipp>
#include <furiko/detail/analysis/orbits/orbit_branch.ipp>
#include <furiko/detail/analysis/orbits/orbit_search.ipp>
#include <furiko/detail/analysis/orbits/periodic_orbit.ipp>
#include <furiko/detail/analysis/poincare.ipp>
#include <furiko/detail/analysis/sensitivity.ipp>
#include <furiko/detail/analysis/solving/solve.ipp>
#include <furiko/detail/analysis/surveys/survey.ipp>
#include <furiko/detail/catalogue/methods.ipp>
#include <furiko/detail/catalogue/model.ipp>
#include <furiko/detail/catalogue/models.ipp>
#include <furiko/detail/catalogue/sweep.ipp>
#include <furiko/detail/loop/variational.ipp>
#include <furiko/detail/planning/controlled_plan.ipp>
#include <furiko/detail/planning/taylor_runners.hpp>

namespace furiko::detail {
template runner_factory taylor_runners<plain_series<double>>(taylor_job);
FURIKO_CONTROLLED_IN(double);
} // namespace furiko::detail
