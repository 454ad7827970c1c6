"""Plots with Matplotlib, and the player."""

import html
import itertools
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ._results import Result, Results, Run

MOST_CURVES = 8
MARKERS = {"fold": "s", "hopf": "o", "branch": "D", "period_doubling": "^", "torus": "v"}


class Player:
    """A web page that needs nothing else. `html` is its text."""

    def __init__(self, page: str) -> None:
        self.html = page

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="furiko\'s player" sandbox="allow-scripts" style="width: 100%; height: 640px; '
            f'border: 0" srcdoc="{html.escape(self.html)}"></iframe>')


def player(run: Run, title: str | None) -> Player:
    if run._model is None:
        raise ValueError("the player needs a model that can be recorded; plot() draws this run")
    model = run._model._built()
    states = (run._values if run.y.ndim == 3 else run._values[:, None])[:, :, :model.size]
    lost_at = vars(run).get("lost_at")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "player.html"
        model.write_player(path, title or run._model._title, run.t, np.ascontiguousarray(states),
                           None if lost_at is None else float(lost_at))
        return Player(path.read_text(encoding="utf-8"))


def as_text(name: str) -> str:
    """Matplotlib would read it as mathematics."""
    return name.replace("$", r"\$")


def plot(result: Result, components: Sequence[str | int], ax: Any) -> Any:
    draw = draw_run if isinstance(result, Run) else DRAWINGS.get(vars(result).get("_call", ""))
    if draw is None:
        raise ValueError(f"plot() draws runs and the results of {', '.join(DRAWINGS)}")
    if ax is None:
        try:
            from matplotlib import pyplot
        except ImportError as fault:
            raise ImportError("plot() needs Matplotlib: pip install matplotlib") from fault
        ax = pyplot.figure(layout="constrained").add_subplot()
    x, y = draw(result, list(components), ax)
    ax.set(xlabel=as_text(x), ylabel=as_text(y))
    labelled = dict(zip(*reversed(ax.get_legend_handles_labels())))
    if len(labelled) > 1:
        ax.legend(labelled.values(), labelled, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return ax


def draw_run(run: Any, components: list[str | int], ax: Any) -> tuple[str, str]:
    names = [each if isinstance(each, str) else run.names[each]
             for each in components] or run.names[:MOST_CURVES]
    if names[0] == "t" and "t" not in run.names:
        names, components = names[1:], []
    width = 1 if run.y.ndim == 2 else 0.4
    if len(components) == 2:
        ax.plot(run[names[0]], run[names[1]], linewidth=width)
        return names[0], names[1]
    for i, name in enumerate(names):
        ax.plot(run.t, run[name], color=f"C{i}", linewidth=width, label=as_text(name))
        if run.y.ndim == 2 and (error := run.error_of(name)) is not None and "lost_at" not in vars(run):
            ax.fill_between(run.t, run[name] - error, run[name] + error, color=f"C{i}", alpha=0.25,
                            linewidth=0)
    if vars(run).get("lost_at") is not None:
        ax.axvspan(float(run.lost_at), run.t[-1], color="0.88", zorder=0, label="no digit is left")
    return "t", names[0] if len(names) == 1 else ""


def places(result: Result, components: list[str | int], default: Sequence[int]) -> list[int]:
    if unknown := [each for each in components if isinstance(each, str) and each not in result._names]:
        raise KeyError(f"{unknown[0]} is not one of {', '.join(result._names):.300}")
    return [result._names.index(each) if isinstance(each, str) else each
            for each in components] or list(default)


def draw_exponents(result: Result, _: list[str | int], ax: Any) -> tuple[str, str]:
    ax.plot(result.history.time.astype(float), result.history.exponents.astype(float))
    return "t", "Lyapunov exponents"


def draw_section(result: Result, components: list[str | int], ax: Any) -> tuple[str, str]:
    states = result.crossings.state.astype(float).reshape(-1, len(result.state))
    # One that the section fixes would make a line of it.
    varying: Any = np.flatnonzero(np.ptp(states, axis=0) > 1e-9 * np.abs(states).max()) if len(states) else []
    default = [*varying, 0, len(result._names) - 1][:2]
    # In mechanics the second half of the state holds the rates of the first.
    if len(result._names) % 2 == 0 and default[0] + len(result._names) // 2 in varying:
        default[1] = default[0] + len(result._names) // 2
    i, j = places(result, components, default)
    for k in np.flatnonzero(result._angles):
        states[:, k] = (states[:, k] + np.pi) % (2 * np.pi) - np.pi
    ax.plot(states[:, i], states[:, j], ".", markersize=2)
    return result._names[i], result._names[j]


def draw_sweep(result: Result, components: list[str | int], ax: Any) -> tuple[str, str]:
    i, = places(result, components, [result.component])
    for is_settled, label in ((True, "settled"), (False, "not settled")):
        if points := Results(each for each in result.points if each.is_settled == is_settled):
            ax.plot(points.parameter.astype(float), points.state[:, i].astype(float), ".", markersize=1.5,
                    label=label)
    return result._parameter, result._names[i]


def draw_survey(result: Result, _: list[str | int], ax: Any) -> tuple[str, str]:
    if "values" not in vars(result) or len(result.points) != result.values.size:
        raise ValueError("plot() draws only a survey that has all of its points")
    axes = np.moveaxis(result.points.position.astype(float).reshape(*result.values.shape, -1), -1, 0)
    if len(axes) == 1:
        ax.plot(axes[0], result.values, ".")
        return result._axes[0], result._measure
    from matplotlib import colormaps

    if result._measure == "basin":
        count = int(np.nanmax(result.values, initial=0)) + 1
        mesh = ax.pcolormesh(*axes, result.values, cmap=colormaps["viridis"].resampled(count), vmin=-0.5,
                             vmax=count - 0.5)
        ax.figure.colorbar(mesh, ax=ax, label="basin", ticks=range(0, count, 1 + count // 12))
    else:
        ax.figure.colorbar(ax.pcolormesh(*axes, result.values), ax=ax, label=result._measure)
    if result.unsettled:
        unsettled = ~result.points.is_settled.reshape(result.values.shape)
        ax.plot(*axes[:, unsettled], ".", color="0.6", markersize=2)
        ax.set_title("Grey dots have not settled", fontsize="medium")
    return result._axes[0], result._axes[1]


def draw_branch(x: Any, y: Any, points: Results, what: str, ax: Any) -> None:
    # At a bifurcation the stability is that of neither side.
    is_unstable = (points.unstable > 0) & ~np.isin(points.kind, list(MARKERS))
    for dashed, links in itertools.groupby(range(len(x) - 1), lambda k: is_unstable[k] or is_unstable[k + 1]):
        part = slice((ends := list(links))[0], ends[-1] + 2)
        ax.plot(x[part], y[part], "--" if dashed else "-", color="C0" if what == "orbit" else "black",
                label=f"{'unstable' if dashed else 'stable'} {what}")
    for kind, marker in MARKERS.items():
        if (at := points.kind == kind).any():
            label = kind.replace("_", " ").replace("hopf", "Hopf")
            ax.plot(x[at], y[at], marker, color="C3", zorder=3, label=label)


def draw_branches(result: Result, components: list[str | int], ax: Any) -> tuple[str, str]:
    """An orbit is drawn by the least and the largest value of the component."""
    i, = places(result, components, [0])
    everything = [*result.points, *vars(result).get("cycles", [])]
    for (is_orbit, _), group in itertools.groupby(everything, lambda at: ("period" in vars(at), at.branch)):
        points = Results(group)
        for states in [points.least, points.largest] if is_orbit else [points.state]:
            draw_branch(points.parameter.astype(float), states[:, i].astype(float), points,
                        "orbit" if is_orbit else "equilibrium", ax)
    return result._parameter, result._names[i]


DRAWINGS = {"lyapunov_spectrum": draw_exponents, "poincare_section": draw_section, "sweep": draw_sweep,
            "survey": draw_survey, "follow_equilibrium": draw_branches,
            "follow_periodic_orbit": draw_branches}
