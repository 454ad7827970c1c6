// The default run, the chaos tools and periodic orbits.
#include <furiko/detail/analysis/finite_time.ipp>
#include <furiko/detail/analysis/grid_map.ipp>
#include <furiko/detail/analysis/horizon.ipp>
#include <furiko/detail/analysis/lyapunov.ipp>
#include <furiko/detail/analysis/orbits/orbit_branch.ipp>
#include <furiko/detail/analysis/orbits/orbit_search.ipp>
#include <furiko/detail/analysis/orbits/periodic_orbit.ipp>
#include <furiko/detail/analysis/poincare.ipp>
#include <furiko/detail/analysis/sensitivity.ipp>
#include <furiko/detail/analysis/solving/solve.ipp>
#include <furiko/detail/catalogue/sweep.ipp>
#include <furiko/detail/loop/variational.ipp>
