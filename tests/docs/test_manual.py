"""Runs the programs and commands of the README and the docs, as a reader would, and compares their output.

The digits in the manual's outputs agree with closed forms, published values, or a separate Taylor integrator
in Python's whole numbers at 420 bits. Exponents are given only to the digits that every trajectory shares.
"""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from built import program
from manual import ROOT, Block, blocks, fits

# A command of the manual, without what starts it on a cluster.
COMMAND = re.compile(r"(?:examples/run |build/examples/|^furiko )(\w+)(.*)|(?:g\+\+|gnuplot) .*", re.M)
# The googol runs take minutes or hours, and the sweeps a while. Other tests check their results.
# Optimising the header-only library would take two minutes.
SHORTENED = [(r"(googol(_mpi)?'? (?! --help)[^#]*)", r"\1 --t-end 0.02 "),
             (r"--members 10+", "--members 100"), (r":400\b", ":16"), (" -O2 ", " ")]


class Manual(unittest.TestCase):
    def folder_for(self, page: Path) -> Path:
        """Has the repository's files, and those that the page tells its reader to save."""
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        folder = Path(scratch.name)
        for name in ("include", "examples"):
            (folder / name).symlink_to(ROOT / name)
        for language, name in (("ode", "pendulum.ode"), ("cpp", "first.cpp")):
            own = [block for block in blocks(language) if block.page == page]
            if own:
                (folder / name).write_text(own[0].text, encoding="utf-8")
        return folder

    def succeed(self, command: str, folder: Path) -> str:
        run = subprocess.run(command, shell=True, cwd=folder, capture_output=True, encoding="utf-8")
        self.assertEqual(run.returncode, 0, f"{command}\n{run.stderr}")
        self.assertNotRegex(run.stdout, r"\b(nan|inf)\b", command)
        return run.stdout

    def compare(self, printed: str, block: Block) -> None:
        self.assertTrue(fits(printed, block.output), f"{printed[:3000]}\nis not\n{block.output}")

    def run_program(self, source: Block, folder: Path) -> None:
        printed = self.succeed(f"'{os.environ['FURIKO_MANUAL']}' {blocks('cpp').index(source)}", folder)
        self.assertEqual(bool(printed), "std::cout" in source.text)
        self.compare(printed, source)
        # Among the others, it could lean on their headers.
        if "<furiko/furiko.hpp>" not in source.text:
            (folder / "alone.cpp").write_text(source.text, encoding="utf-8")
            self.succeed("g++ -std=c++20 -fsyntax-only -DFURIKO_COMPILED -I include alone.cpp", folder)

    def run_commands(self, script: Block, folder: Path) -> int:
        commands = list(COMMAND.finditer(script.text.replace("\\\n", " ")))
        printed = ""
        for found in commands:
            command = shlex.join(program(found[1])) + " " + found[2] if found[1] else found[0]
            for pattern, shorter in SHORTENED:
                command = re.sub(pattern, shorter, command)
            (folder / "googol.saved").unlink(missing_ok=True)
            printed += self.succeed(command, folder)
        self.compare(printed, script)
        return len(commands)

    def test_programs_and_commands_succeed(self) -> None:
        programs, commands, folders = blocks("cpp"), 0, {}
        for block in sorted(programs + blocks("sh")):
            with self.subTest(f"{block.page.name}:{block.line}"):
                if block.page not in folders:
                    folders[block.page] = self.folder_for(block.page)
                if block in programs:
                    self.run_program(block, folders[block.page])
                else:
                    commands += self.run_commands(block, folders[block.page])
        # So that a change of the pages' markup cannot leave nothing to test.
        self.assertGreater(min(len(programs), commands, len(blocks("output"))), 20)

    def test_a_function_is_added_in_one_place(self) -> None:
        folder = self.folder_for(ROOT)
        (folder / "include").unlink()
        header = shutil.copytree(ROOT / "include", folder / "include") / "furiko/detail/numbers/functions.hpp"
        (rules,) = blocks("rules")
        before, mark, after = header.read_text(encoding="utf-8").rpartition("// clang-format on")
        before = before.replace("X(atanh)", "X(atanh) X(sech)")
        header.write_text(before + rules.text + mark + after, encoding="utf-8")
        source = Path(__file__).with_name("new_function.cpp.txt")
        self.succeed(f"g++ -std=c++20 -I include -x c++ '{source}' -o new && ./new", folder)


if __name__ == "__main__":
    unittest.main()
