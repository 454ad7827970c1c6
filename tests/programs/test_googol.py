"""The googol example: its numbers, files, summary and refusals."""

import csv
import math
import re
import signal
from collections.abc import Sequence
from fractions import Fraction

from googol_runs import GOOGOL, TO_DIGITS, GoogolCase, contents

# Members 0 and 1 at t = 400, from an independent RK4 in MPFR.
AT_400 = [
    ["1.652976182437020783536227720441", "11.864668997931591802304426007870",
     "86.535720324579851507709377208299", "0.317714898718828076719696142798",
     "0.769067952890538172667829646561", "4.386612605168669121300603940763"],
    ["0.308151164603197123418723317227", "6.954893899170950025719670808634",
     "78.600517589016863426037490458317", "-1.717311740260213023894658662434",
     "2.439940557012534561894170174841", "-7.221023085033245657606748669101"],
]
# The true angles of member 0 at t = 10, from an independent Taylor integrator.
TRUE_AT_10 = ["1.47503715334222354153", "0.55894450468309228507", "1.59762752645326501498"]
SHORT = [GOOGOL, "--members=3", "--t-end=1"]


class Googol(GoogolCase):
    def table(self, name: str, header: str) -> list[list[Fraction]]:
        with open(self.folder / name, newline="", encoding="ascii") as file:
            names, *rows = csv.reader(file)
        self.assertEqual(",".join(names), header)
        return [[Fraction(text) for text in row] for row in rows]

    def final(self, out: str = "out/googol") -> list[list[Fraction]]:
        return self.table(f"{out}/final.csv", "member,t,theta1,theta2,theta3,omega1,omega2,omega3")

    def check_close(self, row: list[Fraction], expected: Sequence[str | Fraction], decimals: int) -> None:
        self.assertLess(max(abs(a - Fraction(b)) for a, b in zip(row, expected, strict=True)),
                        Fraction(1, 10**decimals))

    def test_two_members_to_the_end(self) -> None:
        summary = self.succeed([GOOGOL, "--members", "2"])
        for member, (row, expected) in enumerate(zip(self.final(), AT_400, strict=True)):
            self.assertEqual(row[:2], [member, 400])
            self.check_close(row[2:], expected, 25)

        spread = self.table("out/googol/spread.csv", "t,log10_spread")
        self.assertEqual([t for t, _ in spread], [Fraction(i, 20) for i in range(8001)])
        self.assertAlmostEqual(float(spread[0][1]), -100)
        last_gap = max(abs(float(a) - float(b)) for a, b in zip(*AT_400))
        self.assertAlmostEqual(float(spread[-1][1]), math.log10(last_gap))

        def figure(pattern: str) -> float:
            (text,) = re.findall(pattern + r"(-?[\d.]+(?:e-?\d+)?)", summary)
            return float(text)

        self.assertRegex(summary, r"SIMD engine \((scalar|avx2|avx512|neon)\), 512 bits")
        burst = figure("visibly different from t = ")
        self.assertTrue(310 < burst < 345, summary)
        self.assertAlmostEqual(figure("Growth rate: +"), 98 * math.log(10) / burst, delta=0.05)
        self.assertTrue(1e-5 < -figure("Energy drift: +") < 1e-4, summary)
        self.assertIn("out/googol/index.html", summary)
        page = self.results("out/googol")["index.html"].decode()
        for text in (summary, page):
            self.assertIn("not the true trajectories", text)

    def test_backends_agree(self) -> None:
        self.succeed(SHORT)
        for backend in ("cpp_bin_float", "gmp", "MPFR"):
            with self.subTest(backend):
                summary = self.succeed([*SHORT, "--backend", backend, "--out", backend])
                self.assertIn(f"{backend.lower()} on the plain path", summary)
                for row, expected in zip(self.final(backend), self.final(), strict=True):
                    self.check_close(row, expected, 148)

    def test_precision_is_chosen_at_run_time(self) -> None:
        self.succeed([*SHORT, "--bits=1000"])
        for backend in ("gmp", "mpfr"):
            self.succeed([*SHORT, "--bits=1000", "--threads=3", "--backend", backend, "--out", backend])
            self.check_close(self.final(backend)[2], self.final()[2], 295)

    def test_double(self) -> None:
        flags = [*SHORT, "--offset=1e-9", "--theta=-1, 1/3,2"]
        self.succeed(flags)
        self.assertRegex(self.succeed([*flags, "--bits=53", "--out=double"]), "double .*53 bits")
        self.check_close(self.final("double")[2], self.final()[2], 12)

    def test_taylor_is_true(self) -> None:
        summary = self.succeed([GOOGOL, "--method=taylor", "--members=2", "--t-end=10", "--bits=128",
                                "--offset=1e-9"])
        self.check_close(self.final()[0][2:5], TRUE_AT_10, 19)
        self.assertNotIn("not the true", summary)

    def test_digits(self) -> None:
        flags = [GOOGOL, "--method=taylor", "--members=12", "--t-end=10"]
        summary = self.succeed([*flags, "--digits=19"])
        self.check_close(self.final()[0][2:5], TRUE_AT_10, 19)
        self.assertGreaterEqual(int(re.findall(r"(\d+) decimals confirmed", summary)[0]), 19)
        radii = self.table("out/googol/proof.csv", "member,radius")
        self.assertEqual([member for member, radius in radii if 0 < radius < 1e-19], list(range(12)))
        self.assertIn("every member is proved", summary)
        self.assertIn("every member is proved", (self.folder / "out/googol/index.html").read_text())
        spread = self.table("out/googol/spread.csv", "t,log10_spread")
        self.assertEqual([t for t, _ in spread], [Fraction(i, 10) for i in range(101)])
        self.assertAlmostEqual(float(spread[0][1]), math.log10(11e-100), places=6)
        self.succeed(SHORT)
        self.assertFalse((self.folder / "out/googol/proof.csv").exists())

    def test_backward_mirrors_forward(self) -> None:
        self.succeed(SHORT)
        self.succeed([GOOGOL, "--members=3", "--t-end=-1", "--out=back"])
        _, t, *state = self.final("back")[1]
        self.assertEqual(t, -1)
        self.check_close(state[:3] + [-rate for rate in state[3:]], self.final()[1][2:], 148)

    def test_one_member_and_no_time(self) -> None:
        self.succeed([GOOGOL, "--members=1", "--t-end=0"])
        self.assertEqual(self.final(), [[0, 0, *[Fraction("1.6")] * 3, 0, 0, 0]])
        self.assertEqual(self.table("out/googol/spread.csv", "t,log10_spread"), [])

    def test_refusals_keep_earlier_results(self) -> None:
        self.succeed(SHORT)
        before = contents(self.folder)
        for flags, cause in [
            ("--bits=53", r"needs at least 33\d bits"),
            ("--bits=256", r"needs at least 33\d bits"),
            ("--backend=cpp_bin_float --bits=400", "512 only"),
            ("--digits=20", "needs --method taylor"),
            ("--digits=20 --method=taylor --bits=600", "leave out --bits"),
            ("--digits=20 --method=taylor --backend=gmp", "lanes only"),
            ("--theta=1,2", "3 angles"),
            ("--dt=0", "--dt must be positive"),
            ("--offset=0", "must not be zero"),
            ("--members=0", "--members"),
            ("--checkpoint=out/googol/../googol/final.csv", "result files"),
            ("--checkpoint-every=5", "is for --checkpoint"),
            ("--checkpoint=saved --checkpoint-every=-1", "negative"),
            ("--dt=5 --bits=53 --offset=1e-9", "member 0 stopped.*smaller --dt"),
        ]:
            with self.subTest(flags):
                self.check_fails(self.start([GOOGOL, *flags.split()]), cause)
                self.assertEqual(contents(self.folder), before)
        self.check_fails(self.start(SHORT, FURIKO_ISA="sse"), "FURIKO_ISA")

    def test_a_full_disk_keeps_all_earlier_results(self) -> None:
        self.succeed([GOOGOL, *TO_DIGITS])
        before = contents(self.folder)
        # The limit, in blocks of 512 bytes, leaves room for all but the page.
        limited = ["sh", "-c", 'ulimit -f 40 && exec "$@"', "sh", GOOGOL]
        for flags in [[*TO_DIGITS, "--theta=1,1,1"], ["--members=2", "--t-end=1"]]:
            with self.subTest(flags):
                self.check_fails(self.start([*limited, *flags]), "index.html.*too large")
                self.assertEqual(contents(self.folder), before)

    def test_ctrl_c_without_a_checkpoint_keeps_earlier_results(self) -> None:
        self.succeed(SHORT)
        before = contents(self.folder)
        process = self.start([GOOGOL])
        self.wait_until(process, (self.folder / "out/googol/spread.csv.partial").exists)
        process.send_signal(signal.SIGINT)
        self.check_fails(process, "interrupted.*nothing was saved")
        self.assertEqual(contents(self.folder), before)
