"""Where the programs under test are."""

import os
from pathlib import Path

EXAMPLES = Path(os.environ["FURIKO_EXAMPLES"])
FURIKO = str(EXAMPLES / "furiko")
SUBCOMMANDS = ["simulate", "lyapunov", "poincare", "orbit", "equilibrium", "sweep", "survey"]


def program(name: str) -> list[str]:
    """The words that start a subcommand or an example."""
    return [FURIKO, name] if name in SUBCOMMANDS else [str(EXAMPLES / name)]
