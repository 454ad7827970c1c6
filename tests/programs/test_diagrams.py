"""The subcommands equilibrium and survey, and what the others do about settling."""

import csv
import math
import signal
import subprocess
import tempfile
import unittest
from decimal import Decimal
from pathlib import Path

from built import program

MODELS = Path(__file__).resolve().parents[2] / "examples/models"


class Diagrams(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.remarks = ""

    def command(self, name: str, *args: object) -> list[str]:
        return [*program(name), *map(str, args), "--out", str(self.folder)]

    def table(self, name: str, *args: object, picture: str = "png") -> list[dict[str, str]]:
        run = subprocess.run(self.command(name, *args), capture_output=True, text=True, check=False)
        self.assertEqual(run.returncode, 0, run.stderr)
        self.assertGreater((self.folder / f"{name}.{picture}").stat().st_size, 2000)
        self.remarks = run.stderr
        rows = list(csv.DictReader(run.stdout.splitlines()))
        self.assertFalse([row for row in rows if None in row or None in row.values()])
        return rows

    def test_one_command_draws_the_diagram_of_hodgkin_and_huxley(self) -> None:
        rows = self.table("equilibrium", MODELS / "hodgkin_huxley.ode", "--follow", "i=200", "--cycles",
                          "--format", "svg", picture="svg")
        self.assertEqual(list(rows[0])[:8], ["kind", "parameter", "v", "m", "h", "n", "unstable", "radius"])
        self.assertEqual([(row["parameter"], row["criticality"]) for row in rows if row["kind"] == "hopf"],
                         [("9.779337995393126", "subcritical"), ("154.526333665808", "supercritical")])
        # Rinzel and Miller (1980) have these three folds.
        self.assertEqual([round(float(row["parameter"]), 2) for row in rows if row["kind"] == "cycle_fold"],
                         [7.85, 7.92, 6.26])
        self.assertAlmostEqual(float(rows[-1]["parameter"]), 154.526, delta=0.01)
        picture = (self.folder / "equilibrium.svg").read_text(encoding="utf-8")
        for words in ("unstable equilibrium", "stable orbit", "subcritical Hopf", "fold", "period"):
            self.assertIn(words, picture)

    def test_printed_radii_hold_the_equilibria_and_their_folds(self) -> None:
        rows = self.table("equilibrium", "lorenz", "--prove")
        self.assertEqual([(row["unstable"], row["stability"]) for row in rows],
                         [("2", "unstable"), ("1", "unstable"), ("2", "unstable")])
        self.assertLessEqual(abs(Decimal(rows[2]["x"]) - Decimal(72).sqrt()), Decimal(rows[2]["radius"]))

        rows = self.table("equilibrium", "--equations", "par A=-1, b=1; x'=a+b*x-x^3; init x=-1", "--prove",
                          "--follow", "a=1", "--curve", "B=2", "--format", "pdf", picture="pdf")
        self.assertEqual((self.folder / "curves.pdf").read_bytes()[:4], b"%PDF")
        folds = [row for row in rows if row["kind"] == "fold"]
        self.assertGreater(len(folds), 20)
        for row in folds:
            truth = (4 * Decimal(row["b"]) ** 3 / 27).sqrt()
            self.assertLessEqual(abs(abs(Decimal(row["parameter"])) - truth), Decimal(row["radius"]))

    def test_points_come_as_they_are_found_and_stay_after_ctrl_c(self) -> None:
        command = self.command("equilibrium", MODELS / "hodgkin_huxley.ode", "--follow", "i=200", "--cycles",
                               "--bits", 128)
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
            assert run.stdout
            next(line for line in run.stdout if line.startswith("cycle,"))
            run.send_signal(signal.SIGINT)
            remarks = run.communicate(timeout=60)[1]
        self.assertEqual(run.returncode, 1)
        self.assertIn("cancelled", remarks)
        self.assertTrue((self.folder / "equilibrium.png").exists())

    def test_each_measure_of_a_survey_is_printed_and_drawn(self) -> None:
        wells = ["--equations", "par m=1; x'=m*x-x^3"]
        for axes in (["--vary", "X=-1:1:4"], ["--vary", "x=-1:1:4", "--vary", "m=1:2:3"]):
            for row in self.table("survey", *wells, *axes, "--measure", "basin"):
                self.assertEqual((row["basin"], row["attractor"]),
                                 (str(int(float(row["x"]) > 0)), "equilibrium"))
            for row in self.table("survey", *wells, *axes, "--measure", "lyapunov"):
                self.assertAlmostEqual(float(row["lyapunov"]), -2 * float(row.get("m", 1)), delta=1e-9)
            self.assertEqual(
                {row["status"]
                 for row in self.table("survey", *wells, *axes, "--measure", "period")}, {"settled"})
        # The start is a formula of the parameter, and two of the runs blow up.
        rows = self.table("survey", "--equations", "par a=1; x'=x^2; init x=a", "--vary", "a=-1:2:4",
                          "--measure", "ftle", "--t-end", 2)
        self.assertEqual([row["status"] for row in rows], ["finished", "finished", "failed", "failed"])
        self.assertAlmostEqual(float(rows[0]["ftle"]), -math.log(3), delta=1e-14)
        self.assertIn("2 of the runs have failed; the first, at a = 1", self.remarks)

    def test_a_sweep_settles_or_says_that_it_has_not(self) -> None:
        resonant = ["--equations", "par g=0.002; x'=v; v'=-x-g*v+sin(t)", "--vary", "g=0.002:1e-6:2"]
        rows = self.table("sweep", *resonant)
        self.assertEqual({(row["g"], row["settled"]) for row in rows}, {("0.002", "1"), ("1e-06", "0")})
        self.assertAlmostEqual(float(rows[0]["x"]), -500, delta=1e-5)
        self.table("sweep", *resonant, "--transient", 1000)
        self.assertIn("not settled for g = 0.002, 1e-6", self.remarks)

    def test_lyapunov_outlasts_a_short_total(self) -> None:
        rows = self.table("lyapunov", "--equations", "x'=v; v'=(1-x^2)*v-x; init x=0.001; @ total=30")
        self.assertLessEqual(abs(float(rows[0]["exponent"])), float(rows[0]["uncertainty"]))
        self.assertIn("dimension 1\n", self.remarks)

    def test_a_stroboscopic_section_is_proved(self) -> None:
        rows = self.table("poincare", "--equations", "par w=2; x'=cos(w*t)-x; init x=0.2", "--period",
                          "2*pi/w", "--t-end", "3*pi", "--digits", 30)
        self.assertEqual([round(float(row["t"]) / math.pi, 12) for row in rows], [1, 2, 3])
        for row in rows:
            self.assertLessEqual(abs(Decimal(row["x"]) - Decimal("0.2")), Decimal(row["radius"]))

    def test_failures_name_their_cause(self) -> None:
        for args, cause in [(["equilibrium", "--equations", "x'=1+x^2"], "no equilibrium was found"),
                            (["equilibrium", "--equations", "x'=-x^3", "--prove"], "no proof"),
                            (["equilibrium", f"{MODELS}/duffing.ode"], "depends on the time"),
                            (["equilibrium", "lorenz", "--cycles"], "--follow"),
                            (["equilibrium", "lorenz", "--follow", "rho=40", "--max-points", "3"],
                             "--max-points"),
                            (["survey", "lorenz", "--vary", "r=1:2:2", "--measure", "ftle"], "no parameter"),
                            (["survey", "lorenz", "--vary", "x=1:2:2"], "--measure"),
                            (["poincare", "lorenz", "--period", "1", "--value", "2"], "--period")]:
            with self.subTest(args):
                run = subprocess.run(self.command(*args), capture_output=True, text=True, check=False)
                self.assertIn(run.returncode, (1, 2))
                self.assertIn(cause, run.stderr.splitlines()[-1])
