"""The program `simulate`.

reference_states.json holds final states from heyoka at two precisions; `decimals` digits of each are sure.
"""

import json
import math
import subprocess
import tempfile
import unittest
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

from built import program

CASES = json.loads(Path(__file__).with_name("reference_states.json").read_text(encoding="utf-8"))
REFERENCES = {case["name"]: case for case in CASES}
MODELS = "triple chain springs cart free_pendulum lorenz rossler henon_heiles arenstorf n_body".split()


def run(command: str, *more: str) -> "subprocess.CompletedProcess[str]":
    return subprocess.run([*program("simulate"), *command.split(), *more], capture_output=True, text=True,
                          timeout=120)


def table(command: str, *more: str) -> list[list[Fraction]]:
    done = run(command, *more)
    if done.returncode != 0:
        raise AssertionError(f"{command}: {done.stderr}")
    return [[Fraction(cell) for cell in line.split(",")] for line in done.stdout.splitlines()[1:]]


def gap(a: list[Fraction], b: list[Fraction]) -> float:
    return float(max(abs(x - y) for x, y in zip(a, b)))


def reference_error(name: str, flags: str) -> float:
    case = REFERENCES[name]
    settings = " ".join(f"--set {key}={value}" for key, value in case["set"].items())
    last = table(f"{case['model']} {settings} --state={case['state']} --t-end {case['t_end']} {flags}")[-1]
    return gap(last[1:], [Fraction(text) for text in case["final"]])


