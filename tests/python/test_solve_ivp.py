"""Each argument and field of SciPy's solve_ivp, against SciPy at a tight tolerance or a closed form."""

import collections
import contextlib
import io
import itertools
import math
import pickle
import random
import sys
import unittest
import warnings
from fractions import Fraction

import mpmath
import numpy as np
import scipy.integrate
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

from furiko import FurikoWarning, solve_ivp


def pendulum(t, y):
    return [y[1], -np.sin(y[0])]


def called_pendulum(t, y):
    return [y[1], -math.sin(float(y[0]))]


def robertson(t, y):
    slow, fast = 0.04 * y[0] - 1e4 * y[1] * y[2], 3e7 * y[1] ** 2
    return [-slow, slow - fast, fast]


def lorenz(t, y, beta):
    return [10 * (y[1] - y[0]), y[0] * (28 - y[2]) - y[1], y[0] * y[1] - beta * y[2]]


def event(function, **attributes):
    vars(function).update(attributes)
    return function


class AgainstSciPy(unittest.TestCase):
    def setUp(self):
        self.enterContext(warnings.catch_warnings(action="error", category=FurikoWarning))

    def both(self, *arguments, method="DOP853", **options):
        ours = solve_ivp(*arguments, method=method, rtol=1e-9, atol=1e-10, **options)
        theirs = scipy.integrate.solve_ivp(*arguments, method=method, rtol=1e-12, atol=1e-14, **options)
        self.assertLessEqual(set(theirs), set(ours))
        self.assertEqual((ours.status, ours.success, ours.message), (theirs.status, True, theirs.message))
        part = slice(None) if "t_eval" in options else [0, -1]
        assert_allclose(ours.t[part], theirs.t[part], rtol=1e-9)
        assert_allclose(ours.y[:, part], theirs.y[:, part], rtol=1e-8, atol=1e-9)
        self.assertEqual(ours.y.shape, ours.error.shape)
        for name in ("t_events", "y_events"):
            self.assertEqual(ours[name] is None, theirs[name] is None)
            for own, other in zip(ours[name] or [], theirs[name] or [], strict=True):
                self.assertEqual(own.shape, other.shape)
                assert_allclose(own, other, rtol=1e-8, atol=1e-9)
        self.assertEqual(ours.sol is None, theirs.sol is None)
        if theirs.sol:
            times = np.linspace(theirs.sol.t_min, min(ours.sol.t_max, theirs.sol.t_max), 50)
            assert_allclose(ours.sol(times), theirs.sol(times), rtol=1e-7, atol=1e-8)
            assert_array_equal(ours.sol(times[7]), ours.sol(times)[:, 7])
        return ours

    def test_times_in_both_directions(self):
        for function in (pendulum, called_pendulum):
            for span in ((0, 10), (0.1, 2 * np.pi), (3, -7.5)):
                with self.subTest(function=function, span=span):
                    found = self.both(function, span, [2, 0], dense_output=True)
                    self.assertEqual(found.recorded, function is pendulum)
                    self.assertEqual((found.t[0], found.t[-1]), span)
                    self.assertGreater(np.diff(found.t * np.sign(span[1])).min(), 0)
                    self.assertGreater(found.nfev, 0)
                    for times in (np.linspace(*span, 31), np.linspace(*span, 31)[5:-5]):
                        assert_array_equal(
                            self.both(function, span, np.array([2.0, 0.0]), t_eval=times).t, times)

    def test_events(self):
        kinds = [{}, {"direction": 1}, {"direction": -2.5}, {"terminal": True}, {"terminal": 3},
                 {"terminal": 2, "direction": -1}, {"terminal": 50}]
        for function in (pendulum, called_pendulum):
            for kind, end, start in itertools.product(kinds, (20, -20), ([1, 0.5], [0, 1])):
                with self.subTest(function=function, kind=kind, end=end, start=start):
                    events = [
                        event(lambda t, y: y[0], **kind), lambda t, y: y[1] - 0.25, lambda t, y: y[0] - 9]
                    self.both(function, (0, end), start, events=events)

    def test_a_terminal_event_ends_an_endless_span_and_the_samples(self):
        ground = event(lambda t, y: y[0], terminal=True, direction=-1)
        found = self.both(lambda t, y: [y[1], -0.5], (0, np.inf), [0, 10], events=ground, dense_output=True)
        self.assertGreater(len(found.t), 60)
        self.both(lambda t, y: [y[1], -0.5], (0, 100), [0, 10], events=ground, t_eval=np.arange(0.5, 99))

    def test_an_event_that_becomes_zero_and_stays_there(self):
        for function in (lambda t, y: 0
                         if y[0] < 0.5 else 1, lambda t, y: y[0] > 0.5, lambda t, y: max(y[0] - 0.5, 0)):
            for rates in (lambda t, y: -y, lambda t, y: -float(y[0])):
                found = solve_ivp(rates, (0, 10), [1], events=event(function, terminal=True))
                assert_allclose(found.t_events, [[math.log(2)]], rtol=1e-6)

    def test_close_events_in_a_stiff_run(self):
        found = solve_ivp(lambda t, y: -1e4 * (y - np.cos(t)) - np.sin(t), (0, 7), [1],
                          events=lambda t, y: y[0] - 0.99999)
        assert_allclose(np.cos(found.t_events[0]), [0.99999] * 3)

    def test_the_recording_leaves_the_callers_variables_alone(self):
        class Fuse:
            is_blown, log = False, None

            def rates(self, t, y):
                self.log.append(t)
                if y[0] > 5:
                    self.is_blown = True
                return 1 - y + 10 * self.is_blown

        fuse = Fuse()
        fuse.log = []
        self.both(fuse.rates, (0, 3), [0])
        self.assertFalse(fuse.is_blown)
        self.assertEqual(np.array(fuse.log).dtype.kind, "f")

    def test_a_branch_that_is_never_reached_has_no_effect(self):
        log = collections.defaultdict(list)

        for act in (print, warnings.warn, sys.exit, lambda text: print(text), lambda text: sys.exit(text),
                    lambda text: warnings.warn(text), lambda text: log[text].append(1)):

            def guarded(t, y):
                if y[0] > 100:
                    act("too large")
                return -y

            with warnings.catch_warnings(record=True, action="always") as caught:
                with contextlib.redirect_stdout(io.StringIO()) as printed:
                    self.both(guarded, (0, 1), [1])
            self.assertEqual((printed.getvalue(), caught, log), ("", [], {}))

    def test_times_in_single_precision(self):
        times = np.linspace(0.1, 1.3, 5, dtype=np.float32)
        self.both(lambda t, y: -y, (times[0], times[-1]), [1], t_eval=times.astype(float))
        assert_array_equal(solve_ivp(lambda t, y: -y, times[[0, -1]], [1], t_eval=times).t, times)

    def test_a_table_is_recorded_with_its_brief_pulse(self):
        found = solve_ivp(lambda t, y: np.interp(t, [0, 7, 7.001, 7.002, 900], [0, 0, 500, 0, 0], right=0.25),
                          (0, 1000), [0])
        self.assertTrue(found.recorded)
        self.assertAlmostEqual(found.y[0, -1], 25.5, delta=1e-12)

    def test_a_sparse_matrix_is_recorded_and_a_large_full_one_is_not(self):
        full = np.random.default_rng(1).normal(size=(60, 60)) / 8
        band = scipy.sparse.diags([1.0, -2.0, 0.5], [-1, 0, 1], shape=(60, 60))
        array = scipy.sparse.csr_array(band)
        for rates, is_recorded in [(lambda t, y: band * y, True), (lambda t, y: band.dot(y), True),
                                   (lambda t, y: array @ y - array[[3]].toarray()[0] * y, True),
                                   (lambda t, y: full @ y, False), (lambda t, y: full.dot(y), False),
                                   (lambda t, y: np.dot(full, y) + np.dot(full, full[1]), False)]:
            self.assertEqual(self.both(rates, (0, 1), full[0]).recorded, is_recorded)
        self.assertTrue(solve_ivp(lambda t, y: full.dot(y), (0, 0.1), full[0], t_eval=[0.1], digits=5).proved)

    def test_what_only_floats_can_tell(self):
        def guarded(t, y):
            try:
                return math.sqrt(1 - t)
            except ValueError:
                return 0

        for function, integral in [(guarded, 2 / 3),
                                   (lambda t, y: 1.0 * ((y[0] * 0 + t > 1) + (y[0] * 0 + t > 2)), 2),
                                   (lambda t, y: t > 2.5 if isinstance(t, float) else 0, 0.5)]:
            assert_allclose(solve_ivp(function, (0, 3), [0], rtol=1e-5).y[0, -1], integral, rtol=1e-5)

    def test_components_that_are_only_rounding_errors(self):
        x, waves = np.linspace(0, 2 * np.pi, 16, endpoint=False), np.fft.fftfreq(16, 1 / 16)
        found = self.both(lambda t, u: np.fft.ifft(-waves ** 2 * np.fft.fft(u)).real, (0, 1), np.sin(x))
        self.assertLess(found.error.max(), 1e-9)

    def test_a_decay_with_no_absolute_tolerance(self):
        found = solve_ivp(lambda t, y: -y, (0, 50), [1], atol=0, rtol=1e-6)
        self.assertLess(found.error[0, -1], 1e-6 * math.exp(-50))
        stiff = solve_ivp(lambda t, y: [-y[0], 1e6 * (y[0] - y[1])], (0, 60), [1, 1], atol=1e-20)
        assert_allclose(stiff.y[0], np.exp(-stiff.t), rtol=1e-3, atol=1e-20)

    def test_an_event_that_cannot_be_recorded(self):
        self.assertFalse(self.both(pendulum, (0, 9), [1, 0], events=lambda t, y: float(y[0])).recorded)

    def test_args_and_vectorized(self):
        def predators(t, z, a, b):
            self.assertEqual(np.shape(z), (2, 1))
            return np.vstack([a * z[0] - z[0] * z[1], b * z[0] * z[1] - 3 * z[1]])

        found = self.both(predators, (0, 15), [10, 5], args=(1.5, 1), vectorized=True,
                          events=lambda t, z, a, b: z[0] - a)
        self.assertTrue(found.recorded)

    def test_complex_states(self):
        matrix = np.array([[-0.25 + 0.14j, 0], [0.25 + 0.58j, -0.2 + 1j]])
        self.both(lambda t, y: matrix @ y, (0, 10), [1 + 0j, 2j], dense_output=True,
                  events=lambda t, y: y[1].real)

    def test_stiff_methods_with_their_options(self):
        times = np.logspace(-3, 8, 12)
        self.both(robertson, (0, 1e8), [1, 0, 0], method="Radau", t_eval=times, first_step=1e-6)
        matrix = scipy.sparse.diags([1.0, -2.0, 1.0], [-1, 0, 1], shape=(20, 20)) * 400
        for method, options in (("BDF", {"jac": matrix}), ("Radau", {"jac_sparsity": matrix}),
                                ("LSODA", {"lband": 1, "uband": 1, "min_step":
                                           0}), (scipy.integrate.RK45, {})):
            self.both(lambda t, y: matrix @ y, (0, 0.5), np.ones(20), method=method, **options)

    def test_max_step_catches_a_pulse_in_a_called_function(self):
        found = solve_ivp(lambda t, y: math.exp(-1e4 * float(t - 5) ** 2), (0, 100), [0], max_step=0.01)
        self.assertLessEqual(np.diff(found.t).max(), 0.0100001)
        assert_allclose(found.y[0, -1], math.sqrt(math.pi) / 100, rtol=1e-6)

    def test_a_blow_up_is_a_failure(self):
        found = solve_ivp(lambda t, y: y ** 2, (0, 2), [1])
        self.assertEqual((found.status, found.success), (-1, False))
        self.assertAlmostEqual(found.t[-1], 1)

    def test_an_empty_span_and_no_samples(self):
        assert_array_equal(solve_ivp(pendulum, (1, 1), [2, 0], dense_output=True).sol(1), [2, 0])
        self.assertEqual(solve_ivp(pendulum, (0, 1), [2, 0], t_eval=[]).y.shape, (2, 0))

    def test_a_result_can_be_pickled_without_its_function(self):
        found = solve_ivp(lambda t, y: -math.exp(0) * float(y[0]), (0, 1), [1], dense_output=True)
        assert_allclose(pickle.loads(pickle.dumps(found)).sol(0.5), math.exp(-0.5), rtol=1e-6)


