"""Includes point one way and bring nothing needless, and every .ipp file reaches both forms."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = ROOT / "include/furiko"

# From the bottom up. Layers of one level do not know each other.
LEVELS = [["numbers"], ["basics"], ["models", "system", "limbs", "time"], ["engine"], ["methods", "proof"],
          ["mechanics"], ["run"], ["analysis"], ["io"], ["catalogue"], ["interop"], ["compiled"]]
LEVEL = {layer: level for level, layers in enumerate(LEVELS) for layer in layers}
# The first beginning that fits counts. An adaptive method brings the loop that drives it.
PART_OF = {"tape/": "system", "bounds/": "engine", "digits/proof/": "proof", "digits/": "analysis",
           **dict.fromkeys(["loop/", "events/", "checkpoints/", "planning/", "diagnosis/", "detours/",
                            "methods/taylor.hpp", "methods/dopri5.hpp", "methods/radau.hpp"], "run")}

SOURCES = {path.relative_to(LIBRARY).as_posix(): path.read_text(encoding="utf-8")
           for path in sorted(LIBRARY.rglob("*")) if path.suffix in (".hpp", ".ipp", ".inc", ".cpp")}


def layer_of(file: str) -> str:
    """X/ and detail/X/ are one layer. The top-level headers go with interop/."""
    path = file.removeprefix("detail/")
    folder, slash, _ = path.partition("/")
    parts = [layer for beginning, layer in PART_OF.items() if path.startswith(beginning)]
    return parts[0] if parts else folder if slash else "interop"


def includes_of(file: str, header_only: bool = False) -> list[str]:
    text = SOURCES[file]
    if header_only:
        text = re.sub(r"#ifdef FURIKO_COMPILED.*?#(else|endif)", "", text, flags=re.S)
    return re.findall(r'^\s*#\s*include\s*[<"]furiko/(.*?)[>"]', text, re.MULTILINE)


def reached_from(*files: str) -> set[str]:
    """In the header-only form."""
    found, waiting = set(), list(files)
    while waiting:
        if (file := waiting.pop()) not in found:
            found.add(file)
            waiting += includes_of(file)
    return found


def too_early(file: str, waiting: tuple[str, ...], seen: set[str]) -> list[str]:
    """The headers that are included again while they still wait for their own includes."""
    if file in seen:
        return [f"{waiting[-1]} needs {file}"] if file in waiting else []
    seen.add(file)
    # A header includes its definitions after its own declarations.
    return [fault for other in includes_of(file, header_only=True)
            for fault in too_early(other, waiting if other.endswith(".ipp") else (*waiting, file), seen)]


class Layout(unittest.TestCase):
    maxDiff = None

    def test_every_file_has_a_layer(self) -> None:
        self.assertIn("furiko.hpp", SOURCES)
        self.assertEqual([file for file in SOURCES if layer_of(file) not in LEVEL], [])

    def test_includes_point_down(self) -> None:
        wrong = [f"{file} includes {other}" for file in SOURCES for other in includes_of(file)
                 if layer_of(other) != layer_of(file) and LEVEL[layer_of(other)] >= LEVEL[layer_of(file)]]
        self.assertEqual(wrong, [])

    def test_any_public_header_can_come_first(self) -> None:
        self.assertEqual([f"from {file}, {fault}" for file in SOURCES if not file.startswith("detail/")
                          for fault in too_early(file, (), set())], [])

    def test_definitions_are_in_one_unit_and_one_header(self) -> None:
        for definitions in (file for file in SOURCES if file.endswith(".ipp")):
            with self.subTest(definitions):
                self.assertTrue(definitions.startswith("detail/"))
                users = [Path(file).suffix for file in SOURCES if definitions in includes_of(file)]
                # This one has only templates, which each unit instantiates for other scalars.
                units = 3 if definitions.endswith("controlled_plan.ipp") else 1
                self.assertEqual(sorted(users), [".cpp"] * units + [".hpp"])

    def test_a_program_parses_only_what_it_names(self) -> None:
        rk4 = reached_from("methods/rk4.hpp", "run/integrate.hpp")
        unwanted = r"limbs/|engine/|taylor|runge_kutta|tape/builder|thread_pool|checkpointer"
        self.assertEqual([file for file in rk4 if re.search(unwanted, file)], [])
        self.assertEqual([file for file in reached_from("core.hpp") | rk4
                          if "boost/multiprecision" in SOURCES[file]], [])

    def test_the_manual_names_every_public_type(self) -> None:
        words = {word for page in ROOT.glob("docs/*.md")
                 for word in re.findall(r"\w+", page.read_text(encoding="utf-8"))}
        private = r"namespace (furiko::)?detail \{.*?\} // namespace (furiko::)?detail"
        declaration = r"^(?:struct|class|concept|enum class|using) (?:\[\[.*?\]\] )?(\w+)\b(?!::)"
        types = {name for file, text in SOURCES.items() if not file.startswith("detail/")
                 for name in re.findall(declaration, re.sub(private, "", text, flags=re.S), re.M)}
        self.assertIn("run_options", types)
        self.assertEqual(types - words, set())

    def test_the_command_and_the_package_use_public_names_only(self) -> None:
        files = [path for folder in ("command", "support", "python")
                 for path in (ROOT / "examples" / folder).rglob("*.?pp")]
        self.assertGreater(len(files), 10)
        private = r"\bdetail\b|\.(parts|recorded|in_core|held|balls)\("
        self.assertEqual([path.name for path in files if re.search(private, path.read_text("utf-8"))], [])


if __name__ == "__main__":
    unittest.main()
