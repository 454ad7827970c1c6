"""Each call of the core, on a problem with a known answer."""

import csv
import math
import os
import subprocess
import tempfile
import unittest
import warnings
from fractions import Fraction
from pathlib import Path

import mpmath
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import furiko

# Its orbit is a circle of radius sqrt(mu), with the period 2 pi and the multiplier exp(-4 pi mu).
HOPF = "par mu=1; g=mu-x^2-y^2; x'=g*x-y; y'=g*y+x; init x=1"


class Runs(unittest.TestCase):
    def setUp(self):
        self.enterContext(mpmath.workprec(512))
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_the_googol_ensemble_has_the_bits_of_the_program(self):
        subprocess.run([Path(os.environ["FURIKO_EXAMPLES"]) / "googol", "--t-end", "5", "--out", self.folder],
                       check=True, capture_output=True)
        _, *rows = csv.reader((self.folder / "final.csv").read_text().splitlines())
        starts = furiko.offset_ensemble([1.6, 1.6, 1.6, 0, 0, 0], count=100, offset=1e-100)
        run = furiko.integrate_ensemble("triple", furiko.method("rk4", dt=0.005), starts, until=5, bits=512)
        self.assertEqual(run.mp[-1].tolist(), [[mpmath.mpf(each) for each in row[2:]] for row in rows])
        self.assertEqual(len(set(run.mp[-1, :, 0])), 100)
        self.assertIsNone(run.error)

    def test_ensembles_of_starts_and_of_parameters(self):
        cloud = furiko.cloud_ensemble([1], count=5, radius=0.5, shape="uniform", seed=3)
        self.assertTrue(len({x for x, in cloud}) == 5 and all(abs(x - 1) <= 0.5 for x, in cloud))
        run = furiko.integrate_ensemble(lambda t, y: -y, "taylor", cloud, until=1)
        assert_allclose(run["y0"][-1], np.array(cloud, dtype=float)[:, 0] / math.e)
        run = furiko.integrate_ensemble_to_digits("par a=0; x'=a*x; init x=1", parameters={"a": [1, "1/2"]},
                                                  until=2, digits=40)
        self.assertLess(max(abs(run.mp[-1, :, 0] - [mpmath.e ** 2, mpmath.e])), 1e-40)
        self.assertTrue(run.proved and run.error.max() <= 1.01e-40)

    def test_a_start_that_follows_a_parameter(self):
        text = "par a=1; x'=-x; x(0)=a"
        assert_array_equal(
            furiko.integrate_ensemble(text, "taylor", parameters={"a": [3, 4]}, until=1).y[0], [[3], [4]])
        for call in (lambda: furiko.enclose(text, parameter_radii={"a": 0.1}, until=1),
                     lambda: furiko.integrate_sensitivity(text, by=["a"], until=1)):
            with self.assertRaisesRegex(ValueError, "computes its start from a"):
                call()

    def test_events_as_people_write_them(self):
        def falling(t, y):
            return y[0]

        falling.terminal, falling.direction = True, -1
        for event in (falling, furiko.Event(lambda t, y: y[0] < 0, stop=True)):
            self.assertAlmostEqual(
                furiko.solve("x'=v; v'=-x", [1, 0], until=9, events=event).time, math.pi / 2)

    def test_a_run_to_digits_that_ends_early_prints_its_time(self):
        with self.assertWarnsRegex(furiko.FurikoWarning, "step_limit"):
            run = furiko.solve("lorenz", until=150, digits=60, max_steps=600)
        self.assertAlmostEqual(float(str(run.time)), run.t[-1])

    def test_the_energy_of_a_named_method(self):
        spring = furiko.from_hamiltonian(lambda q, p, t: (q @ q + p @ p) / 2, 1, [1, 0])
        assert_array_equal(
            furiko.solve(spring, method="euler", dt=1, until=2, every=1, columns=True)["energy"], [0.5, 1, 2])

    def test_a_named_method_runs_as_it_is(self):
        run = furiko.solve("x'=x", [1], method="euler", dt=0.5, until=1, every=0.5)
        assert_array_equal(run.y, [[1], [1.5], [2.25]])
        self.assertIsNone(run.error)

    def test_events_and_dense_output_with_many_bits(self):
        bounce = furiko.Event(lambda t, y: y[0], "down", reset=lambda t, y: [y[0], -y[1] / 2])
        top = furiko.Event(rate_of="h", direction="down")
        run = furiko.integrate("h'=v; v'=-2", "taylor", [1, 0], until=1.9, events=[bounce, top], bits=256,
                               keep_solution=True)
        self.assertEqual(run.events.direction.tolist(), ["down", "down"])
        self.assertLess(max(abs(run.events.time - [1, 1.5])), 1e-70)
        self.assertLess(max(abs(run.solution([0.1, 1.1])[0]
                                - [mpmath.mpf("0.99"), mpmath.mpf("0.09")])), 1e-70)

    def test_an_enclosure_holds_a_box_of_starts_and_parameters(self):
        run = furiko.enclose("par a=1; x'=a*x", [1], until=1, radius=0.01, parameter_radii={"a": 0.01})
        self.assertTrue(run.proved)
        self.assertTrue(1.01 * math.exp(1.01) - run.y[-1, 0] <= run.error[-1, 0] < 0.07)

    def test_the_ends_of_an_enclosure_are_rounded_outward(self):
        for bits in (53, 200):
            run = furiko.enclose("x'=1/(2*x); y'=-1/(2*x)", [1, -1], until=1, bits=bits)
            self.assertTrue(run.lower("x") ** 2 < 2 < run.upper(0) ** 2 < 2 + Fraction(2) ** (8 - bits))
            self.assertEqual([run.bounds(name, 3) for name in "xy"], ["[1.41, 1.42]", "[-1.42, -1.41]"])

    def test_a_checkpoint_resumes_with_all_samples(self):
        def run(**options):
            return furiko.solve("lorenz", until=60, method="rk4", dt=0.0005, bits=128, **options)

        calls = []
        first = run(checkpoint=self.folder / "saved", cancelled=lambda: calls.append(1) or len(calls) > 1)
        self.assertEqual(first.outcome, "cancelled")
        assert_array_equal(run(checkpoint=self.folder / "saved").mp, run().mp)

    def test_a_failure_is_false_and_a_warning(self):
        with warnings.catch_warnings(record=True, action="always") as caught:
            run = furiko.solve("x'=x^2", [1], until=2)
        self.assertFalse(run)
        self.assertRegex(str(caught[0].message), "singular at t = 1")