class Errors(unittest.TestCase):
    def test_they_cover_the_truth_and_meet_the_tolerances(self):
        chance = random.Random(1)
        for _ in range(40):
            w, decay, end = chance.randint(1, 30) / 4, chance.randint(0, 8) / 8, chance.randint(1, 40)
            rtol, wrap = 10.0 ** -chance.randint(2, 11), chance.choice([lambda x: x, float])
            atol = rtol * (1e-3 if wrap is not float else 10)
            with self.subTest(w=w, decay=decay, end=end, rtol=rtol, wrap=wrap):
                found = solve_ivp(lambda t, y: [-w * wrap(y[1]) - decay * y[0], w * y[0] - decay * y[1]],
                                  (0, end), [1, 0], rtol=rtol, atol=atol, t_eval=np.arange(0, end, 0.25))
                with mpmath.workprec(100):
                    truth = np.array([
                        float(mpmath.exp(-decay * mpmath.mpf(t)) * mpmath.cos(w * mpmath.mpf(t)))
                        for t in found.t])
                self.assertTrue((abs(found.y[0] - truth) <= 10 * found.error[0]).all())
                self.assertTrue((abs(found.y[0] - truth) <= atol + rtol * abs(truth)).all())

    def test_samples_are_at_the_very_floats_far_from_zero(self):
        times = np.linspace(1.7e9, 1.7e9 + 20, 300)
        found = solve_ivp(lambda t, y: [y[1], -y[0]], times[[0, -1]], [0, 1], t_eval=times)
        assert_allclose(found.y[0], np.sin(times - times[0]), rtol=0, atol=1e-13)

    def test_chaos_gets_the_bits_that_it_needs(self):
        # The value is that of the README, from a separate Taylor integrator in whole numbers.
        found = solve_ivp(lorenz, (0, 100), [1, 1, 1], args=(Fraction(8, 3),), rtol=1e-9, atol=1e-9)
        self.assertAlmostEqual(found.y[0, -1], -0.036370298282996, delta=1e-9)

    def test_a_rounded_number_in_chaos_is_a_warning(self):
        with self.assertWarnsRegex(FurikoWarning, "2.6666666666666665 was rounded.*Fraction") as caught:
            found = solve_ivp(lorenz, (0, 100), [1, 1, 1], args=(8 / 3,))
        self.assertEqual(caught.filename, __file__)
        self.assertTrue(found.success and np.isinf(found.error[:, -1]).all() and found.error[0, 10] < 1e-12)

    def test_digits(self):
        found = solve_ivp(lambda t, y: y, (0, 1), [1], digits=60, t_eval=[0.1, 1])
        with mpmath.workdps(80):
            self.assertLess(abs(found.mp[0, 0] - mpmath.exp(mpmath.mpf(1) / 10)), 1e-60)
        self.assertTrue(found.proved)


