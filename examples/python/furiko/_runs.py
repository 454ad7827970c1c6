"""Runs of one start and of many."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, Literal, Unpack

import numpy as np

from . import _core, _options
from ._default_run import solved
from ._functions import FunctionModel
from ._models import Start
from ._numbers import Number
from ._options import Component, Line, Method, Numbers
from ._request import Request, Source, delivered
from ._results import Run

SETTINGS_OF_METHODS = ("dt", "tolerance", "absolute", "max_step")


def single(name: str, model: Source, start: Start, options: Mapping[str, Any], **own: Any) -> Run:
    request = Request(model, start, options)
    made, prepared = request.required(name)
    made._require_fixed_start(each["name"] for each in own.get("parameters", []))
    return delivered(*request.run(name, made, {**prepared, **own}))


@_options.listing_options
def solve(model: Source, start: Start = None, *, digits: int | None = None,
          method: str | Method | None = None, **options: Unpack[_options.Solve]) -> Run:
    """Integrates a model until a time, and gives every value with its error.

    `model` is anything that `furiko.model` takes. `start` is a list, or a dict of the components that differ
    from the model's own. The samples are `every` apart, or at the `times`, or else there are 501.

    It chooses the method and the bits, and aims at ten digits. `bits` raises that aim. `digits` asks for so
    many decimals, whatever they cost. A `method` runs as it is, with its `dt` or `tolerance`, and the
    result's `error` is then None.
    """
    given: dict[str, Any] = dict(options)
    if digits is not None and method is not None:
        raise ValueError("a run to digits chooses its own method, so give only one of digits and method")
    if digits is not None:
        return integrate_to_digits(model, start, digits=digits, **given)
    if method is not None:
        method = Method(method) if isinstance(method, str) else method
        settings = {name: given.pop(name) for name in SETTINGS_OF_METHODS if name in given}
        method = replace(method, settings={**method.settings, **settings}) if settings else method
        return integrate(model, method, start, **given)
    return delivered(*solved(Request(model, start, given)))


@_options.listing_options
def integrate(model: Source, method: str | Method, start: Start = None,
              **options: Unpack[_options.Integrate]) -> Run:
    """Runs the method that you name, at `bits` bits. The result's `error` is None."""
    return single("integrate", model, start, {**options, "method": method})


@_options.listing_options
def integrate_to_digits(model: Source, start: Start = None, *, digits: int,
                        **options: Unpack[_options.Digits]) -> Run:
    """Every sample has so many decimals. They are proved if the result says so, and otherwise checked."""
    return single("integrate_to_digits", model, start, {**options, "digits": digits})


@_options.listing_options
def enclose(model: Source, start: Start = None, **options: Unpack[_options.Enclose]) -> Run:
    """Proves that the true solution lies within `error` of each sample.

    That holds for all starts within `radius` of this one, and all parameters within their `parameter_radii`.
    """
    given: dict[str, Any] = dict(options)
    radii = [{"name": name, "radius": radius} for name, radius in given.pop("parameter_radii", {}).items()]
    return single("enclose", model, start, given, parameters=radii)


def offset_ensemble(start: Start = None, *, count: int, offset: Number, component: Component = 0) -> Line:
    """Starts along a line, in which member i has i * offset added to one component."""
    return Line(start, {"count": count, "offset": offset, "component": component})


def cloud_ensemble(centre: Numbers, *, count: int, radius: Number | Numbers,
                   shape: Literal["gaussian",
                                  "uniform"] = "gaussian", seed: int = 0) -> list[Sequence[Fraction]]:
    """Random starts, the same on every machine. The radius is the standard deviation, or half a side."""
    return _core.cloud_ensemble(list(centre),
                                {"count": count, "radius": radius, "shape": shape, "seed": seed})


def ensemble(name: str, model: Source, starts: Line | Iterable[Start] | None, options: dict[str, Any]) -> Run:
    parameters = options.get("parameters") or {}
    varied = {name: list(values) for name, values in parameters.items() if np.ndim(values) == 1}
    options["parameters"] = {
        name: varied[name][0] if varied.get(name) else value
        for name, value in parameters.items()}
    if starts is None:
        starts = [None] * max(map(len, varied.values()), default=0)
    members = [starts.start] if isinstance(starts, Line) else list(starts)
    if not members:
        raise ValueError("an ensemble needs starts, or a list of values for a parameter")
    request = Request(model, members[0], options)
    made, prepared = request.required(name)
    prepared["parameters"] = [{"name": name, "values": values} for name, values in varied.items()]
    if isinstance(starts, Line):
        made._require_fixed_start(varied)
        return delivered(*request.run(name, made, prepared, (made._start, starts.options)))
    given = request.given
    assigned = [
        made._assigned(given._values(each)) if isinstance(given, FunctionModel) else given._assigned(each)
        for each in members]
    if any(len(values) != len(members) for values in varied.values()):
        raise ValueError(f"a list of values for a parameter needs one for each of the {len(members)} members")
    # A text may compute the start from the parameters.
    models = [made._built(request.formula_bits)] * len(members)
    for i in (i for i, each in enumerate(assigned) if len(each) < len(made.names)):
        for parameter, values in varied.items():
            models[i] = models[i].with_parameter(parameter, values[i], request.formula_bits)
    return delivered(*request.run(name, made, prepared, list(zip(models, assigned))))


def integrate_ensemble(model: Source, method: str | Method, starts: Line | Iterable[Start] | None = None, *,
                       parameters: Mapping[str, Number | Numbers] | None = None, **options: Any) -> Run:
    """Runs many starts on all cores, with the options of `integrate`. y[sample, member] is a state.

    A parameter may have a list of values, with one for each member. By default there are 101 samples.
    """
    return ensemble("integrate_ensemble", model, starts,
                    {**options, "parameters": parameters, "method": method})


def integrate_ensemble_to_digits(model: Source, starts: Line | Iterable[Start] | None = None, *, digits: int,
                                 parameters: Mapping[str, Number | Numbers] | None = None,
                                 **options: Any) -> Run:
    """The same with so many decimals for each member, and with the options of `integrate_to_digits`."""
    return ensemble("integrate_ensemble_to_digits", model, starts,
                    {**options, "parameters": parameters, "digits": digits})
