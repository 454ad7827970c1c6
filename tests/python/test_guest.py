"""The package among threads, signals, processes and notebooks, and what comes with it."""

import html
import importlib.metadata
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from pathlib import Path

import numpy as np
from manual import blocks, fits
from matplotlib import pyplot

import furiko


class Guest(unittest.TestCase):
    def test_other_threads_run_meanwhile(self):
        # The run ends only once this thread has counted, which it could not while the lock was held.
        counted, has_begun = [], threading.Event()
        worker = threading.Thread(target=lambda: furiko.solve(
            "lorenz", until=1e9, method="taylor", progress=lambda _: has_begun.set(), cancelled=lambda:
            counted.append(None) or counted.count(1) == 20))
        worker.start()
        has_begun.wait()
        for _ in range(20):
            counted.append(1)
            time.sleep(0.001)
        worker.join()
        self.assertLess(counted.count(None), 15)

    def test_ctrl_c_keeps_what_the_run_has(self):
        def interrupt(fraction):
            if fraction > 2e-6:
                os.kill(os.getpid(), signal.SIGINT)

        for model, options in [("x'=v; v'=-x", {"aim": 1e-3}),
                               ("x'=v; v'=-x", {"method": "taylor", "bits": 200}),
                               (lambda t, y: [float(y[1]), -y[0]], {"aim": 1e-3})]:
            with self.subTest(options), self.assertRaises(furiko.Interrupted) as caught:
                furiko.solve(model, [1, 0], until=1e8, every=20, progress=interrupt, **options)
            run = caught.exception.result
            self.assertEqual(run.outcome, "cancelled")
            self.assertGreater(len(run.t), 5)
            np.testing.assert_allclose(run.y[:, 0], np.cos(run.t), atol=1e-3)

    def test_an_exception_comes_back_as_it_is(self):
        class Own(ValueError):
            pass

        def fail(*_):
            raise Own("give .until")

        for call in (lambda: furiko.solve(lambda t, y: fail() if float(t) > 1 else -y, [1], until=2),
                     lambda: furiko.solve("lorenz", until=1, progress=fail),
                     lambda: furiko.sweep("lorenz", parameter="rho", values=[10], found=fail)):
            with self.assertRaisesRegex(Own, r"give \.until"):
                call()

    def test_results_can_be_pickled(self):
        for result in (furiko.solve(lambda t, y: -y, [1], until=1, digits=30),
                       furiko.solve(lambda t, y: -float(y[0]), [1], until=1,
                                    keep_solution=True), furiko.search_equilibria("lorenz",
                                                                                  bits=100).equilibria):
            self.assertEqual(repr(pickle.loads(pickle.dumps(result))), repr(result))


class Notebook(unittest.TestCase):
    def test_a_table_is_short_and_keeps_text_as_text(self):
        run = furiko.solve(furiko.model(lambda t, y: -y, [1], names=["<b>$"]), until=1)
        self.assertEqual(run._repr_html_().count("<tr>"), 10)
        self.assertIn("&lt;b&gt;$", run._repr_html_())
        self.assertRegex(repr(run), r"(?s)error.*0\.367879441171.*proved")
        run.plot().figure.canvas.draw()

    def test_the_player_is_in_the_cell(self):
        player = furiko.solve("triple", until=5).player(title='"Triple" <b>')
        self.assertIn(f'srcdoc="{html.escape(player.html)}"', player._repr_html_())
        self.assertIn("<canvas", player.html)
        self.assertNotIn('"Triple" <b>', player.html)

    def test_plots(self):
        self.addCleanup(pyplot.close, "all")
        run = furiko.solve("lorenz", until=5)
        np.testing.assert_array_equal(run.plot("x", "z").lines[0].get_xydata(), run.y[:, [0, 2]])
        for result, labels in [(furiko.lyapunov_spectrum("lorenz", until=20), ("t", "Lyapunov exponents")),
                               (furiko.poincare_section("lorenz", until=20, component="y"), ("x", "z")),
                               (furiko.sweep("rossler", parameter="c", values=[2, 3]), ("c", "x")),
                               (furiko.survey("lorenz", axes={"x": (1, 2, 3), "rho": (1, 2, 2)},
                                              measure="ftle", until=1), ("x", "rho")),
                               (furiko.follow_equilibrium("par a=-1; x'=a*x-x^3", parameter="a", until=1,
                                                          bits=80), ("a", "x"))]:
            ax = result.plot()
            self.assertEqual((ax.get_xlabel(), ax.get_ylabel()), labels)
            self.assertTrue(ax.has_data())


class Installation(unittest.TestCase):
    def test_the_wheel_has_the_command_and_the_types(self):
        self.assertEqual(importlib.metadata.version("furiko"), furiko.__version__)
        printed = subprocess.check_output([Path(sys.prefix) / "bin/furiko", "--version"], text=True)
        self.assertEqual(printed, f"furiko {furiko.__version__}\n")
        self.assertLessEqual({"py.typed", "_core.pyi"}, set(os.listdir(Path(furiko.__file__).parent)))
        self.assertEqual([name for name in furiko.__all__ if not getattr(furiko, name).__doc__], [])
        self.assertIn("drive_period", furiko.survey.__doc__)

    def test_the_manual(self):
        self.assertGreater(len(blocks("python")), 4)
        for block in blocks("python"):
            with self.subTest(f"{block.page.name}:{block.line}"), tempfile.TemporaryDirectory() as folder:
                printed = subprocess.check_output(
                    [sys.executable, "-W", "error::UserWarning", "-c", block.text], cwd=folder, text=True)
                self.assertTrue(block.output and fits(printed, block.output), printed)
