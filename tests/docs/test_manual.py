"""Runs the programs and the commands of the README and the docs, as a reader would."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from manual import ROOT, Block, blocks

EXAMPLES = Path(os.environ["FURIKO_EXAMPLES"])

# A command of the manual, without what starts it on a cluster.
COMMAND = re.compile(r"(?:examples/run |build/examples/)(\w+)(.*)|(?:g\+\+|gnuplot) .*")
# The googol runs take minutes or hours, and the sweeps a while. Other tests check their results.
SHORTENED = [(r"(googol(_mpi)?' (?! --help)[^#]*)", r"\1 --t-end 0.02 "),
             (r"--members 10+", "--members 100"), (r":400\b", ":16")]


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

    def run_program(self, program: Block, folder: Path) -> None:
        printed = self.succeed(f"'{os.environ['FURIKO_MANUAL']}' {blocks('cpp').index(program)}", folder)
        self.assertEqual(bool(printed), "std::cout" in program.text)

    def run_commands(self, script: Block, folder: Path) -> int:
        commands = list(COMMAND.finditer(script.text.replace("\\\n", " ")))
        for found in commands:
            command = f"'{EXAMPLES / found[1]}' {found[2]}" if found[1] else found[0]
            for pattern, shorter in SHORTENED:
                command = re.sub(pattern, shorter, command)
            (folder / "googol.saved").unlink(missing_ok=True)
            self.succeed(command, folder)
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
        self.assertGreater(min(len(programs), commands), 20)


if __name__ == "__main__":
    unittest.main()
