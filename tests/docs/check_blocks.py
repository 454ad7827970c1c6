"""check_blocks.py compile|run-first PAGE COMPILER [FLAGS]: tries the C++ blocks of a Markdown page."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path


def blocks(page: Path) -> list[str]:
    """The page's programs, marked so that errors point into the page."""
    text = page.read_text(encoding="utf-8")
    found = []
    for match in re.finditer(r"^ *```(?:cpp|c\+\+)\n(.*?)^ *```", text, re.MULTILINE | re.DOTALL):
        line = text.count("\n", 0, match.start(1)) + 1
        found.append(f'#line {line} "{page}"\n{match[1]}')
    return found


def compile_source(source: str, command: list[str]) -> None:
    if subprocess.run([*command, "-x", "c++", "-"], input=source, encoding="utf-8", check=False).returncode:
        sys.exit(f"The block at {source.splitlines()[0]} does not compile")


def main(mode: str, page: Path, compiler: list[str]) -> None:
    if mode == "compile":
        for source in blocks(page):
            compile_source(source, [*compiler, "-Wall", "-Wextra", "-Werror", "-fsyntax-only"])
        return
    with tempfile.TemporaryDirectory() as folder:
        compile_source(blocks(page)[0], [*compiler, "-o", f"{folder}/first"])
        if not subprocess.check_output([f"{folder}/first"], cwd=folder):
            sys.exit("The first program printed nothing")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3:])
