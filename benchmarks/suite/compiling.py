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


def cpu_seconds(*command: object) -> float:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    done = subprocess.run([str(word) for word in command], capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stdout}{done.stderr}")
    return spent() - before


def program_from(page: str, calling: str) -> str:
    """The first whole program of a page that calls this function."""
    blocks: list[str] = re.findall(r"```cpp\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    return next(block for block in blocks if "int main(" in block and f"{calling}(" in block)


def compile_times(bench: Bench, report: Report) -> None:
    """compile times against Odeint: header-only, with furiko::compiled, and of the whole command"""
    peer = (ROOT / "benchmarks/peers/odeint_first.cpp").read_text(encoding="utf-8")
    in_double = re.sub(".*bin_bits.*", "", program_from("README.md", "integrate"))
    second = program_from("docs/tutorial.md", "integrate_to_digits")
    with_boost = "#include <furiko/furiko.hpp>\n" + second.replace("any_bits", "bin_bits<256>")
    programs = [("the README's RK4 program in double, header-only", in_double, "-U", 1.5),
                ("the tutorial's second program, with furiko::compiled", second, "-D", 1.0),
                ("the same with furiko.hpp and bin_bits", with_boost, "-D", None)]

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def compiled(source: str, form: str = "-U") -> float:
            (folder / "unit.cpp").write_text(source, encoding="utf-8")
            return cpu_seconds(os.environ.get("CXX", "g++"), "-std=c++20", "-O2", f"-I{ROOT / 'include'}",
                               f"{form}FURIKO_COMPILED", "-c", folder / "unit.cpp", "-o", folder / "unit.o")

        # The programs take turns, so that a change in the machine's load affects them alike.
        rounds = [[compiled(peer), *(compiled(source, form) for _, source, form, _ in programs)]
                  for _ in range(bench.size(5, 1))]
        command = cpu_seconds("cmake", "-S", ROOT, "-B", folder / "build", "-DFURIKO_BUILD_TESTS=OFF")
        command += cpu_seconds("cmake", "--build", folder / "build", "-j1", "--target", "furiko_command")
        baseline = statistics.median([times[0] for times in rounds] + [compiled(peer) for _ in rounds])

    rows: list[Row] = [["the README's RK4 program, written for Odeint", baseline, 1.0]]
    for column, (what, _, _, goal) in enumerate(programs, 1):
        ratio = statistics.median(times[column] / times[0] for times in rounds)
        rows.append([what, statistics.median(times[column] for times in rounds), ratio])
        if goal:
            report.target(f"Compiling {what}, over Odeint", ratio, "≤", goal)
    rows.append(["the whole command, from a clean checkout", command, command / baseline])
    report.target("Building the whole command, over Odeint", command / baseline, "≤", 45)
    report.table("compile", "Compiling with -O2: the medians of the rounds.",
                 ["Source", "CPU seconds", "Over Odeint"], rows)
