"""Exponents, sections, orbits, equilibria and surveys. Each takes a model and a start, as `solve` does."""

from collections.abc import Mapping, Sequence
from typing import Unpack

import numpy as np

from . import _options
from ._models import Start
from ._numbers import Number
from ._options import Method
from ._request import Request, Source, delivered, study
from ._results import Result


@_options.listing_options
def integrate_sensitivity(model: Source, start: Start = None, *, by: Sequence[str] = (),
                          **options: Unpack[_options.Tangents]) -> Result:
    """by_start[j] is the derivative of the last state by component j, and by_parameter[k] that by by[k]."""
    return study("integrate_sensitivity", model, start, options, parameters=by)


@_options.listing_options
def lyapunov_spectrum(model: Source, start: Start = None, **options: Unpack[_options.Lyapunov]) -> Result:
    """The `exponents` with their `uncertainties`. Give `until`, or settle=True."""
    return study("lyapunov_spectrum", model, start, options)


@_options.listing_options
def finite_time_exponents(model: Source, start: Start = None, **options: Unpack[_options.Tangents]) -> Result:
    """The `exponents` of the stretching from `from_` until `until`."""
    return study("finite_time_exponents", model, start, options)


@_options.listing_options
def poincare_section(model: Source, start: Start = None, **options: Unpack[_options.Section]) -> Result:
    """The `crossings` where a `component` has a `value`, where surface(t, y) is zero, or once a `period`."""
    return study("poincare_section", model, start, options)


@_options.listing_options
def find_horizon(model: Source, method: str | Method, start: Start = None,
                 **options: Unpack[_options.Horizon]) -> Result:
    """The `horizon` is the time until which a method with a fixed step is right."""
    return study("find_horizon", model, start, {**options, "method": method})


@_options.listing_options
def find_periodic_orbit(model: Source, start: Start = None, **options: Unpack[_options.Orbit]) -> Result:
    """The `state`, `period` and `multipliers` of the orbit near a start and a guessed `period`."""
    return study("find_periodic_orbit", model, start, options)


@_options.listing_options
def search_periodic_orbits(model: Source, start: Start = None,
                           **options: Unpack[_options.OrbitSearch]) -> Result:
    """The `orbits` of up to so many `loops` that the trajectory from the start comes near."""
    return study("search_periodic_orbits", model, start, options)


@_options.listing_options
def follow_periodic_orbit(model: Source, start: Start = None,
                          **options: Unpack[_options.OrbitBranch]) -> Result:
    """The `points` of an orbit's branch, as a `parameter` goes on `until` a value. Each has its `kind`."""
    return study("follow_periodic_orbit", model, start, options)


@_options.listing_options
def find_equilibrium(model: Source, start: Start = None, **options: Unpack[_options.Equilibrium]) -> Result:
    """The `state` and the `eigenvalues` of the equilibrium near a start."""
    return study("find_equilibrium", model, start, options)


@_options.listing_options
def search_equilibria(model: Source, start: Start = None, **options: Unpack[_options.Equilibrium]) -> Result:
    """The `equilibria` that a search from many guesses finds."""
    return study("search_equilibria", model, start, options)


@_options.listing_options
def follow_equilibrium(model: Source, start: Start = None,
                       **options: Unpack[_options.EquilibriumBranch]) -> Result:
    """The `points`, `cycles` and `curves` of a diagram, as a `parameter` goes on `until` a value."""
    return study("follow_equilibrium", model, start, options)


@_options.listing_options
def sweep(model: Source, start: Start = None, **options: Unpack[_options.Sweep]) -> Result:
    """The `points` that the model settles to, for each of the `values` of a `parameter`."""
    if isinstance(options.get("values"), tuple):
        raise TypeError(
            "give the values as a list or from np.linspace, since a tuple could mean first, last and count")
    return study("sweep", model, start, options)


@_options.listing_options
def survey(model: Source, start: Start = None, *, axes: Mapping[str, tuple[Number, Number, int]],
           **options: Unpack[_options.Survey]) -> Result:
    """A `measure` over one or two components or parameters, as in axes={"x": (0, 2, 200), "y": (0, 1, 100)}.

    The result has the `points`, of which the last axis runs fastest. Its `values` are theirs as a grid of
    floats, with NaN where there is none, and for basins they are the labels.
    """
    if not all(isinstance(each, tuple) and len(each) == 3 for each in axes.values()):
        raise TypeError("an axis is a tuple of the first value, the last one and their count")
    request = Request(model, start, options)
    made, prepared = request.required("survey")
    components = [each.lower() for each in made.names]
    prepared["axes"] = [{
        "component" if name.lower() in components and name not in made.parameters else "parameter":
        name, "from_":
        first, "to":
        last, "count":
        count} for name, (first, last, count) in axes.items()]
    result, _, is_interrupted = request.send("survey", made, prepared)
    result._call, result._axes, result._measure = "survey", list(axes), options.get("measure", "lyapunov")
    if "found" in options:
        return delivered(result, is_interrupted)
    result.values = np.full([int(count) for _, _, count in axes.values()], np.nan)
    found = [each.basin if result._measure == "basin" else each.value for each in result.points]
    result.values.flat[:len(found)] = np.array(found, dtype=float)
    return delivered(result, is_interrupted)
