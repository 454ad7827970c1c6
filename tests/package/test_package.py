"""A project outside the checkout gets furiko in each supported way, and runs a short googol ensemble."""

import json
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def run(*command: object, cwd: Path) -> str:
    result = subprocess.run([str(word) for word in command], cwd=cwd, text=True, check=False,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if result.returncode:
        raise AssertionError(f"{command} failed:\n{result.stdout}")
    return result.stdout


class Package(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="furiko package "))
        self.addCleanup(shutil.rmtree, self.folder)
        self.source = self.folder / "furiko"
        shutil.copytree(ROOT, self.source, ignore=shutil.ignore_patterns(".git", "build", "out"))
        shutil.copytree(ROOT / "tests/package/consumer", self.folder / "consumer")

    def configure_consumer(self, option: str) -> str:
        run("cmake", "-S", "consumer", "-B", "build", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", option,
            cwd=self.folder)
        build = self.folder / "build"

        # Nothing but the library arrives: no further targets, flags or dependencies.
        (unit,) = json.loads((build / "compile_commands.json").read_text())
        flags = [word for word in shlex.split(unit["command"]) if word.startswith(("-W", "-O", "-f", "-m"))]
        self.assertEqual([flag for flag in flags if not flag.startswith("-fmodule")], [])
        cache = (build / "CMakeCache.txt").read_text()
        self.assertNotRegex(cache, "Catch2_DIR|CLI11_DIR|mpfr_LIBRARY|CPACK_SOURCE")
        return str(unit["command"])

    def check_consumer(self, option: str) -> None:
        self.configure_consumer(option)
        run("cmake", "--build", "build", cwd=self.folder)
        # The members start 1e-100 apart, and have hardly moved apart since.
        members, gap = run(self.folder / "build/consumer", cwd=self.folder).split()
        self.assertEqual(members, "100")
        self.assertAlmostEqual(float(gap) / 99e-100, 1, delta=0.01)

    def test_cpack_then_find_package(self) -> None:
        run("cmake", "-S", self.source, "-B", "pack", "-DFURIKO_BUILD_TESTS=OFF",
            "-DFURIKO_BUILD_EXAMPLES=OFF", cwd=self.folder)
        run("cpack", cwd=self.folder / "pack")
        shutil.rmtree(self.source)
        (archive,) = self.folder.glob("pack/furiko-*.tar.gz")
        shutil.unpack_archive(archive, self.folder / "installed")
        (prefix,) = (self.folder / "installed").iterdir()
        self.check_consumer(f"-DCMAKE_PREFIX_PATH={prefix}")

        (deb,) = self.folder.glob("pack/libfuriko-dev_*_all.deb")
        run("cmake", "-E", "tar", "xf", deb, cwd=self.folder)
        listing = run("cmake", "-E", "tar", "tf", "data.tar.gz", cwd=self.folder).split()
        for file in prefix.rglob("*.*"):
            self.assertIn(f"./usr/{file.relative_to(prefix)}", listing)

    def test_fetch_content(self) -> None:
        # A repository of the work tree, so that what is not yet committed is tested too.
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        run(*git, "init", "--initial-branch=main", cwd=self.source)
        run(*git, "add", ".", cwd=self.source)
        run(*git, "commit", "--no-gpg-sign", "--no-verify", "--message=furiko", cwd=self.source)
        self.check_consumer(f"-DFURIKO_URL={self.source.as_uri()}")

    def test_add_subdirectory(self) -> None:
        # FetchContent works this way too, and its test does the build.
        self.assertIn(str(self.source / "include"), self.configure_consumer(f"-DFURIKO_FOLDER={self.source}"))


if __name__ == "__main__":
    unittest.main()
