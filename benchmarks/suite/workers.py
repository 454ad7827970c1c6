"""Talks to the programs that do the timed work (see protocol.hpp), and compares their timings."""

import os
import re
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping
from decimal import Decimal
from pathlib import Path


class Reply(dict[str, str]):
    @property
    def cpu(self) -> float:
        return float(self["cpu"])

    @property
    def wall(self) -> float:
        return float(self["wall"])

    @property
    def state(self) -> list[Decimal]:
        return [Decimal(text) for text in self["state"].split(",")]

    def distance(self, other: "Reply") -> Decimal:
        """The largest difference between the two final states."""
        return max(abs(a - b) for a, b in zip(self.state, other.state, strict=True))


class Worker:
    def __init__(self, *command: Path, kernel: str = "") -> None:
        self.name = command[-1].name
        environment = {**os.environ, "FURIKO_ISA": kernel} if kernel else None
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        encoding="utf-8", env=environment)

    def send(self, **fields: object) -> None:
        line = "\t".join(f"{name}={value}" for name, value in fields.items())
        print(line, file=self.process.stdin, flush=True)

    def receive(self) -> Reply:
        assert self.process.stdout
        line = self.process.stdout.readline()
        if not line:
            raise RuntimeError(f"{self.name} ended with status {self.process.wait()}")
        reply = Reply(field.split("=", 1) for field in line.rstrip("\t\n").split("\t"))
        if "error" in reply:
            raise RuntimeError(f"{self.name}: {reply['error']}")
        return reply

    def ask(self, **fields: object) -> Reply:
        self.send(**fields)
        return self.receive()

    def timer(self, units: float = 1, /, **fields: object) -> Callable[[], float]:
        """A function that does the job, and returns its CPU seconds per unit of work."""
        return lambda: self.ask(**fields).cpu / units

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text(encoding="utf-8")
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6

    def close(self) -> None:
        self.process.kill()
        self.process.wait()


def wall_timer(workers: list[Worker], units: float = 1, /, **fields: object) -> Callable[[], float]:
    """A function that has all do the job at once, and returns the wall clock's seconds per unit of work."""
    def timer() -> float:
        began = time.perf_counter()
        for each in workers:
            each.send(**fields)
        for each in workers:
            each.receive()
        return (time.perf_counter() - began) / (len(workers) * units)
    return timer


class Rounds:
    """Runs the timers in turn, again and again, so that a slow spell of the machine hits them alike."""

    def __init__(self, count: int, timers: Mapping[str, Callable[[], float]]) -> None:
        self.rounds = [{name: timer() for name, timer in timers.items()} for _ in range(count)]

    def median(self, name: str) -> float:
        return statistics.median(each[name] for each in self.rounds)

    def ratio(self, top: str, bottom: str) -> float:
        return statistics.median(each[top] / each[bottom] for each in self.rounds)


def require_agreement(a: Reply, b: Reply, decimals: int) -> None:
    """A comparison of times means nothing unless both sides solved the same problem."""
    if not a.distance(b) < Decimal(10) ** -decimals:
        raise RuntimeError(f"two runs that should agree to {decimals} decimals differ by {a.distance(b):.1e}")