class Results(unittest.TestCase):
    def test_taylor_gives_every_sure_digit(self) -> None:
        for name, case in REFERENCES.items():
            with self.subTest(name):
                error = reference_error(name, "--method taylor --bits 400")
                self.assertLess(error, 10.0 ** -case["decimals"])

    def test_the_references_lie_within_the_printed_radius(self) -> None:
        for name, case in REFERENCES.items():
            for flags, widest in [("--digits 25", 1e-25), ("--enclose --bits 200", 1e-14)]:
                with self.subTest(name, flags=flags):
                    settings = " ".join(f"--set {key}={value}" for key, value in case["set"].items())
                    last = table(f"{case['model']} {settings} --state={case['state']} "
                                 f"--t-end {case['t_end']} {flags}")[-1]
                    error = gap(last[1:], [Fraction(text) for text in case["final"]])
                    self.assertLess(error, last[-1] + Fraction(10) ** -case["decimals"])
                    self.assertLess(last[-1], widest)

    def test_an_enclosure_prints_the_rows_that_it_has_proved(self) -> None:
        done = run("lorenz --state=-15.8,-17.48,35.64 --enclose --radius 1e-6 --t-end 20 --every 1")
        header, *lines = done.stdout.splitlines()
        self.assertEqual((done.returncode, header), (1, "t,x,y,z,radius"))
        self.assertRegex(done.stderr, "stopped at t = 9.*too wide")
        self.assertEqual([line.split(",")[0] for line in lines], [str(t) for t in range(10)])
        self.assertEqual(lines[0].split(",")[-1], "1.01e-6")

    def test_the_radius_is_empty_without_a_proof(self) -> None:
        done = run("--equations x'=sqrt(x)", "--digits=3", "--t-end=1")
        self.assertEqual((done.returncode, done.stdout.splitlines()[-1][-1]), (0, ","))
        self.assertRegex(done.stderr, "no proof.*the operand x of a root")

    def test_methods_approach_the_references_at_their_order(self) -> None:
        for name in REFERENCES.keys() - {"lorenz"}:  # which magnifies errors 1e39 times
            methods = [("heun", 2, 0.0001), ("rk4", 4, 0.002), ("newmark", 2, 0.0005), ("gauss", 4, 0.004)]
            if name == "springs_soft":
                methods += [("euler", 1, 0.00001), ("verlet", 2, 0.001), ("verlet --order 4", 4, 0.002),
                            ("verlet --order 8 --bits 128", 8, 0.002)]
            for method, order, dt in methods:
                with self.subTest(name, method=method):
                    coarse = reference_error(name, f"--method {method} --dt {dt}")
                    fine = reference_error(name, f"--method {method} --dt {dt / 2}")
                    self.assertAlmostEqual(math.log2(coarse / fine), order, delta=0.3)

    def test_the_true_triple_pendulum(self) -> None:
        angles = "1.47503715334222354153 0.55894450468309228507 1.59762752645326501498"
        last = table("triple --method taylor --bits 128 --t-end 10")[-1]
        self.assertLess(gap(last[1:], [Fraction(text) for text in angles.split()]), 1e-20)

    def test_any_number_of_bits(self) -> None:
        # RK4 multiplies the solution of x' = x by the series of exp(h) up to h^4.
        exact = sum(Fraction(1, 10 ** k * math.factorial(k)) for k in range(5)) ** 3
        for bits in (24, 54, 64, 1000, 4096):
            with self.subTest(bits):
                last = table(f"--equations x'=x --state 1 --dt 0.1 --t-end 0.3 --bits {bits}")[-1]
                self.assertLess(abs(last[1] - exact), Fraction(2) ** (8 - bits))

    def test_every_method_at_two_precisions(self) -> None:
        for model, method in [("triple", "rk4"), ("chain", "gauss"), ("springs", "verlet --order 6"),
                              ("cart --set f0=3", "newmark"), ("free_pendulum", "heun --project"),
                              ("arenstorf", "euler"), ("rossler", "taylor")]:
            command = f"{model} --method {method} --dt 0.0001 --t-end 0.00105 --bits"
            with self.subTest(model):
                self.assertLess(gap(table(f"{command} 512")[-1], table(f"{command} 700")[-1]), 1e-145)

    def test_every_model_runs_with_its_defaults(self) -> None:
        for model in MODELS:
            with self.subTest(model):
                header = run(f"{model} --t-end 0 --dt 1").stdout.splitlines()[0].split(",")
                first, last = table(f"{model} --t-end 0.1 --dt 0.00001")
                self.assertEqual(len(last), len(header))
                self.assertGreater(gap(first[1:], last[1:]), 1e-3)
                if model not in ("lorenz", "rossler"):
                    energy = header.index("energy")
                    self.assertAlmostEqual(first[energy], last[energy], places=8)

    def test_rows_come_at_the_start_every_interval_and_the_end(self) -> None:
        for flags, times in [("--t-end 1 --every 0.2", "0 0.2 0.4 0.6 0.8 1"), ("--t-start 2 --t-end 2", "2"),
                             ("--t-start 1 --t-end 0 --every 0.3", "1 0.7 0.4 0.1 0"),
                             ("--t-end -1", "0 -1")]:
            for method in ("rk4", "gauss", "taylor"):
                rows = table(f"cart --dt 0.07 --method {method} {flags}")
                self.assertEqual([row[0] for row in rows], [Fraction(text) for text in times.split()])

    def test_pictures(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            table("triple --t-end 1 --every 0.5", "--vtk", f"{folder}/v", "--html", f"{folder}/a.html",
                  "--plot", f"{folder}/a.png")
            frames = ElementTree.parse(f"{folder}/v/triple.pvd").findall(".//DataSet")
            self.assertEqual([frame.get("timestep") for frame in frames], ["0", "0.5", "1"])
            self.assertIn("<title>Triple pendulum", Path(folder, "a.html").read_text(encoding="utf-8"))
            self.assertEqual(Path(folder, "a.png").read_bytes()[1:4], b"PNG")


class DefaultRun(unittest.TestCase):
    LORENZ = "x'=10*(y-x); y'=x*(28-z)-y; z'=x*y-8*z/3; init x=1, y=1, z=1"

    def test_textbook_problems_come_out_right(self) -> None:
        for text, end, right in [("x'=v; v'=-1000^2*x; init x=1", "20", math.cos(20000)),
                                 ("v'=(5-v)/2e-5", "1e-4", 5 - 5 * math.exp(-5)),
                                 ("y'=2800*(cos(t)-y)-sin(t); init y=2", "1", math.cos(1)),
                                 ("x'=1e4*exp(-1e4*abs(t-5)); @ meth=euler, dt=1", "9", 2),
                                 (self.LORENZ, "50", -6.9617605115)]:
            with self.subTest(text):
                done = run(f"--t-end {end} --equations", text)
                header, _, last = (line.split(",") for line in done.stdout.splitlines())
                self.assertEqual((done.returncode, done.stderr, header[-1]), (0, "", "error"))
                self.assertAlmostEqual(float(last[1]), right, delta=1e-10)

    def test_the_references_lie_within_ten_times_the_error(self) -> None:
        for name, case in REFERENCES.items():
            with self.subTest(name):
                settings = " ".join(f"--set {key}={value}" for key, value in case["set"].items())
                flags = f"{settings} --state={case['state']} --t-end {case['t_end']}"
                last = table(f"{case['model']} {flags}")[-1]
                self.assertLess(gap(last[1:], [Fraction(text) for text in case["final"]]), 10 * last[-1])
                self.assertLess(last[-1], 1e-8)

    def test_the_arenstorf_orbit_closes(self) -> None:
        first, last = table("arenstorf --t-end 17.0652165601579625588917206249")
        self.assertLess(gap(first[1:5], last[1:5]), 1e-10)

    def test_more_bits_give_more_digits(self) -> None:
        _, x, error = table("--t-end 1 --bits 256 --equations", "x'=x; init x=1")[-1]
        self.assertLess(abs(x - sum(Fraction(1, math.factorial(k)) for k in range(80))), error)
        self.assertLess(error, 1e-70)

    def test_the_error_covers_the_further_columns(self) -> None:
        _, _, b, error = table("--t-end 100 --equations", "x'=-x; aux b=((1+x)-1)/x; init x=1")[-1]
        self.assertLessEqual(abs(b - 1), error)
        self.assertLess(error, 1e-10)

    def test_past_the_budget_one_line_says_from_when(self) -> None:
        done = run("--t-end 10000 --every 1000 --equations", self.LORENZ)
        self.assertEqual(done.returncode, 0)
        self.assertEqual([line.split(",")[-1] for line in done.stdout.splitlines()[2:]], ["inf"] * 10)
        self.assertRegex(done.stderr, r"^note: from t = \d.* no digit is left: --digits would need .*\n$")

    def test_a_failure_is_no_result(self) -> None:
        for text, cause in [("x'=-1/x; init x=1", "t = 0.5: "), ("x'=x^2; init x=1", "t = 1: "),
                            ("x'=sign(x)", "not unique")]:
            done = run("--t-end 20 --equations", text)
            self.assertEqual((done.returncode, done.stderr.count("\n")), (1, 1), done.stderr)
            self.assertIn(cause, done.stderr)

    def test_a_step_alone_means_rk4(self) -> None:
        self.assertEqual(run("lorenz --t-end 1 --dt 0.1").stdout,
                         run("lorenz --t-end 1 --dt 0.1 --method rk4").stdout)

    def test_a_text_may_lower_the_aim(self) -> None:
        pendulum = "x'=v; v'=-sin(x); init x=3"
        self.assertIn("fewer than 10 digits", run("--t-end 300000 --equations", pendulum).stderr)
        done = run("--t-end 300000 --equations", pendulum + "; @ TOLER=0.01")
        self.assertEqual((done.returncode, done.stderr), (0, ""))


class Input(unittest.TestCase):
    def test_flags_as_people_type_them(self) -> None:
        clean = table("chain --set l=1,2 --set g=9.8 --state=-1,2,0,0 --t-end 1 --method gauss")
        self.assertEqual(clean, table("--t-end 1. --set", " L = 1, 2", "--set", "G=49/5", "Chain", "--state",
                                      "\u22121, 2, 0, 0", "--method", "Gauss_Legendre"))

    def test_springs_start_preloaded_from_a_rigid_state(self) -> None:
        first, last = table("springs --set l=1 --set k=10 --rigid-state 0,0 --t-end 1")
        self.assertAlmostEqual(first[2], Fraction("0.6"))
        self.assertLess(gap(first[1:-1], last[1:-1]), 1e-14)

    def test_mistakes_get_one_line_that_says_what_was_expected(self) -> None:
        for command, cause in [
                ("quadruple", "triple|chain"), ("lorenz --set r=1", "sigma, rho, beta"),
                ("henon_heiles --set a=1", "none"), ("lorenz --set rho", "NAME=VALUE"),
                ("lorenz --set rho=2,8", "comma"), ("lorenz --state 1,2", "3 were expected"),
                ("triple --set l=1,1", "3 were expected"), ("chain --set l=1,1 --set m=1", "2 were expected"),
                ("triple --set m=1,0,1", "m2 must be positive"), ("springs --set k=-1", "k must be positive"),
                ("cart --set L=0", "L must be positive"), ("free_pendulum --set track=road", "rail|plane"),
                ("free_pendulum --state 0,0,0,0,0,-1,0,1,0,0,0,0", "along its track"),
                ("free_pendulum --state 0,0,0,0,0,0,0,0,0,0,0,0", "rod's length"),
                ("lorenz --state 1e999,0,0", "not finite"), ("lorenz --dt 0", "--dt"),
                ("lorenz --state 1e-400,0,0", "below the range"),
                ("lorenz --every -1", "--every"), ("lorenz --rigid-state 1,2", "springs"),
                ("triple --method verlet", "velocities"),
                ("arenstorf --method verlet --bits 128", "velocities"),
                ("lorenz --method newmark", "positions"), ("lorenz --order 4", "--method verlet"),
                ("lorenz --project", "free_pendulum")]:
            with self.subTest(command):
                done = run(f"{command} --t-end 1")
                self.assertGreater(done.returncode, 0)
                self.assertEqual((done.stdout, done.stderr.count("\n")), ("", 1), done.stderr)
                self.assertIn(cause, done.stderr)

    def test_a_run_that_fails_says_why_and_prints_no_nan(self) -> None:
        for flags, cause in [("--method verlet --dt 0.01", "finite"),
                             ("--method newmark --dt 0.05", "Newton")]:
            done = run(f"springs --t-end 1000 --every 0.1 {flags}")
            self.assertEqual(done.returncode, 1)
            self.assertIn(cause, done.stderr)
            self.assertNotRegex(done.stdout.lower(), "nan|inf")
