"""Models from every source, and numbers of every kind. The true values are mpmath's."""

import math
import pickle
import tempfile
import unittest
from decimal import Decimal
from fractions import Fraction
from math import atan2
from pathlib import Path

import mpmath
import numpy as np
import scipy.special
from numpy.testing import assert_allclose

import furiko


def in_place(t, y):
    rates = np.zeros_like(y)
    rates[1:] += np.diff(y)
    rates[:-1] -= 2 * y[1:]
    rates *= 2
    return rates + y


def with_branches(t, y):
    if y[0] > 1 and t < 1:
        return [max(y[1], 0), min(y), 1]
    return y if y[2] else -y


def spring(x):
    return -math.sin(x) * math.sqrt(2) + atan2(x, 2)


def with_floats(t, y):
    rates = np.empty(3)
    rates[0], rates[1:] = spring(y[0]), np.array([y[2], math.pow(2, t)], dtype=float)
    rates += np.ones(3) * np.asarray(y, dtype=float)[np.zeros(3, dtype=int)]
    return rates


MATRIX = np.array([[0, 1.5, 0], [-2, 0, 0.25], [1, 1, 1]])
FUNCTIONS = [
    in_place, with_branches, with_floats, lambda t, y: np.linalg.solve(
        np.array([[0, 2, t], [3, y[0] ** 2, 0], [-t, 0, 9]]), y) + np.linalg.inv(np.ones((1, 1)))[0],
    lambda t, y: MATRIX @ y + np.dot(y, MATRIX) + y.dot(y), lambda t, y: np.cross(y, [1, 2, 3]),
    lambda t, y: np.where(y > 0.5, y ** 2, -np.roll(y, 1)), lambda t, y: np.where((t > 1) & ~(t >= 2), y, 0),
    lambda t, y: y / np.linalg.norm(y) ** 3, lambda t, y: np.concatenate([y[1:], [np.sum(y) + y.mean()]]),
    lambda t, y: np.clip(y, 0, 1) + np.clip(t, 1, None) + y.max() + np.prod(y), lambda t, y: (y > 0) * t +
    (y[0] < 1) * 2,
    lambda t, y: [t % 0.7, y[0] // 0.3, np.heaviside(y[1], 0.5) + np.sign(y[2])],
    lambda t, y: 2 ** y - abs(y) ** 1.5, lambda t, y: np.sin(np.array([y[0], y[1] * t, y[2]])),
    lambda t, y: np.float64(2) * y[0] - np.ones(3) * t,
    lambda t, y: scipy.special.erf(y) + scipy.special.expit(t), lambda t, y: np.outer(y, y).sum(axis=1),
    lambda t, y: np.sin(y[:, None] - y[None, :]).sum(0) + np.deg2rad(y),
    lambda t, y: np.polyval([1, 2, 3], y),
    lambda t, y: np.interp(y, [-1, 0, 0, 0.5, 2], [3, 1, -1, t, 2], left=7),
    lambda t, y: [np.isscalar(t) * 1.0, math.floor(t), np.cumsum(y)[2]],
    *(lambda t, y, f=f: f(np.tanh(y) / 3 + 0.5)
      for f in (np.sqrt, np.cbrt, np.exp, np.exp2, np.expm1, np.log, np.log2, np.log10, np.log1p, np.sin,
                np.cos, np.tan, np.sinh, np.cosh, np.arcsin, np.arccos, np.arctan, np.arcsinh, np.arctanh,
                np.square, np.reciprocal, np.negative)),
    *(lambda t, y, f=f: f(3 * y)
      for f in (np.floor, np.ceil, np.trunc, np.fabs, lambda x: np.arccosh(2 + x * x))),
    *(lambda t, y, f=f: f(y, t - 1) for f in (np.arctan2, np.hypot, np.minimum, np.maximum, np.fmin, np.fmax,
                                              np.copysign, np.fmod, np.mod, np.subtract, np.divide))]


class Recording(unittest.TestCase):
    def test_a_recording_gives_what_its_function_gives(self):
        chance = np.random.default_rng(1)
        for number, function in enumerate(FUNCTIONS):
            with self.subTest(number):
                model = pickle.loads(pickle.dumps(furiko.model(function, [0.3, 0.6, 0.9])))
                for t, y in zip(chance.uniform(0, 3, 30), chance.normal(0, 1.5, (30, 3))):
                    assert_allclose(model(t, y), function(t, y.copy()), rtol=1e-12, atol=1e-14)

    def test_a_brief_pulse_behind_an_if_is_found(self):
        run = furiko.solve(lambda t, y: 1 if 7 < t < 7.001 else 0, [0], until=1000)
        self.assertTrue(run.recorded and run.proved)
        self.assertAlmostEqual(run.y[-1, 0], 0.001, delta=1e-17)

    def test_any_other_function_is_called_and_the_result_says_why(self):
        def swallowing(t, y):
            try:
                return -float(y[0])
            except TypeError:
                return 0

        for function, why in [(swallowing, "into a float"),
                              (lambda t, y: -y * [1, 1][int(t)], "whole number"),
                              (lambda t, y: -y if isinstance(t, float) else y, "something else"),
                              (lambda t, y: -y * scipy.special.j0(0 * y + 0 * t * t), "calls j0")]:
            with self.subTest(why):
                run = furiko.solve(function, [1], until=1)
                self.assertFalse(run.recorded)
                self.assertIn(why, run.execution.reason)
                self.assertLess(abs(run.y[-1, 0] - math.exp(-1)), run.error[-1, 0])
                with self.assertRaisesRegex(ValueError, why):
                    furiko.solve(function, [1], until=1, digits=20)

    def test_a_called_function_that_is_all_rounding_error_at_first(self):
        run = furiko.solve(lambda t, y: 1 - math.cos(float(t)), [0], until=0.5)
        self.assertLess(abs(run.y[-1, 0] - (0.5 - math.sin(0.5))), min(run.error[-1, 0], 1e-12))

    def test_defaults_are_parameters_unless_they_count(self):
        model = furiko.model(lambda t, y, rate=2, power=3: -rate * y ** power, [-1], names=["u"])
        self.assertEqual(model.parameters, {"rate": 2, "power": 3})
        assert_allclose(furiko.solve(model, until=1, parameters={"rate": 4})["u"][-1], -1 / 3)
        self.assertTrue(furiko.solve(lambda t, y, n=2: [-y[i] for i in range(n)], [1, 1], until=1).recorded)


class Sources(unittest.TestCase):
    def setUp(self):
        self.enterContext(mpmath.workdps(80))

    def test_a_file_and_its_pickle_that_outlives_it(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "my decay.ode"
            path.write_bytes(b"\xef\xbb\xbfpar K=2\r\nx'=-K*x\r\naux twice=2*x\r\ninit x=1\r\n@ total=3\r\n")
            saved = [pickle.dumps(furiko.model(each, parameters={"k": "1/3"})) for each in (path, str(path))]
        for model in map(pickle.loads, saved):
            run = furiko.solve(model, digits=40, columns=True)
            self.assertLess(abs(run.mp_of("twice")[-1] - 2 / mpmath.e), 1e-40)
            self.assertEqual((run.t[-1], run.y.shape, run["X"][0]), (3, (501, 1), 1))

    def test_mechanics(self):
        quarter = mpmath.ellipk(mpmath.mpf(1) / 2) / 2
        lowest = furiko.Event(lambda t, y: y[0], stop=True)
        for model in (furiko.from_lagrangian(lambda q, v, t, g=1: v @ v / 2 + g * np.cos(q[0]), 1,
                                             parameters={"g": 4}),
                      furiko.from_hamiltonian(lambda q, p, t: p[0] ** 2 / 2, ["a"],
                                              forces=lambda q, p, t: -4 * np.sin(q))):
            run = furiko.solve(pickle.loads(pickle.dumps(model)), ["pi/2", 0], until=9, events=[lowest],
                               digits=40)
            self.assertEqual(run.outcome, "stopped")
            self.assertLess(abs(run.time - quarter), 1e-40)

    def test_the_catalogue(self):
        self.assertIn("lorenz", furiko.built_in_models().name)
        self.assertEqual(len(furiko.model(" Chain ", settings="l=1,1, m=1,1").names), 4)
        assert_allclose(furiko.model("lorenz", {"z": 3}).with_parameters(rho=2)(0, [1, 2, 3]), [10, -3, -6])

    def test_mistakes_are_named(self):
        mistakes = [
            (lambda: furiko.model("lorentz"), ValueError, "did you mean lorenz"),
            (lambda: furiko.model("missing.ode"), FileNotFoundError, "missing.ode"),
            (lambda: furiko.model("x'=sin(x"), ValueError, "line 1"),
            (lambda: furiko.model("lorenz", parameters={"r": 1}), ValueError, "sigma"),
            (lambda: furiko.solve("lorenz", [1, 2], until=1), ValueError, "2 values"),
            (lambda: furiko.solve("lorenz", {"w": 2}, until=1), ValueError, "x,y,z"),
            (lambda: furiko.solve("lorenz", untill=1), TypeError, "untill.*until"),
            (lambda: furiko.solve("lorenz"), ValueError, "give until"),
            (lambda: furiko.solve("lorenz", until="1/0"), ValueError, "until"),
            (lambda: furiko.solve("lorenz", until=1, bits=3), ValueError, "bits"),
            (lambda: furiko.solve("lorenz", until=1, method="rk5"), ValueError, "rk4"),
            (lambda: furiko.solve(lambda t, y: y, until=1), ValueError, "needs a start"),
            (lambda: furiko.solve(lambda t, y: y[5], [1], until=1), IndexError, "5"),
            (lambda: furiko.solve(lambda t, y: [y[1]], [1, 2], until=1), ValueError, "1 values"),
            (lambda: furiko.solve("lorenz", until=1, every=1e-10), ValueError, "4 GB"),
            (lambda: furiko.solve("lorenz", until=1, times=[]), ValueError, "empty"),
            (lambda: furiko.integrate("lorenz", [1, 1, 1], until=1), TypeError, "method"),
            (lambda: furiko.survey("lorenz", axes={"x": [10, 20, 30]}), TypeError, "tuple"),
            (lambda: furiko.sweep("lorenz", parameter="rho", values=(10, 20, 30)), TypeError, "tuple"),
            (lambda: furiko.survey("lorenz", axes={"x": (0, 1, 2)}, measure="x"), ValueError, "ftle")]
        for call, kind, cause in mistakes:
            with self.subTest(cause), self.assertRaisesRegex(kind, cause):
                call()


class Numbers(unittest.TestCase):
    def setUp(self):
        self.enterContext(mpmath.workdps(1300))

    def test_no_digit_is_lost_on_the_way(self):
        third, tenth = mpmath.mpf(1) / 3, mpmath.mpf(1) / 10
        for given, meant in [(0.1, tenth), (np.float32(0.1), tenth), (np.float64(-0.1), -tenth),
                             (" 1/3", third), (Decimal("0.1"), tenth), (Fraction(-1, 3), -third),
                             (-third, -third), (np.int8(3), 3), ("sqrt(2)", mpmath.sqrt(2)),
                             (10 ** 40 + 1, 10 ** 40 + 1), (1e-300, tenth ** 300),
                             (Fraction(1, 10 ** 500), tenth ** 500), (-10 ** 500, -10 ** 500), (0, 0)]:
            with self.subTest(given=str(given)[:20]):
                run = furiko.solve("par a=0; x'=a", [given], parameters={"a": given}, times=[1], bits=4000)
                self.assertIsInstance(run.mp[0, 0], mpmath.mpf)
                for value in (run.mp[0, 0], run.state[0], pickle.loads(pickle.dumps(run)).mp[0, 0]):
                    self.assertLessEqual(abs(value - 2 * meant), abs(meant) * tenth ** 1200)

    def test_a_constant_of_mpmath_is_not_frozen_at_its_present_precision(self):
        with mpmath.workdps(15):
            run = furiko.solve("x'=0", [mpmath.pi], until=1, digits=100)
        self.assertLess(abs(run.mp[-1, 0] - mpmath.pi), 1e-100)

    def test_constants_in_a_function(self):
        run = furiko.solve(lambda t, y: 0.1 * y + Fraction(1, 3) * y + y * Decimal("0.2"), [1], until=3,
                           digits=400)
        self.assertLess(abs(run.mp[-1, 0] - mpmath.exp(mpmath.mpf(19) / 10)), mpmath.mpf(10) ** -400)
        self.assertTrue(run.proved and 0 < run.error[-1, 0] < 1e-320)

    def test_a_long_float_counts_as_rounded(self):
        with self.assertRaisesRegex(ValueError, "3.141592653589793 was rounded"):
            furiko.solve("x'=x", [np.pi], until=1, digits=30)
        with self.assertRaisesRegex(ValueError, "float 0.33333334 was rounded"):
            furiko.solve("x'=x", [np.float32(1) / 3], until=1, digits=12)
        run = furiko.solve("x'=x", [np.pi], until=1, digits=12)
        self.assertLess(abs(run.mp[-1, 0] - mpmath.pi * mpmath.e), run.error[-1, 0])

    def test_a_sample_prints_only_its_sure_digits(self):
        with mpmath.workdps(15):
            text = str(furiko.solve("x'=x", [1], until=1, digits=50).mp[-1, 0])
        self.assertGreater(len(text), 50)
        self.assertEqual(text, mpmath.nstr(mpmath.e, len(text) - 1))
