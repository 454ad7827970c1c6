"""The examples that start from a Lagrangian."""

import csv
import math
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

EXAMPLES = Path(os.environ["FURIKO_EXAMPLES"])


class OwnSystems(unittest.TestCase):
    def example(self, name: str, *args: str) -> list[dict[str, float]]:
        """Runs an example, checks that it draws its picture, and returns its table."""
        with tempfile.TemporaryDirectory() as folder:
            run = subprocess.run([EXAMPLES / name, *args, "--out", folder], capture_output=True, text=True)
            self.assertEqual(run.returncode, 0, run.stderr)
            self.assertEqual((Path(folder) / f"{name}.png").read_bytes()[:4], b"\x89PNG")
        return [{key: float(value) for key, value in row.items()}
                for row in csv.DictReader(run.stdout.splitlines())]

    def test_elastic_pendulum(self) -> None:
        # From mpmath's odefun at 30 digits, on the equations of motion in x and y.
        [end] = self.example("elastic_pendulum", "--t-end", "5")
        self.assertAlmostEqual(end["r"], 1.172029963981689, delta=1e-12)
        self.assertAlmostEqual(end["theta"], -0.04199150389439988, delta=1e-12)
        self.assertLess(abs(end["energy_error"]), 1e-12)

    def test_lightest_body_escapes_and_energy_is_kept(self) -> None:
        bodies = self.example("three_body")
        kinetic = sum(b["body"] * (b["vx"] ** 2 + b["vy"] ** 2) / 2 for b in bodies)
        pairs = list(zip(bodies, bodies[1:] + bodies[:1]))
        sides = [math.hypot(a["x"] - b["x"], a["y"] - b["y"]) for a, b in pairs]
        binding = sum(a["body"] * b["body"] / side for (a, b), side in zip(pairs, sides))
        self.assertAlmostEqual(kinetic - binding, -769 / 60, delta=1e-11)
        self.assertGreater(sides[0], 20)
        self.assertLess(sides[1], 1.5)

    def test_short_run_has_no_encounter(self) -> None:
        self.assertEqual(len(self.example("three_body", "--t-end", "0.1", "--bits", "53")), 3)

    def test_impossible_values_are_refused(self) -> None:
        for name, flag in (("elastic_pendulum", "--k"), ("three_body", "--t-end")):
            with tempfile.TemporaryDirectory() as folder:
                run = subprocess.run([EXAMPLES / name, flag, "0"], cwd=folder, capture_output=True, text=True)
            self.assertEqual(run.returncode, 1)
            self.assertIn("must be positive", run.stderr)
