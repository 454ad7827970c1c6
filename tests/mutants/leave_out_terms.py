"""leave_out_terms.py BUILD [TEXT]: leaves out each term of terms.txt in turn, and requires that a test fails.

All terms are made optional in one copy of the headers, so that the tests are compiled only once. With TEXT,
it tries only the lines that match that regular expression.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
TESTS = ["balls", "series", "sets", "passages"]
PRELUDE = """
#include <cstdlib>
inline const int left_out = std::atoi(std::getenv("LEFT_OUT"));
template <class T>
T term_number(int number, const T& value, int other) { return number == left_out ? T(other) : value; }
"""


@dataclass
class Term:
    line: str
    file: str
    span: tuple[int, int]
    stand_in: str
    excuse: str


def pattern(code: str) -> str:
    return r"\s*".join(re.escape(word) for word in code.split())


def read_term(line: str, folder: Path) -> Term:
    place, _, excuse = line.partition(" :: ")
    file, before, marked, after = re.split(r"(?<=\.hpp): |«|»", place)
    term, _, stand_in = marked.partition("|")
    found = list(re.finditer(rf"{pattern(before)}\s*({pattern(term)})\s*{pattern(after)}",
                             (folder / file).read_text(encoding="utf-8")))
    if len(found) != 1:
        sys.exit(f"{len(found)} places match {place}")
    return Term(place, file, found[0].span(1), stand_in or "0", excuse)


def make_optional(terms: list[Term], folder: Path) -> None:
    for file in {term.file for term in terms}:
        # From the end of the file backward, and so that an outer term encloses an inner one.
        edits = []
        for number, term in enumerate(terms):
            if term.file == file:
                begin, end = term.span
                edits += [(begin, -end, f"term_number({number}, "), (end, -begin, f", {term.stand_in})")]
        text = (folder / file).read_text(encoding="utf-8")
        for at, _, inserted in sorted(edits, reverse=True):
            text = text[:at] + inserted + text[at:]
        (folder / file).write_text(text, encoding="utf-8")


def main(build: Path, only: str, scratch: Path) -> None:
    folder = shutil.copytree(ROOT / "include", scratch / "include") / "furiko/detail/digits/proof"
    lines = (HERE / "terms.txt").read_text(encoding="utf-8").splitlines()
    terms = [read_term(line, folder) for line in lines
             if not line.startswith("#") and re.search(only, line)]
    make_optional(terms, folder)
    source = PRELUDE + "".join(f'#include "analysis/proofs/{name}.cpp"\n' for name in TESTS)
    (scratch / "tests.cpp").write_text(source, encoding="utf-8")
    subprocess.run([os.environ.get("CXX", "c++"), "-std=c++20", "-O1", "-DFURIKO_COMPILED", "-Iinclude",
                    f"-I{ROOT / 'tests'}", "tests.cpp", build / "tests/libfuriko_catch2.a",
                    build / "libfuriko_compiled_core.a", "-lmpfr", "-lgmp", "-o", "tests"],
                   cwd=scratch, check=True)

    def passes(number: int) -> bool:
        done = subprocess.run([scratch / "tests", "--abort"], env=os.environ | {"LEFT_OUT": str(number)},
                              capture_output=True, check=False)
        return done.returncode == 0

    if not passes(-1):
        sys.exit("The tests fail with every term in its place")
    unnoticed = [term for number, term in enumerate(terms) if passes(number)]
    for term in unnoticed:
        print(term.line, "::", term.excuse or "NO TEST FAILS")
    print(f"A test fails without each of {len(terms) - len(unnoticed)} of the {len(terms)} terms.")
    sys.exit(0 if all(term.excuse for term in unnoticed) else 1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(sys.argv[1]).resolve(), "".join(sys.argv[2:]), Path(name))