class Refusals(unittest.TestCase):
    def test_each_names_its_cause(self):
        for options, cause in [({"method": "Euler"}, "method"), ({"t_eval": [2]}, "within"),
                               ({"args": 3}, "tuple"), ({"t_eval": [1, 0]}, "sorted"),
                               ({"atol": [1, 1, 1]}, "shape"), ({"rtoll": 1}, "rtoll"),
                               ({"max_step": 0}, "positive"), ({"y0": [[1, 0]]}, "1-dimensional"),
                               ({"y0": [1, np.nan]}, "finite"), ({"y0": [1, 0, 0]}, "2 values"),
                               ({"events": event(lambda t, y: t, terminal=1.5)}, "terminal"),
                               ({"fun": lambda t, y: None}, "None"),
                               ({"fun": lambda t, y: np.negative(y, out=y)}, "writes into y"),
                               ({"fun": lambda t, y: 1j * y}, "real")]:
            with self.subTest(cause), self.assertRaisesRegex((ValueError, TypeError), cause):
                solve_ivp(**{"fun": pendulum, "t_span": (0, 1), "y0": [1, 0], **options})

    def test_a_function_with_a_memory(self):
        for convert in (float, lambda x: x):
            heater = {"on": True}

            def thermostat(t, y):
                if convert(y[0]) > 22:
                    heater["on"] = False
                elif y[0] < 18:
                    heater["on"] = True
                return 1 if heater["on"] else -1

            with self.subTest(convert), self.assertRaisesRegex(ValueError, "remember"):
                solve_ivp(thermostat, (0, 50), [20])

    def test_an_event_that_sets_what_the_rates_read(self):
        for convert in (float, lambda x: x):
            rate = 1

            def switch(t, y):
                nonlocal rate
                rate = 0 if y[0] < 0.5 else rate
                return y[0] - 0.1

            with self.subTest(convert), self.assertRaisesRegex(ValueError, "remember"):
                solve_ivp(lambda t, y: -rate * convert(y[0]), (0, 5), [1], events=switch)

    def test_noise(self):
        with self.assertRaisesRegex(ValueError, "random"):
            solve_ivp(lambda t, y: -y + np.random.default_rng().normal(), (0, 10), [1])
