"""A project outside the checkout gets furiko in each supported way, and runs it and its command."""

import json
import math
import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BOOST = Path(os.environ.get("BOOST_INCLUDEDIR", "/usr/include")) / "boost"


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

    def configure_consumer(self, *options: str) -> list[str]:
        """Returns the compile commands."""
        run("cmake", "-S", "consumer", "-B", "build", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *options,
            cwd=self.folder)
        units = json.loads((self.folder / "build/compile_commands.json").read_text())
        return [unit["command"] for unit in units]

    def configure_both_forms(self, option: str) -> str:
        """Returns the command that compiles the header-only consumer."""
        # Nothing but the library arrives: no further units, flags or dependencies.
        (command,) = self.configure_consumer(option)
        flags = [word for word in shlex.split(command) if word.startswith(("-W", "-O", "-f", "-m"))]
        self.assertEqual([flag for flag in flags if not flag.startswith("-fmodule")], [])
        self.assertNotIn("FURIKO_COMPILED", command)
        cache = (self.folder / "build/CMakeCache.txt").read_text()
        self.assertNotRegex(cache, "Catch2_DIR|CLI11_DIR|mpfr_LIBRARY|CPACK_SOURCE")
        self.assertIn("FURIKO_COMPILED_FLAGS:STRING=-O2", cache)

        # Without optimisation the library builds much sooner.
        commands = self.configure_consumer("-DWITH_COMPILED=ON", "-DFURIKO_COMPILED_FLAGS=-O0")
        commands.remove(command)
        (compiled,) = commands
        self.assertIn("-DFURIKO_COMPILED", compiled)
        self.assertNotRegex(compiled, " -O| -fPIC")
        return command

    def check_program(self, name: str, target: str) -> None:
        run("cmake", "--build", "build", "--parallel", 1, "--target", target, cwd=self.folder)
        # The members start 1e-100 apart, and have hardly moved apart since.
        members, gap = run(self.folder / "build" / name, cwd=self.folder).split()
        self.assertEqual(members, "100")
        self.assertAlmostEqual(float(gap) / 99e-100, 1, delta=0.01)

    def check_command(self, prefix: Path) -> None:
        elsewhere = Path(tempfile.mkdtemp(dir=self.folder))
        command = prefix / "bin/furiko"
        rows = run(command, "simulate", "--equations", "x'=x; init x=1", "--t-end", 1, "--html", "x.html",
                   cwd=elsewhere).splitlines()
        (last,) = [row.split(",") for row in rows if row.startswith("1,")]
        self.assertAlmostEqual(float(last[1]), math.e, places=14)
        self.assertIn("<canvas", (elsewhere / "x.html").read_text(encoding="utf-8"))
        self.assertNotIn(str(ROOT).encode(), command.read_bytes())

    def test_packages_bring_the_command(self) -> None:
        run("cpack", "--config", Path(os.environ["FURIKO_BUILD"]) / "CPackConfig.cmake", "-B", "pack",
            cwd=self.folder)
        (archive,) = self.folder.glob("pack/furiko-*.tar.gz")
        shutil.unpack_archive(archive, self.folder / "installed")
        self.check_command(*(self.folder / "installed").iterdir())

        (deb,) = self.folder.glob("pack/libfuriko-dev_*.deb")
        fields = run("dpkg-deb", "--field", deb, "Architecture", "Depends", cwd=self.folder)
        self.assertRegex(fields, r"Architecture: (?!all)\w+\nDepends: .*libstdc\+\+6")
        run("dpkg-deb", "--extract", deb, "root", cwd=self.folder)
        self.check_command(self.folder / "root/usr")

    def test_cpack_then_find_package(self) -> None:
        run("cmake", "-S", self.source, "-B", "pack", "-DFURIKO_BUILD_TESTS=OFF",
            "-DFURIKO_BUILD_EXAMPLES=OFF", cwd=self.folder)
        run("cpack", cwd=self.folder / "pack")
        shutil.rmtree(self.source)
        (archive,) = self.folder.glob("pack/furiko-*.tar.gz")
        shutil.unpack_archive(archive, self.folder / "installed")
        (prefix,) = (self.folder / "installed").iterdir()
        self.configure_both_forms(f"-DCMAKE_PREFIX_PATH={prefix}")
        self.check_program("consumer", target="all")
        self.assertEqual(list(self.folder.rglob("libfuriko_compiled*")), [])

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
        self.configure_both_forms(f"-DFURIKO_URL={self.source.as_uri()}")
        run("cmake", "build", "-DFURIKO_BUILD_COMMAND=ON", "-DFURIKO_INSTALL=ON", cwd=self.folder)
        self.check_program("compiled_consumer", target="compiled_consumer")
        run("cmake", "--build", "build", "--target", "furiko_command", cwd=self.folder)
        run("cmake", "--install", "build", "--prefix", self.folder / "installed", cwd=self.folder)
        for checkout in (self.source, self.folder / "build"):
            shutil.rmtree(checkout)
        self.check_command(self.folder / "installed")

    def test_add_subdirectory(self) -> None:
        # FetchContent works this way too, and its test does the build.
        command = self.configure_both_forms(f"-DFURIKO_FOLDER={self.source}")
        self.assertIn(str(self.source / "include"), command)

    def test_bare_boost_headers(self) -> None:
        # As under CMake 4, where find_package knows no Boost without CMake files of its own.
        (self.folder / "bare").mkdir()
        (self.folder / "bare/boost").symlink_to(BOOST)
        (command,) = self.configure_consumer(f"-DFURIKO_FOLDER={self.source}",
                                             "-DCMAKE_DISABLE_FIND_PACKAGE_Boost=ON",
                                             f"-DBoost_ROOT={self.folder / 'bare'}")
        self.assertIn(str(self.folder / "bare"), command)

    def test_boost_in_the_same_build(self) -> None:
        # The layout of a fetched Boost: a folder of headers for each library, and an empty Boost::headers.
        libraries = self.folder / "boost/libs"
        for name in ("headers", "multiprecision", "numeric/odeint"):
            (libraries / name / "include").mkdir(parents=True)
        script = ""
        for name in ("headers", "multiprecision"):
            (libraries / name / "CMakeLists.txt").write_text(
                f"add_library(boost_{name} INTERFACE)\nadd_library(Boost::{name} ALIAS boost_{name})\n")
            script += f'add_subdirectory("{libraries / name}" {name})\n'
        (self.folder / "boost.cmake").write_text(script)
        (command,) = self.configure_consumer(f"-DFURIKO_FOLDER={self.source}",
                                             f"-DCMAKE_PROJECT_consumer_INCLUDE={self.folder}/boost.cmake")
        for name in ("multiprecision", "numeric/odeint"):
            self.assertIn(str(libraries / name / "include"), command)


if __name__ == "__main__":
    unittest.main()
