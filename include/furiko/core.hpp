#pragma once

#include <furiko/analysis/digits.hpp>
#include <furiko/analysis/enclose.hpp>
#include <furiko/analysis/equilibrium.hpp>
#include <furiko/analysis/equilibrium_branch.hpp>
#include <furiko/analysis/finite_time.hpp>
#include <furiko/analysis/horizon.hpp>
#include <furiko/analysis/lyapunov.hpp>
#include <furiko/analysis/orbit_branch.hpp>
#include <furiko/analysis/orbit_search.hpp>
#include <furiko/analysis/periodic_orbit.hpp>
#include <furiko/analysis/poincare.hpp>
#include <furiko/analysis/sensitivity.hpp>
#include <furiko/analysis/solve.hpp>
#include <furiko/analysis/survey.hpp>
#include <furiko/catalogue/methods.hpp>
#include <furiko/catalogue/models.hpp>
#include <furiko/catalogue/sweep.hpp>
#include <furiko/io/checkpoint.hpp>
#include <furiko/io/csv.hpp>
#include <furiko/io/formula.hpp>
#include <furiko/io/ode_text.hpp>
#include <furiko/run/ensemble.hpp>
#include <furiko/run/integrate.hpp>

// The core, in which the model, the method and the precision are values. It is best used with
// furiko::compiled.
