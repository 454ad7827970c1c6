"""What a part has found, as Markdown, CSV files and figures."""

import csv
import operator
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

Row = Sequence[object]
Curves = dict[str, list[tuple[float, float]]]

RELATIONS = {"≥": operator.ge, "≤": operator.le, "<": operator.lt}
# Okabe and Ito's, which colour-blind readers can tell apart.
COLOURS = ["0072b2", "d55e00", "009e73", "cc79a7", "e69f00", "56b4e9", "333333"]
POINTS = [7, 5, 9, 13, 11, 6, 4, 8, 12, 2, 1]


def shown(value: object) -> str:
    if isinstance(value, Decimal):
        return f"{value:.1e}" if value else "0"
    if isinstance(value, float):
        return f"{value:.0f}" if value >= 999.5 else f"{value:#.3g}".rstrip(".")
    return "" if value is None else str(value)


def markdown(header: Row, rows: Sequence[Row]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(shown(cell).replace("|", "\\|") for cell in line) + " |"
                     for line in lines)


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


@dataclass
class Report:
    folder: Path
    machine: str
    targets: list[Row] = field(default_factory=list)
    text: list[str] = field(default_factory=list)

    def target(self, what: str, measured: float, relation: str, goal: float | None, unit: str = "×",
               judged: bool = True) -> None:
        """No goal is set for some kernels. A run smaller than the one that the goal means is not judged."""
        if goal is not None:
            met = "yes" if RELATIONS[relation](measured, goal) else "**no**"
            self.targets.append([what, f"{relation} {goal:g} {unit}", f"{shown(measured)} {unit}",
                                 met if judged else "not judged: a smaller run"])

    def skipped(self, what: str, reason: str) -> None:
        self.targets.append([what, "", "", f"skipped: {reason}"])

    def note(self, text: str) -> None:
        self.text.append(text)

    def csv(self, name: str, header: Row, rows: Sequence[Row]) -> None:
        with (self.folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, lineterminator="\n").writerows(
                [[*header, "machine"], *([*row, self.machine] for row in rows)])

    def table(self, name: str, caption: str, header: Row, rows: Sequence[Row]) -> None:
        self.csv(name, header, rows)
        self.text += [caption, markdown(header, rows)]

    def figure(self, name: str, title: str, x: str, y: str, curves: Curves, settings: str = "") -> None:
        """Both axes are logarithmic unless the gnuplot commands in `settings` say otherwise."""
        script = ["set encoding utf8", "set terminal pngcairo noenhanced size 1200,750 font 'sans,13'",
                  "set border 3; set tics nomirror out; set grid back linetype 1 linecolor '#e6e6e6'",
                  "set key outside right top Left reverse samplen 2; set logscale xy; set bmargin 5.5",
                  f"set title {quoted(title)} font ',15'; set xlabel {quoted(x)}; set ylabel {quoted(y)}",
                  f"set label {quoted(self.machine)} at screen 0.01, 0.02 font ',10' textcolor '#555555'",
                  settings]
        plots = []
        for i, (label, points) in enumerate(curves.items()):
            script += [f"$curve{i} << END", *(f"{a} {b}" for a, b in points), "END"]
            plots.append(f"$curve{i} with linespoints linewidth 2 linecolor '#{COLOURS[i % len(COLOURS)]}' "
                         f"pointtype {POINTS[i % len(POINTS)]} pointsize 1.3 title {quoted(label)}")
        script.append("plot " + ", ".join(plots))
        picture = subprocess.check_output(["gnuplot", "--default-settings"], input="\n".join(script).encode())
        (self.folder / f"{name}.png").write_bytes(picture)


def ticks(values: Sequence[int]) -> str:
    """Marks these values on the horizontal axis."""
    return (f"set xtics ({', '.join(map(str, values))}); "
            f"set xrange [{min(values) / 1.2}:{max(values) * 1.2}]; ")
