import argparse
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from . import (compiling, controlled, costs, default_run, diagrams, examples, googol, large_stiff, operations,
               package, proofs, rk4, scaling, studies, taylor, thousands)
from .bench import Bench
from .report import Report, Row, markdown

PARTS: dict[str, Callable[[Bench, Report], None]] = {
    "lanes": rk4.lanes, "double": rk4.double, "taylor": taylor.taylor, "batch": taylor.batch,
    "growth": thousands.growth, "one_run": thousands.one_run, "records": thousands.records,
    "googol": googol.with_rk4, "truth": googol.true_ensemble,
    "lagrangian": studies.lagrangian, "lyapunov": studies.lyapunov,
    "verlet": scaling.verlet, "members": scaling.members, "threads": scaling.threads, "steps": costs.steps,
    "methods": costs.methods, "digits": costs.digits, "operations": operations.operations,
    "controlled": controlled.controlled, "bruss": large_stiff.bruss,
    "text": studies.text, "sweep": studies.sweep,
    "orbits": studies.orbits, "neuron": diagrams.neuron, "gyre": diagrams.gyre,
    "proofs": proofs.proofs, "solve": default_run.default_run, "python": package.python,
    "compile": compiling.compile_times, "examples": examples.examples}
BY_NAME = ("records", "examples")
TARGET_COLUMNS = ["Target", "Goal", "Measured", "Met"]


def read_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="benchmarks/run", description="Builds and runs the benchmarks; see docs/benchmarks.md.",
        epilog="parts:\n" + "\n".join(f"  {name:12}{part.__doc__}" for name, part in PARTS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", type=str.lower,
                        help="default: all but " + " and ".join(BY_NAME))
    parser.add_argument("--quick", action="store_true", help="small sizes: about 2 minutes once built")
    parser.add_argument("--in-full", action="store_true", help="extrapolate nothing in truth: takes hours")
    parser.add_argument("--model", action="append", metavar="NAME",
                        help="run steps and digits on this model of benchmarks/models.hpp")
    parser.add_argument("--out", type=Path, default=Path("out/benchmarks"), metavar="DIR",
                        help="the folder for the results (%(default)s)")
    parser.add_argument("--needs", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--programs", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--peers", type=Path, help=argparse.SUPPRESS)
    flags = parser.parse_intermixed_args()
    for name in set(flags.parts) - set(PARTS):
        parser.error(f'there is no part "{name}", only {", ".join(PARTS)}')
    usual = ["steps", "digits"] if flags.model else [name for name in PARTS if name not in BY_NAME]
    flags.parts = list(dict.fromkeys(flags.parts or usual))
    return flags


def run_parts(flags: argparse.Namespace) -> bool:
    """A part that fails does not stop the others, and the summary is written anew after each."""
    bench = Bench(flags)
    targets: list[Row] = []
    sections, all_ran = [], True
    for name in flags.parts:
        print(f"{name}: {PARTS[name].__doc__}", end=" ... ", file=sys.stderr, flush=True)
        report, began = Report(flags.out, bench.machine), time.monotonic()
        try:
            PARTS[name](bench, report)
            print(f"{time.monotonic() - began:.0f} s", file=sys.stderr)
        except (RuntimeError, OSError, subprocess.CalledProcessError) as error:
            print(f"failed: {error}", file=sys.stderr)
            report.targets.append([name, "", "", f"**failed**: {str(error).splitlines()[0]}"])
            all_ran = False
        finally:
            bench.close_workers()
        targets += report.targets
        sections += [f"### {name}", *report.text] if report.text else []
        overview = bench.machine + (f"\n\n{markdown(TARGET_COLUMNS, targets)}" if targets else "")
        report.csv("targets", TARGET_COLUMNS, targets)
        (flags.out / "summary.md").write_text("\n\n".join([overview, *sections]) + "\n", encoding="utf-8")
    print(f"{overview}\n\nAll tables are in {flags.out / 'summary.md'}, beside the CSV files and figures.")
    return all_ran


def main() -> None:
    flags = read_flags()
    flags.out.mkdir(parents=True, exist_ok=True)
    if flags.needs:
        with_peers = {"taylor", "batch", "gyre", "truth", "operations", "python"}
        print("needs:", "peers" if with_peers & set(flags.parts) else "", *flags.parts)
    elif not run_parts(flags):
        sys.exit(1)


try:
    main()
except (RuntimeError, OSError) as failure:
    sys.exit(f"benchmarks/run: {failure}")
except KeyboardInterrupt:
    sys.exit(130)
