"""Where the programs under test are."""

import os
from pathlib import Path

EXAMPLES = Path(os.environ["FURIKO_EXAMPLES"])
FURIKO = str(EXAMPLES / "furiko")


def program(name: str) -> list[str]:
    """The words that start a subcommand or an example."""
    is_subcommand = name in ("simulate", "lyapunov", "poincare", "orbit", "sweep")
    return [FURIKO, name] if is_subcommand else [str(EXAMPLES / name)]
