"""check_blocks.py compile|run-first ROOT COMPILER [FLAGS]: tries the manual's C++ blocks."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

INCLUDE = re.compile(r"^#include.*", re.MULTILINE)


def blocks(page: Path) -> list[str]:
    """The page's programs, marked so that errors point into the page."""
    text = page.read_text(encoding="utf-8")
    found = []
    for match in re.finditer(r"^ *```(?:cpp|c\+\+)\n(.*?)^ *```", text, re.MULTILINE | re.DOTALL):
        line = text.count("\n", 0, match.start(1)) + 1
        found.append(f'#line {line} "{page}"\n{match[1]}')
    return found


def as_one_unit(programs: list[str]) -> str:
    """Each in a namespace of its own, so that the headers are parsed once."""
    includes = sorted({line for program in programs for line in INCLUDE.findall(program)})
    bodies = [f"namespace block{i} {{\n{INCLUDE.sub('', program)}}}" for i, program in enumerate(programs)]
    return "\n".join(includes + bodies)


def compile_source(source: str, command: list[str]) -> None:
    if subprocess.run([*command, "-x", "c++", "-"], input=source, encoding="utf-8", check=False).returncode:
        sys.exit("A block does not compile")


def main(mode: str, root: Path, compiler: list[str]) -> None:
    strict = [*compiler, "-Wall", "-Wextra", "-Werror"]
    if mode == "compile":
        programs = [program for page in [root / "README.md", *sorted(root.glob("docs/*.md"))]
                    for program in blocks(page)]
        # In a namespace main is like any function, and would need a return.
        compile_source(as_one_unit(programs), [*strict, "-Wno-return-type", "-fsyntax-only"])
        return
    with tempfile.TemporaryDirectory() as folder:
        compile_source(blocks(root / "README.md")[0], [*strict, "-o", f"{folder}/first"])
        if not subprocess.check_output([f"{folder}/first"], cwd=folder):
            sys.exit("The first program printed nothing")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3:])
