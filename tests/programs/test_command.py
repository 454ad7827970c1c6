"""What all subcommands of `furiko` share: help, slips, formulas and Ctrl-C."""

import re
import signal
import subprocess
import tempfile
import unittest
from fractions import Fraction
from pathlib import Path

from built import FURIKO, SUBCOMMANDS

ROOT = Path(__file__).resolve().parents[2]
# From tables.
PI = Fraction("3.14159265358979323846264338327950288419716939937510582097494459")
ROOT_OF_2 = Fraction("1.41421356237309504880168872420969807856967187537694807317667974")


class Command(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def call(self, *words: str) -> "subprocess.CompletedProcess[str]":
        return subprocess.run([FURIKO, *words], cwd=self.folder, capture_output=True, encoding="utf-8")

    def last_row(self, *words: str) -> list[Fraction]:
        done = self.call("simulate", *words)
        self.assertEqual(done.returncode, 0, done.stderr)
        return [Fraction(cell) for cell in done.stdout.splitlines()[-1].split(",")]

    def test_version_and_help(self) -> None:
        (version,) = re.findall(r"project\(furiko VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())
        for words in (["--version"], ["simulate", "--version"]):
            done = self.call(*words)
            self.assertEqual((done.returncode, done.stdout, done.stderr), (0, f"furiko {version}\n", ""))
        for flag in ("--help", "-h", "help"):
            done = self.call(flag)
            self.assertEqual((done.returncode, done.stderr), (0, ""))
            self.assertEqual(re.findall(r"^  (\w+) ", done.stdout, re.MULTILINE), SUBCOMMANDS)
        for name in SUBCOMMANDS:
            self.assertIn(f"furiko {name}", self.call(name, "--nonsense", "--help").stdout)
            self.assertIn("--equations", self.call("help", name).stdout)
        self.assertEqual((self.call().returncode, self.call().stdout), (2, ""))
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_what_would_be_misread_is_refused(self) -> None:
        derived = ["simulate", "--equations", "x'=v; v'=-x; init x=1; global 0 t {v=2*x}"]
        self.assertEqual(self.last_row(*derived[1:], "--times", "0")[1:3], [1, 2])
        self.assertEqual(self.last_row("lorenz", "--times", "2 - 1")[0], 1)
        for words, cause in [
                ([*derived, "--state", "x=3"], "give the whole state"),
                ([*derived, "--t-start", "1"], "needs --state"),
                ([*derived, "--state", "2", "3"], "with commas"),
                (["simulate", "lorenz", "--times", "-2 -1"], "one number or two"),
                (["simulate", "lorenz", "--t-end", "1", "--state", "x=2,X=3"], "twice"),
                (["simulate", "--equations", "x'=x; init x=1", "--t-end", "50", "--digits", "20"], "--bits"),
                (["sweep", "rossler", "--vary", "c=2:3:2", "--set", "c=5"], "leave it out of --set")]:
            with self.subTest(words):
                done = self.call(*words)
                self.assertNotEqual(done.returncode, 0)
                self.assertIn(cause, done.stderr)

    def test_slips_are_named(self) -> None:
        for command, cause in [
                ("simulat lorenz", "did you mean simulate?"), ("lorenz --t-end 1", "must come first"),
                ("simulate lorentz --t-end 1", "did you mean lorenz?"), ("simulate --t-end 1", "MODEL"),
                ("simulate lorenz --tend 1", "did you mean --t-end?"),
                ("simulate lorenz --T_END=1", "did you mean --t-end?"),
                ("simulate lorenz -t-end 1", "did you mean --t-end?"),
                ("simulate lorenz \u2013t-end 1", "did you mean --t-end?"),
                ("simulate lorenz t-end 1", "did you mean --t-end?"),
                ("simulate lorenz --t-end", "--t-end needs a value"),
                ("simulate lorenz --t-end --every 1", "--t-end needs a value"),
                ("simulate lorenz --t-end 1 --t-end 2", "twice"), ("simulate lorenz --t-end 1,5", "comma"),
                ("simulate lorenz --t-end 1 --state 1, 2, 3", "quotes"),
                ("simulate lorenz --t-end 2pi", "2*pi"), ("simulate lorenz --t-end 1 --state w=1", "x,y,z"),
                ("simulate lorenz --t-end 1 --method rk45", "did you mean rk4?"),
                ("simulate lorenz --t-end 1 --backend gmp", 'no flag "--backend"'),
                ("lyapunov lorenz --digits 5", 'no flag "--digits"'), ("sweep lorenz", "--vary"),
                ("orbit lorenz --state 1,1,1 --period 1 --loops 3", "--loops is for a search")]:
            with self.subTest(command):
                done = self.call(*command.split())
                self.assertGreater(done.returncode, 0)
                self.assertEqual((done.stdout, done.stderr.count("\n")), ("", 1), done.stderr)
                self.assertIn(cause, done.stderr)

    def test_formulas_and_named_values(self) -> None:
        text = ["--equations", "par a=0, b=0; x'=a; y'=b; z'=0; init z=7"]
        t, x, y, z, radius = self.last_row(*text, "--t-end", "2*pi", "--set", "a=1/2, B=max(1,2)",
                                           "--state", "Y=-sqrt(2)", "--digits", "5*10")
        self.assertLess(radius, 1e-50)
        for found, true in [(t, 2 * PI), (x, PI), (y, 4 * PI - ROOT_OF_2), (z, 7)]:
            self.assertLess(abs(found - Fraction(str(true))), 1e-50)
        self.assertEqual(self.last_row("chain", "--set", "l=1,2,m=3,4", "--state", "omega2=1", "--t-end=1"),
                         self.last_row("chain", "--set", "l=1,2", "--set", "m=3,4", "--t-end", "1",
                                       "--state", "1.6,1.6,0,1"))

    def test_ctrl_c_keeps_what_there_is(self) -> None:
        for command, picture in [("simulate lorenz --dt 0.0001 --every 10 --plot p.png", "p.png"),
                                 ("poincare lorenz", "out/poincare/poincare.png")]:
            with self.subTest(command), subprocess.Popen(
                    [FURIKO, *command.split(), "--t-end", "1e8"], cwd=self.folder, text=True,
                    stdout=subprocess.PIPE, stderr=subprocess.PIPE) as running:
                assert running.stdout and running.stderr
                first = [running.stdout.readline() for _ in range(3)]
                running.send_signal(signal.SIGINT)
                rows = first + running.stdout.readlines()
                self.assertEqual(running.wait(), 1)
                self.assertIn("cancelled", running.stderr.read())
                self.assertEqual({(row.count(","), row[-1]) for row in rows}, {(3, "\n")})
                self.assertTrue((self.folder / picture).read_bytes().startswith(b"\x89PNG"))

    def test_a_limit_of_steps_is_no_success(self) -> None:
        for command in ["lyapunov lorenz", "poincare lorenz", "sweep lorenz --vary rho=20:30:2",
                        "simulate lorenz --t-end 50 --digits 9", "orbit lorenz --period 1.56"]:
            with self.subTest(command):
                done = self.call(*command.split(), "--max-steps", "3")
                self.assertEqual(done.returncode, 1)
                self.assertIn("number of steps", done.stderr)


if __name__ == "__main__":
    unittest.main()
