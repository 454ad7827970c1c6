"""Models from texts, files, the catalogue, functions and Lagrangians."""

import difflib
import functools
import inspect
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from . import _core
from ._expression import Unrecordable
from ._functions import Function, FunctionModel, defaults_of, from_recording
from ._models import Model, Parameters, Start
from ._numbers import listed
from ._recording import Recording, record
from ._results import Results, warn


def from_text(text: bytes, path: Path | None, _bits: int) -> _core.Model:
    # A file may name others beside it. A model that has been pickled does not need the file itself.
    if path and path.is_file() and path.read_bytes() == text:
        return _core.read_ode(path)
    return _core.parse_ode(text)


def model(source: str | os.PathLike[str] | Callable[..., Any] | Model, start: Start = None, *,
          parameters: Parameters | None = None, names: Sequence[str] | None = None,
          settings: str = "") -> Model:
    """A model from its equations as text, from an .ode file, from the catalogue, or from a function f(t, y).

    `start` and `parameters` replace the model's own. A function gets the parameters as keywords, and `names`
    are those of its components. `settings` are those of a built-in model, such as "l=1,1,0.5".
    """
    if isinstance(source, Model):
        made = source
    elif callable(source):
        made = FunctionModel(Function(source, names, defaults=defaults_of(source, 2)), None)
    elif isinstance(source, str | os.PathLike):
        made = named_or_written(source, settings)
    else:
        raise TypeError(f"a model is a text, a path, a built-in name or a function, but not {source!r:.60}")
    if (names and not isinstance(made, FunctionModel)) or (settings and not isinstance(source, str)):
        raise ValueError("only a function takes names, and only a built-in model takes settings")
    made = made.with_parameters(parameters) if parameters else made
    if not isinstance(made, FunctionModel):
        return made._starting_at(start)
    if start is None:
        return made
    try:
        return made._recorded(start, 0)
    except Unrecordable:
        return FunctionModel(made._function, made._values(start))


def named_or_written(source: str | os.PathLike[str], settings: str) -> Model:
    text = os.fspath(source)
    catalogue = {each.name: each.title for each in built_in_models()}
    if isinstance(source, str) and (name := text.strip().lower().replace("-", "_")) in catalogue:
        made = Model(functools.partial(from_catalogue, name, settings), name)
    elif settings:
        raise ValueError("only a built-in model takes settings; give others their parameters")
    elif isinstance(source, str) and "=" in text and not os.path.isfile(text):
        made = Model(functools.partial(from_text, text.encode(), None), "model")
    elif isinstance(source, str) and not os.path.exists(text) and not Path(text).suffix:
        close = difflib.get_close_matches(text.lower(), catalogue, 1)
        raise ValueError(f"{text!r:.60} is neither equations, a file nor a built-in model; "
                         + (f"did you mean {close[0]}?" if close else "those are " + ", ".join(catalogue)))
    else:
        path = Path(text).expanduser().resolve()
        made = Model(functools.partial(from_text, path.read_bytes(), path), path.stem)
    made._built()
    for note in [] if made._title in catalogue else made._built().notes():
        warn(note)
    return made


def from_catalogue(name: str, settings: str, bits: int) -> _core.Model:
    return _core.built_in(name, settings, bits)


def from_mechanics(kind: str, function: Callable[..., Any], coordinates: int | Sequence[str], start: Start,
                   parameters: Parameters | None, forces: Callable[..., Any] | None) -> Model:
    if isinstance(coordinates, int):
        coordinates = [f"q{i}" for i in range(coordinates)]
    names = list(listed(coordinates))
    defaults = [defaults_of(each, 3) for each in (function, forces) if each]
    values, n = {**defaults[-1], **defaults[0], **(parameters or {})}, len(names)
    for name, value in defaults[-1].items():
        if values[name] != value and name not in (parameters or {}):
            raise ValueError(f"the forces and the {kind.title()} have different defaults for {name}")
    unused = set(values)

    def recorded(given: Callable[..., Any]) -> Recording:
        takes = inspect.signature(given).parameters
        takes_all = any(each.kind == each.VAR_KEYWORD for each in takes.values())
        wanted = [name for name in values if takes_all or name in takes]
        unused.difference_update(wanted)

        def of_state(t: Any, y: Any, *more: Any) -> Any:
            keywords = {name: each for name, each in zip(values, more) if name in wanted}
            return given(y[:n], y[n:], t, **keywords)

        try:
            return record(of_state, 2 * n, len(values))
        except Unrecordable as fault:
            raise ValueError(
                f"a {kind.title()} and its forces must be recorded, but the function {fault}") from fault

    names += [f"{name}_dot" if kind == "lagrangian" else f"p_{name}" for name in names]
    make = functools.partial(from_recording, kind, recorded(function), forces and recorded(forces), names,
                             values)
    if unused:
        raise ValueError(f"neither the {kind.title()} nor its forces take {unused.pop()}")
    made = Model(make, kind.title())
    return made._starting_at([0] * 2 * n)._starting_at(start)


def from_lagrangian(lagrangian: Callable[..., Any], coordinates: int | Sequence[str], start: Start = None, *,
                    parameters: Parameters | None = None, forces: Callable[..., Any] | None = None) -> Model:
    """The model of L(q, q_dot, t, **parameters). Its state is q, and then q_dot.

    `coordinates` is their number or their names. `forces` takes the same arguments, and returns one for each.
    """
    return from_mechanics("lagrangian", lagrangian, coordinates, start, parameters, forces)


def from_hamiltonian(hamiltonian: Callable[..., Any], coordinates: int | Sequence[str], start: Start = None,
                     *, parameters: Parameters | None = None,
                     forces: Callable[..., Any] | None = None) -> Model:
    """The model of H(q, p, t, **parameters). Its state is q, and then p. The rest is as for a Lagrangian."""
    return from_mechanics("hamiltonian", hamiltonian, coordinates, start, parameters, forces)


def built_in_models() -> Results:
    """The catalogue. Each has a `name`, and a `title`, its `settings` and its `state` for people to read."""
    return _core.built_in_models()
