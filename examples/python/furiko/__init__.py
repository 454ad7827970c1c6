"""Integrates physical systems at any precision, and gives every answer with its error.

    pendulum = furiko.model("q'=w; w'=-sin(q); init q=2")
    run = furiko.solve(pendulum, until=100, digits=50)

`solve_ivp` takes SciPy's arguments. docs/python.md is the manual.
"""

from ._core import __version__
from ._dense import DenseSolution
from ._ivp import OdeResult, solve_ivp
from ._models import Model
from ._options import Event, Method, built_in_methods, method
from ._results import FurikoWarning, Interrupted, Result, Results, Run
from ._runs import (cloud_ensemble, enclose, integrate, integrate_ensemble, integrate_ensemble_to_digits,
                    integrate_to_digits, offset_ensemble, solve)
from ._sources import built_in_models, from_hamiltonian, from_lagrangian, model
from ._studies import (find_equilibrium, find_horizon, find_periodic_orbit, finite_time_exponents,
                       follow_equilibrium, follow_periodic_orbit, integrate_sensitivity, lyapunov_spectrum,
                       poincare_section, search_equilibria, search_periodic_orbits, survey, sweep)

__all__ = [
    "DenseSolution", "Event", "FurikoWarning", "Interrupted", "Method", "Model", "OdeResult", "Result",
    "Results", "Run", "__version__", "built_in_methods", "built_in_models", "cloud_ensemble", "enclose",
    "find_equilibrium", "find_horizon", "find_periodic_orbit", "finite_time_exponents", "follow_equilibrium",
    "follow_periodic_orbit", "from_hamiltonian", "from_lagrangian", "integrate", "integrate_ensemble",
    "integrate_ensemble_to_digits", "integrate_sensitivity", "integrate_to_digits", "lyapunov_spectrum",
    "method", "model", "offset_ensemble", "poincare_section", "search_equilibria", "search_periodic_orbits",
    "solve", "solve_ivp", "survey", "sweep"]
