"""Short tables of results, for a prompt and for a notebook."""

import html
import numbers
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

# The heads of the columns, the rows, and a line below them.
Table = tuple[list[str], list[list[str]], str]
MOST_COLUMNS = 8
ROWS_AT_EACH_END = 4


def fields_of(result: Any) -> dict[str, Any]:
    return {name: value for name, value in vars(result).items() if not name.startswith("_")}


def brief(value: Any) -> str:
    if isinstance(value, np.ndarray):
        if value.ndim > 1 or len(value) > MOST_COLUMNS:
            return "an array of " + " by ".join(map(str, value.shape))
        return "[" + ", ".join(map(brief, value)) + "]"
    if isinstance(value, list):
        return f"a list of {len(value)}"
    if hasattr(value, "_mpf_"):
        return format(value, ".12g")
    if isinstance(value, numbers.Complex) and not isinstance(value, numbers.Integral):
        return format(complex(value) if value.imag else float(value.real), ".12g")
    return str(value)


def shortened(count: int, row: Callable[[int], list[str]]) -> list[list[str]]:
    if count <= 2 * ROWS_AT_EACH_END + 1:
        return [row(i) for i in range(count)]
    return [
        *map(row, range(ROWS_AT_EACH_END)), ["…"] * len(row(0)),
        *map(row, range(count - ROWS_AT_EACH_END, count))]


def is_news(name: str, value: Any) -> bool:
    is_empty = value is None or (isinstance(value, str | list) and not value)
    return not is_empty and name not in ("execution", "solution", "reason")


def of_fields(result: Any) -> Table:
    fields = fields_of(result)
    return [], [[name, brief(value)] for name, value in fields.items()
                if is_news(name, value)], fields.get("reason", "")


def of_list(results: Sequence[Any]) -> Table:
    ends = [*results[:ROWS_AT_EACH_END + 1], *results[-ROWS_AT_EACH_END:]]
    names = [
        *dict.fromkeys(name for each in ends
                       for name, value in fields_of(each).items() if is_news(name, value))]
    names = names[:MOST_COLUMNS]
    return names, shortened(len(results), lambda i: [brief(getattr(results[i], name))
                                                     for name in names]), f"{len(results)} in all"


def of_samples(run: Any) -> Table:
    names, y = run.names[:MOST_COLUMNS], run.y if run.y.ndim == 2 else run.y[:, 0]

    def row(i: int) -> list[str]:
        error = [] if run.error is None else [format(run.error[i].max(), ".1e")]
        return [brief(run.t[i]), *map(brief, y[i, :MOST_COLUMNS]), *error]

    members = "" if run.y.ndim == 2 else f" of {run.y.shape[1]} members, of which this is the first"
    return (["t", *names] + ["error"] * (run.error is not None), shortened(len(run.t), row),
            f"{len(run.t)} samples{members}; {run.outcome}; {run.execution.reason}")


def as_text(heads: list[str], rows: list[list[str]], note: str) -> str:
    lines = [heads, *rows] if heads else rows
    widths = [max(map(len, column)) for column in zip(*lines)]
    align = str.rjust if heads else str.ljust
    return "\n".join([*("  ".join(map(align, line, widths)).rstrip() for line in lines), note]).rstrip()


def as_html(heads: list[str], rows: list[list[str]], note: str) -> str:
    def line(tag: str, cells: list[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    return (
        f"<table><thead>{line('th', heads)}</thead><tbody>{''.join(line('td', row) for row in rows)}</tbody>"
        f"</table><p>{html.escape(note)}</p>")
