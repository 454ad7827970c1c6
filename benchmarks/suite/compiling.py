"""How long a program takes to compile, beside one that uses Boost.Odeint."""

import os
import re
import resource
import statistics
import subprocess
import tempfile
from pathlib import Path

from .bench import Bench
from .report import Report, Row

ROOT = Path(__file__).parents[2]


def cpu_seconds(source: Path, folder: Path, *flags: str) -> float:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    done = subprocess.run([os.environ.get("CXX", "g++"), "-std=c++20", "-O2", f"-I{ROOT / 'include'}", *flags,
                           "-c", source, "-o", folder / "unit.o"],
                          capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        raise RuntimeError(f"{source.name} does not compile:\n{done.stderr}")
    return spent() - before


def program_from(page: str, calling: str, path: Path) -> Path:
    """Saves the first whole program of a page that calls this function."""
    for block in re.findall(r"```cpp\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL):
        if "int main(" in block and f"{calling}(" in block:
            path.write_text(block, encoding="utf-8")
            return path
    raise RuntimeError(f"{page} has no program that calls {calling}")


def compile_times(bench: Bench, report: Report) -> None:
    """compile times against Odeint, header-only and with furiko::compiled"""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        first = program_from("README.md", "integrate", folder / "first.cpp")
        second = program_from("docs/tutorial.md", "integrate_to_digits", folder / "second.cpp")
        # The programs take turns, so that a change in the machine's load affects them alike.
        rounds = [(cpu_seconds(ROOT / "benchmarks/peers/odeint_first.cpp", folder),
                   cpu_seconds(first, folder), cpu_seconds(second, folder, "-DFURIKO_COMPILED"))
                  for _ in range(bench.size(5, 1))]
        library = sum(cpu_seconds(unit, folder, "-DFURIKO_COMPILED", "-fPIC", "-fno-semantic-interposition")
                      for unit in (ROOT / "include/furiko/detail/compiled").glob("*.cpp"))

    odeint, header_only, compiled = zip(*rounds)
    baseline = statistics.median(odeint)
    rows: list[Row] = [["the README's RK4 program, written for Odeint", baseline, 1.0]]
    for what, times, goal in [("the README's RK4 program, header-only", header_only, 2.5),
                              ("the tutorial's second program, with furiko::compiled", compiled, 2.0)]:
        ratio = statistics.median(ours / theirs for ours, theirs in zip(times, odeint))
        report.target(f"Compiling {what}, over Odeint", ratio, "≤", goal)
        rows.append([what, statistics.median(times), ratio])
    rows.append(["furiko::compiled itself, once", library, library / baseline])
    report.table("compile", "Compiling with -O2: the medians of the rounds.",
                 ["Source", "CPU seconds", "Over Odeint"], rows)
