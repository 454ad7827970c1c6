"""The programs lyapunov, poincare, horizon and flip_map."""

import csv
import math
import subprocess
import tempfile
import unittest
from fractions import Fraction
from pathlib import Path

from built import program


class ChaosPrograms(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def launch(self, command: str) -> "subprocess.CompletedProcess[str]":
        name, *args = command.split()
        return subprocess.run([*program(name), *args], cwd=self.folder, capture_output=True, text=True)

    def table(self, command: str) -> list[list[str]]:
        """What a program prints. It must also succeed, and write its picture."""
        run = self.launch(command)
        self.assertEqual(run.returncode, 0, run.stderr)
        name = command.split()[0]
        self.assertEqual((self.folder / "out" / name / f"{name}.png").read_bytes()[:4], b"\x89PNG")
        return list(csv.reader(run.stdout.splitlines()))

    def test_lyapunov_at_an_equilibrium_gives_the_eigenvalues(self) -> None:
        header, *rows = self.table("lyapunov lorenz --set rho=20 --state 0,0,0 --t-end 20 --transient 10")
        self.assertEqual(header, ["index", "exponent", "uncertainty"])
        self.assertEqual([row[0] for row in rows], ["0", "1", "2"])
        root = math.sqrt(81 + 40 * 20)
        for row, right in zip(rows, [(root - 11) / 2, -8 / 3, (-root - 11) / 2]):
            self.assertAlmostEqual(float(row[1]), right, delta=1e-10)
            self.assertLess(float(row[2]), 1e-10)

    def test_lyapunov_with_more_bits(self) -> None:
        rows = self.table("lyapunov lorenz --bits 128 --t-end 5")[1:]
        self.assertLess(abs(sum(Fraction(row[1]) for row in rows) + Fraction(41, 3)), 1e-34)

    def test_poincare_keeps_the_energy_and_the_direction(self) -> None:
        def energy(x: Fraction, y: Fraction, vx: Fraction, vy: Fraction) -> Fraction:
            return (vx * vx + vy * vy + x * x + y * y) / 2 + x * x * y - y**3 / 3

        start = "0,-0.1,0.49,0"
        for bits, tolerance, end, direction in [(53, 1e-14, 60, "up"), (200, 1e-57, -60, "down")]:
            header, *rows = self.table(f"poincare henon_heiles --state {start} --bits {bits} --t-end={end} "
                                       f"--component 0 --value 1/10 --direction {direction}")
            self.assertEqual(header, ["t", "x", "y", "vx", "vy"])
            self.assertGreater(len(rows), 6)
            for t, x, y, vx, vy in (map(Fraction, row) for row in rows):
                self.assertTrue(0 < t / end < 1)
                self.assertLess(abs(x - Fraction(1, 10)), tolerance)
                self.assertEqual(vx > 0, direction == "up")
                drift = energy(x, y, vx, vy) - energy(*map(Fraction, start.split(",")))
                self.assertLess(abs(drift), tolerance)

    def test_poincare_without_crossings_prints_the_header(self) -> None:
        rows = self.table("poincare lorenz --component 2 --value 999 --t-end 5")
        self.assertEqual(rows, [["t", "x", "y", "z"]])

    def test_more_bits_help_only_taylor(self) -> None:
        rows = self.table("horizon --t-end 50 --dt 0.01")[1:]
        horizons = {(method, bits): time for method, bits, time in rows}
        self.assertEqual(len(horizons), 8)
        self.assertEqual(horizons["rk4", "53"], horizons["rk4", "512"])
        self.assertLess(float(horizons["rk4", "53"]), 25)
        self.assertAlmostEqual(float(horizons["taylor", "53"]), 53 * math.log(2) / 0.9056, delta=8)
        self.assertEqual(horizons["taylor", "128"], "")

    def test_the_flip_map_is_symmetric(self) -> None:
        self.table("flip_map --size 11 --t-end 10")
        rows = list(csv.reader((self.folder / "out/flip_map/flip_map.csv").read_text().splitlines()))[1:]
        self.assertEqual(len(rows), 121)
        self.assertEqual(rows[60], ["0", "0", ""])
        self.assertGreater(sum(row[2] != "" for row in rows), 30)
        for row, mirrored in zip(rows, reversed(rows)):
            self.assertAlmostEqual(float(row[2] or -1), float(mirrored[2] or -1), delta=1e-6)

    def test_failures_name_their_cause(self) -> None:
        for command, cause in [("lyapunov lorenz --t-end 5 --transient 5", "transient"),
                               ("lyapunov henon_heiles --state 0,0,1,1", "blow-up"),
                               ("poincare henon_heiles --state 0,0,1,1", "blow-up"),
                               ("poincare lorenz --component 3", "component"),
                               ("poincare lorenz --direction left", "up|down|both"),
                               ("horizon --dt 0", "--dt"),
                               ("flip_map --size 1", "--size")]:
            with self.subTest(command):
                run = self.launch(command)
                self.assertGreater(run.returncode, 0)
                # A section keeps the crossings that it has, and draws them.
                self.assertEqual(run.stderr.count("\n"), 1 + ("poincare.png" in run.stderr), run.stderr)
                self.assertIn(cause, run.stderr.splitlines()[-1])


if __name__ == "__main__":
    unittest.main()