class Studies(unittest.TestCase):
    def test_derivatives_and_exponents(self):
        linear = furiko.model("par a=2; x'=a*x; y'=-y; init x=1, y=1")
        found = furiko.integrate_sensitivity(linear, until=1, by=["a"])
        assert_allclose(found.by_start, np.diag([math.e ** 2, 1 / math.e]))
        assert_allclose(found.by_parameter, [[math.e ** 2, 0]])
        assert_allclose(furiko.finite_time_exponents(linear, until=1).exponents, [2, -1])
        spectrum = furiko.lyapunov_spectrum(HOPF, until=200, transient=20,
                                            method=furiko.method("taylor", tolerance=1e-12))
        assert_allclose(spectrum.exponents, [0, -2], atol=1e-6)

    def test_sections(self):
        for options in ({"component": "y"}, {"surface": lambda t, y: y[1]}, {"period": "2*pi"}):
            direction = {} if "period" in options else {"direction": "up"}
            found = furiko.poincare_section(HOPF, until=13, transient=1, **options, **direction)
            assert_allclose(found.crossings.time, [2 * math.pi, 4 * math.pi])

    def test_a_horizon(self):
        found = furiko.find_horizon("lorenz", furiko.method("rk4", dt=0.01), until=50)
        self.assertTrue(5 < found.horizon < 30)

    def test_orbits(self):
        with mpmath.workdps(60):
            orbit = furiko.find_periodic_orbit(HOPF, period=6, bits=160, prove=True)
            self.assertLess(abs(orbit.period - 2 * mpmath.pi), 1e-40)
            self.assertLess(abs(orbit.multipliers[1] - mpmath.exp(-4 * mpmath.pi)), 1e-40)
        self.assertGreater(len(str(orbit.multipliers[1].real)), 45)
        assert_allclose(furiko.search_periodic_orbits(HOPF, loops=1).orbits.period, [2 * math.pi])
        points = furiko.follow_periodic_orbit(HOPF, period=6, parameter="mu", until=2).points
        assert_allclose(np.hypot(*points.state.T) ** 2, points.parameter)

    def test_equilibria(self):
        assert_allclose(furiko.find_equilibrium(HOPF, [0.01, 0]).eigenvalues, [1 + 1j, 1 - 1j])
        states = furiko.search_equilibria("x'=x-x^3", prove=True).equilibria.state
        assert_allclose(sorted(states[:, 0]), [-1, 0, 1], atol=1e-15)
        seen = []
        furiko.follow_equilibrium(HOPF, [0, 0], parameters={"mu": -1}, parameter="MU", until=1, cycles=True,
                                  found=seen.append)
        self.assertEqual([round(each.parameter, 9) for each in seen if each.kind == "hopf"], [0])
        self.assertAlmostEqual([each for each in seen if each.kind == "orbit"][-1].period, 2 * math.pi)

    def test_surveys_and_sweeps(self):
        basins = furiko.survey("par a=1; x'=a*x-x^3", axes={"a": (1, 2, 2), "x": (-1.5, 1.5, 4)},
                               measure="period")
        assert_allclose(basins.points.state[:, 0], np.outer([1, 2 ** 0.5], [-1, -1, 1, 1]).ravel())
        rates = furiko.survey("par a=1; x'=a*x; init x=1", axes={"a": (1, 3, 3)}, measure="ftle", until=1)
        assert_allclose(rates.values, [1, 2, 3])
        points = furiko.sweep(HOPF, parameter="mu", values=np.array([1.0, 4.0])).points
        assert_allclose(points.value ** 2, points.parameter)
