"""Flags, errors, progress and plots, as all example programs share them."""

import os
import pty
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import IO

PROGRAM = Path(os.environ["FURIKO_TEST_PROGRAMS"]) / "flags_demo"


class ExampleSupport(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def demo(self, *args: str, stdout: int | IO[str] = subprocess.PIPE,
             stderr: int = subprocess.PIPE) -> "subprocess.CompletedProcess[str]":
        return subprocess.run([PROGRAM, *args], cwd=self.folder, stdout=stdout, stderr=stderr, text=True)

    def assert_refused(self, run: "subprocess.CompletedProcess[str]", cause: str) -> None:
        self.assertGreater(run.returncode, 0)
        self.assertEqual(run.stderr.count("\n"), 1, run.stderr)
        self.assertIn(cause, run.stderr)

    def test_defaults_are_used_and_shown(self) -> None:
        shown = self.demo("--help")
        self.assertEqual(shown.returncode, 0)
        for default in ("0.005", "1,8/3", "100", "rk4", "out/flags_demo"):
            self.assertIn(default, shown.stdout)
        self.assertFalse((self.folder / "out").exists())
        self.assertEqual(self.demo().stdout, "0.005 100 rk4 1 8/3\n")
        self.assertTrue((self.folder / "out/flags_demo").is_dir())

    def test_input_as_people_type_it(self) -> None:
        run = self.demo("--dt", " 1E-100", "--state=-1, 2/6 ,\u22123", "--members", "010",
                        "--method", "Taylor")
        self.assertEqual(run.stdout, "1e-100 10 taylor -1 1/3 -3\n")
        self.assertEqual(self.demo("--state", "-1,2", "--dt", "-.5").stdout, "-0.5 100 rk4 -1 2\n")

    def test_bad_flags_get_one_line(self) -> None:
        (self.folder / "file").touch()
        for flag, text, cause in [("--dt", "1,5", "comma"), ("--dt", "nan", '--dt: "nan"'),
                                  ("--dt", "", "--dt"), ("--state", "1,,2", "--state"),
                                  ("--members", "-1", "from 1 to 1000"), ("--members", "2.5", "whole number"),
                                  ("--method", "rk5", "rk4|taylor"), ("--what", "1", "--what"),
                                  ("--out", "file/below", "file/below")]:
            with self.subTest(flag=flag, text=text):
                self.assert_refused(self.demo(flag, text), cause)

    def test_full_standard_output_is_a_failure(self) -> None:
        with open("/dev/full", "w", encoding="utf-8") as full:
            self.assert_refused(self.demo(stdout=full), "No space left")
            # The plot's file is written after the output has failed.
            self.assert_refused(self.demo("--plot", "plot $curve", stdout=full), "No space left")

    def test_progress_shows_on_a_terminal_only(self) -> None:
        self.assertEqual(self.demo("--slow").stderr, "")
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        os.set_blocking(screen, False)
        self.demo("--slow", stderr=terminal)
        self.assertRegex(os.read(screen, 4096).decode(), r"\[#{15}\.{15}\] 50% +\d+ s left")

    def test_plot_is_written_whole_or_not_at_all(self) -> None:
        self.assert_refused(self.demo("--out", "a", "--plot", "plot $missing"), "$missing")
        self.assertEqual(list((self.folder / "a").iterdir()), [])
        self.assertEqual(self.demo("--out", "it's here", "--plot", "plot $curve with lines").returncode, 0)
        png = (self.folder / "it's here/plot.png").read_bytes()
        self.assertEqual((png[1:4], struct.unpack(">II", png[16:24])), (b"PNG", (320, 200)))
