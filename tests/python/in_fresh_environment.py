"""in_fresh_environment.py BUILD_FOLDER builds the wheel, and installs and tests it outside the checkout."""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]

with tempfile.TemporaryDirectory() as folder:
    venv.create(folder, with_pip=True)
    python, environment = f"{folder}/bin/python", dict(os.environ)
    # The other tests keep the other cores busy.
    environment.update(CMAKE_BUILD_PARALLEL_LEVEL=str(max(1, (os.cpu_count() or 1) // 2)), MPLBACKEND="Agg",
                       PYTHONPATH=f"{HERE}:{HERE.parent / 'docs'}", PATH=f"{folder}/bin:{os.environ['PATH']}")

    def run(*words):
        subprocess.run([python, "-B", "-m", *words], cwd=folder, env=environment, check=True)

    run("pip", "wheel", "--quiet", "--no-deps", f"--config-settings=build-dir={sys.argv[1]}",
        "--config-settings=cmake.define.FURIKO_STRICT=ON", ROOT)
    run("pip", "install", "--quiet", *Path(folder).glob("furiko-*.whl"), "scipy", "matplotlib")
    run("unittest", "discover", "--start-directory", HERE)
