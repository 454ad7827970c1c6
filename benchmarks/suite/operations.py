"""Single operations, timed by Google Benchmark."""

import json
import statistics
import subprocess

from .bench import NO_PEERS, Bench
from .report import Report, ticks

OPERATIONS = ["add", "multiply", "divide", "sqrt", "sin"]


def operations(bench: Bench, report: Report) -> None:
    """single operations against MPFR and FLINT's nfloat, and the share of the FMA peak"""
    peers = ["mpfr"]
    if (bench.peers / "include/flint/nfloat.h").exists():
        peers.append("nfloat")
    else:
        report.skipped("Single operations against nfloat", NO_PEERS)
    sizes = bench.size([64, 128, 256, 512, 1024, 2048, 4096], [128, 512, 2048])
    flags = ["--benchmark_format=json", f"--benchmark_min_time={bench.size(0.015, 0.005)}",
             f"--benchmark_filter=/(53|{'|'.join(map(str, sizes))})$"]
    samples: dict[str, list[float]] = {}
    fmas = {}
    for _ in range(bench.size(3, 1)):
        for program in ["engine", *peers]:
            output = subprocess.check_output([bench.programs / f"{program}_operations", *flags])
            for each in json.loads(output)["benchmarks"]:
                samples.setdefault(each["name"], []).append(1e9 / each["items_per_second"])
                fmas[each["name"]] = each.get("fmas_in_product")
    ns = {name: statistics.median(values) for name, values in samples.items()}

    libraries = [*bench.kernels, *peers]
    speed = {(op, bits): min(ns[f"{peer}/{op}/{bits}"] for peer in peers) / ns[f"{bench.kernel}/{op}/{bits}"]
             for op in OPERATIONS for bits in sizes}
    report.table("operations", "ns per result, with all of the engine's lanes in use:",
                 ["Operation", "Bits", *libraries, f"Speed of {bench.kernel} over the faster peer"],
                 [[op, bits, *(ns[f"{library}/{op}/{bits}"] for library in libraries), ratio]
                  for (op, bits), ratio in speed.items()])
    report.figure("operations", f"The engine's speed over the fastest peer ({', '.join(peers)})",
                  "bits", "speed ratio (below 1, the peer is faster)",
                  {op: [(bits, speed[op, bits]) for bits in sizes] for op in OPERATIONS},
                  ticks(sizes) + "set arrow from graph 0, first 1 to graph 1, first 1 nohead")

    def share(kernel: str, bits: int) -> float:
        name = f"{kernel}/multiply/{bits}"
        return 100 * float(fmas[name]) * ns[f"{kernel}/fma/53"] / ns[name]

    report.table("fma_peak", "The FMAs of a whole multiplication in % of one core's measured peak:",
                 ["Kernel", "Peak, 10⁹ FMA/s", *(f"{bits} bits" for bits in sizes)],
                 [[kernel, 1 / ns[f"{kernel}/fma/53"], *(share(kernel, bits) for bits in sizes)]
                  for kernel in bench.kernels if kernel != "scalar"])
