"""The programs with models from text. XPPAUT itself says what a file means."""

import csv
import math
import subprocess
import tempfile
import unittest
from decimal import Decimal
from pathlib import Path

from built import program

ROOT = Path(__file__).resolve().parents[2]
MODELS = ROOT / "examples/models"
SAMPLES = ROOT / "tests/fuzz/ode_text"  # they also seed the fuzzer
LORENZ = "par rho=28; !beta=8/3; x'=10*(y-x); y'=x*(rho-z)-y; z'=x*y-beta*z; init x=-15.8 y=-17.48 z=35.64"


class TextModels(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def call(self, name: str, *args: object) -> subprocess.CompletedProcess[str]:
        return subprocess.run([*program(name), *map(str, args)], cwd=self.folder, capture_output=True,
                              text=True, check=False)

    def table(self, name: str, *args: object) -> list[dict[str, str]]:
        run = self.call(name, *args)
        self.assertEqual(run.returncode, 0, run.stderr)
        return list(csv.DictReader(run.stdout.splitlines()))

    def test_agrees_with_xppaut(self) -> None:
        samples = sorted(SAMPLES.glob("*.ode"))
        self.assertGreaterEqual(len(samples), 10)
        for sample in samples:
            with self.subTest(sample.name):
                output = self.folder / "output.dat"
                output.unlink(missing_ok=True)  # XPPAUT would name it after a `set`, so ours is "output"
                subprocess.run(["xppaut", sample, "-silent"], cwd=self.folder, capture_output=True,
                               check=True)
                theirs = [float(word) for word in output.read_text().splitlines()[-1].split()]
                ours = self.table("simulate", sample, "--method", "taylor")[-1]
                self.assertEqual(len(ours), len(theirs))
                for (name, own), other in zip(ours.items(), theirs):
                    # XPPAUT stores floats, and prints eight digits of them.
                    self.assertAlmostEqual(float(own), other, delta=1.2e-7 * max(abs(other), 0.01), msg=name)

    def test_lorenz_has_the_digits_of_the_built_in_model(self) -> None:
        flags = ["--t-end", 10, "--digits", 60, "--set", "RHO=29"]
        typed = self.table("simulate", "--equations", LORENZ, *flags)[-1]
        built_in = self.table("simulate", "lorenz", *flags)[-1]
        self.assertLess(float(typed["radius"]), 1e-60)
        for name in "xyz":
            self.assertLess(abs(Decimal(typed[name]) - Decimal(built_in[name])), Decimal("2e-60"))

    def test_every_method(self) -> None:
        spring = ["--equations", "x'=v; v'=-x; aux e=x^2+v^2; init x=1; @ total=1, dt=0.0001"]
        choices = [["--method", name] for name in ("heun", "rk4", "verlet", "newmark", "gauss", "taylor",
                                                   "dopri5", "radau")]
        choices += [["--method", "rk4", "--bits", "512"], ["--enclose"], []]
        for flags in choices:
            with self.subTest(flags):
                end = self.table("simulate", *spring, *flags)[-1]
                self.assertAlmostEqual(float(end["x"]), math.cos(1), delta=1e-8)
                self.assertAlmostEqual(float(end["e"]), 1, delta=1e-8)

    def test_flags_override_the_text(self) -> None:
        text = ["--equations", "par a=1; x'=a*x; init x=1; @ t0=2, total=1, dt=0.5", "--method", "euler"]
        self.assertEqual(self.table("simulate", *text)[-1], {"t": "3", "x": "2.25"})
        flagged = self.table("simulate", *text, "--t-start", 0, "--dt", 1, "--set", "a=3", "--state", 2)
        self.assertEqual(flagged[-1], {"t": "1", "x": "8"})
        self.assertEqual(self.table("simulate", "--equations", "x'=0")[-1]["t"], "20")

    def test_events_are_never_left_out(self) -> None:
        ball = MODELS / "bouncing_ball.ode"
        end = self.table("simulate", ball, "--t-end", 1, "--set", "restitution=0.5")[-1]
        self.assertAlmostEqual(float(end["energy"]), 9.81 / 16, delta=1e-12)
        end = self.table("simulate", ball, "--t-end", 1, "--set", "restitution=0.5", "--enclose")[-1]
        self.assertAlmostEqual(float(end["energy"]), 9.81 / 16, delta=1e-12)
        run = self.call("simulate", ball, "--method", "rk4")
        self.assertEqual(run.returncode, 1)
        self.assertIn("event", run.stderr)
        stop = self.table("simulate", "--equations", "x'=1; global 1 x-2 {arret=1}")[-1]
        self.assertAlmostEqual(float(stop["t"]), 2, delta=1e-14)

    def test_radau_is_advised_only_where_it_is_quicker(self) -> None:
        def advice(equations: str) -> str:
            run = self.call("simulate", "--equations", equations, "--t-end", 20, "--every", 20, "--method",
                            "taylor")
            self.assertEqual(run.returncode, 0, run.stderr)
            return run.stderr

        self.assertIn("--method radau", advice("x'=-1e5*(x-cos(t))"))
        # It is stiff too, but every component reads all others, so the matrix is full.
        self.assertEqual(advice("m=sum(0,399)of(shift(x1,i')^2)/400; x[1..400]'=-500*(x[j]-cos(t))+m"), "")

    def test_chaos_tools(self) -> None:
        exponents = self.table("lyapunov", MODELS / "duffing.ode")
        self.assertAlmostEqual(sum(float(row["exponent"]) for row in exponents), -0.3, delta=1e-9)
        tops = self.table("poincare", MODELS / "bouncing_ball.ode", "--component", "V", "--direction", "down")
        self.assertEqual(list(tops[0]), ["t", "height", "v", "energy"])
        self.assertGreater(len(tops), 5)
        for bounces, top in enumerate(tops, 1):
            self.assertAlmostEqual(float(top["height"]), 0.81**bounces, delta=1e-12)

    def test_the_other_examples_run(self) -> None:
        self.assertEqual(len(self.table("simulate", MODELS / "lorenz96.ode", "--t-end", 1)[-1]), 42)
        self.assertEqual(self.table("simulate", MODELS / "driven_pendulum.ode")[-1]["t"], "500")

    def test_names_stay_text(self) -> None:
        path = self.folder / "it's `touch made` <b>&.ode"
        path.write_text("a.b'=1\nθ'=a.b\naux @SUM(1,\"2\")=t\n", encoding="utf-8")
        rows = self.table("simulate", path, "--plot", "p.png", "--html", "p.html", "--vtk", "vtk")
        self.assertEqual(list(rows[0]), ["t", "a.b", "θ", "'@SUM(1,\"2\")", "error"])
        self.assertEqual((self.folder / "p.png").read_bytes()[:4], b"\x89PNG")
        self.assertNotIn("<b>&", (self.folder / "p.html").read_text(encoding="utf-8"))
        self.assertFalse((self.folder / "made").exists())

    def test_a_mistake_is_one_line(self) -> None:
        (self.folder / "bad.ode").write_text("x'=omega\nomega'=-sin(x) - omga\n")
        for args, cause in [(["bad.ode"], 'bad.ode: line 2, column 18: unknown name "omga"'),
                            (["missing.ode"], "No such file"), (["."], "directory"), (list[str](), "MODEL"),
                            (["--equations", "x'=1", "--set", "a=1"], "no parameter")]:
            run = self.call("simulate", *args)
            self.assertNotEqual(run.returncode, 0)
            self.assertIn(cause, run.stderr)
            self.assertEqual((run.stdout, run.stderr.count("\n")), ("", 1))
