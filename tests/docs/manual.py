"""Reads the code blocks of the README and the docs. `manual.py UNIT` writes their programs to one file."""

import re
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
INCLUDE = re.compile(r"^#include.*", re.MULTILINE)

# These would take a minute each, and what follows their first units of time is more of the same.
SHORTENED = {"long-runs.md": (".until = 300", ".until = 3"), "tutorial.md": (".until = 400", ".until = 4")}


class Block(NamedTuple):
    page: Path
    line: int
    text: str
    output: str  # from the block that follows, if that is marked so


def fits(printed: str, output: str) -> bool:
    """Within a line … stands for any text, and as a line of its own for any lines."""
    pattern = "".join("(.*\n)*" if line == "…" else ".*".join(map(re.escape, line.split("…"))) + "\n"
                      for line in output.splitlines())
    return not output or re.fullmatch(pattern, printed) is not None


def blocks(language: str) -> list[Block]:
    found = []
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        pattern = rf"^ *```{language}\n(.*?)^ *```\n(?:\n```output\n(.*?)^```)?"
        for match in re.finditer(pattern, text, re.MULTILINE | re.DOTALL):
            found.append(Block(page, text.count("\n", 0, match.start(1)) + 1, match[1], match[2] or ""))
    return found


def as_function(program: Block) -> str:
    """Outside the global namespace main is like any function, and needs a return."""
    text = INCLUDE.sub("", program.text).replace(*SHORTENED.get(program.page.name, ("", "")))
    return f'#line {program.line} "{program.page}"\n{text.rstrip().removesuffix("}")}return 0; }}'


def as_one_unit(programs: list[Block]) -> str:
    """So that the headers are parsed once. Its argument is the number of the program to run."""
    includes = sorted({line for program in programs for line in INCLUDE.findall(program.text)})
    bodies = [f"namespace block{i} {{\n{as_function(program)} }}" for i, program in enumerate(programs)]
    mains = ", ".join(f"block{i}::main" for i in range(len(programs)))
    main = f"int main(int, char** words) {{ return std::array{{{mains}}}.at(std::stoul(words[1]))(); }}"
    return "\n".join([*includes, *bodies, main, ""])


if __name__ == "__main__":
    unit, source = Path(sys.argv[1]), as_one_unit(blocks("cpp"))
    # A change to the prose alone should not compile everything again.
    if not unit.exists() or unit.read_text(encoding="utf-8") != source:
        unit.write_text(source, encoding="utf-8")
