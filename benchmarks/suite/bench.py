"""The flags and the workers that every part is given."""

import argparse
import json
import subprocess
from pathlib import Path
from typing import TypeVar

from .workers import Worker

Size = TypeVar("Size")

NO_PEERS = "install micromamba, or set FURIKO_PEERS"


def processor() -> str:
    listed = json.loads(subprocess.check_output(["env", "LC_ALL=C", "lscpu", "--json"]))["lscpu"]
    fields = {}
    for entry in listed:
        fields[entry["field"]] = entry["data"]
        listed += entry.get("children", [])
    family = f" (family {fields['CPU family:']})" if "CPU family:" in fields else ""
    return f"{fields.get('Model name:', fields['Architecture:'])}{family}"


class Bench:
    def __init__(self, flags: argparse.Namespace) -> None:
        self.quick: bool = flags.quick
        self.in_full: bool = flags.in_full
        self.programs: Path = flags.programs
        self.peers: Path = flags.peers
        self.started: list[Worker] = []
        self.rounds = self.size(9, 3)

        self.about = self.furiko().ask(job="about")
        self.kernel = self.about["kernel"]
        self.kernels = self.about["kernels"].split()[::-1]
        known = self.about["models"].split()
        self.models: list[str] = flags.model or known
        for model in set(self.models) - set(known):
            raise RuntimeError(f'there is no model "{model}" in benchmarks/models.hpp, only '
                               + ", ".join(known))
        boost = self.about["boost"].replace("_", ".")
        self.machine = (f"{processor()}, {self.about['compiler'].strip()}, Boost {boost}, "
                        f"kernel {self.kernel}" + (", quick run" if self.quick else ""))

    def size(self, usual: Size, quick: Size) -> Size:
        return quick if self.quick else usual

    def start(self, *command: Path, kernel: str = "") -> Worker:
        self.started.append(Worker(*command, kernel=kernel))
        return self.started[-1]

    def furiko(self, kernel: str = "") -> Worker:
        return self.start(self.programs / "furiko_worker", kernel=kernel)

    def furiko_with_peer_flags(self) -> Worker:
        return self.start(self.programs / "same_flags_worker")

    def odeint(self) -> Worker:
        return self.start(self.programs / "odeint_worker")

    def heyoka(self) -> Worker | None:
        if not any(self.peers.glob("lib/python*/site-packages/heyoka")):
            return None
        return self.start(self.peers / "bin/python", Path(__file__).parents[1] / "peers/heyoka_taylor.py")

    def close_workers(self) -> None:
        while self.started:
            self.started.pop().close()
