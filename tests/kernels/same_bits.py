"""Runs each build of fingerprint.cpp with each kernel that it can run. All must print the same line."""

import argparse
import os
import platform
import subprocess
import sys
from pathlib import Path


def native_kernels() -> list[str]:
    """Asks the operating system, so that a kernel that furiko fails to detect is a failure."""
    if platform.machine() in ("aarch64", "arm64"):
        return ["scalar", "neon"]
    cpuinfo = Path("/proc/cpuinfo")
    flags = set(cpuinfo.read_text().split()) if cpuinfo.exists() else set()
    needs = {"avx2": {"avx2", "fma"}, "avx512": {"avx512f", "avx512dq", "avx512vl"}}
    return ["scalar"] + [kernel for kernel, needed in needs.items() if needed <= flags]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--native", action="append", default=[])
    parser.add_argument("--fused", required=True, help="a native build that needs a CPU with FMA")
    parser.add_argument("--aarch64", nargs=2, metavar=("QEMU", "PROGRAM"))
    args = parser.parse_args()

    kernels = native_kernels()
    programs = args.native + ([args.fused] if kernels != ["scalar"] else [])
    runs = [([program], kernel) for program in programs for kernel in kernels]
    if args.aarch64:
        runs += [(args.aarch64, kernel) for kernel in ("scalar", "neon")]

    lines = set()
    for command, kernel in runs:
        line = subprocess.check_output(command, env={**os.environ, "FURIKO_ISA": kernel}, text=True).strip()
        print(f"{Path(command[-1]).name:22}{kernel:8}{line}", flush=True)
        lines.add(line)
    if len(lines) != 1 or "" in lines:
        sys.exit("The results differ")


if __name__ == "__main__":
    main()
