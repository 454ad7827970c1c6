"""SciPy's solve_ivp, and furiko's package. It is a worker; see protocol.hpp.

A request gives `until`, and a `text` and `bits` for `solve`, or else a `model`, a `solver` and `samples`.
"""

import sys
import time
from typing import Any

import furiko
import numpy as np
import scipy.integrate


def pendulum(t: float, y: Any) -> list[Any]:
    return [y[1], -np.sin(y[0])]


def lorenz(t: float, state: Any) -> list[Any]:
    x, y, z = state
    return [10 * (y - x), x * (28 - z) - y, x * y - 8 * z / 3]


MODELS = {"pendulum": (pendulum, [2, 0]), "Lorenz": (lorenz, [1, 1, 1])}


def answer(asked: dict[str, str]) -> dict[str, object]:
    until = int(asked["until"])
    if "text" in asked:
        model = furiko.model(asked["text"])
        began = time.process_time()
        state = furiko.solve(model, until=until, every=until, bits=int(asked["bits"])).state
    else:
        solve_ivp = furiko.solve_ivp if asked["solver"] == "furiko" else scipy.integrate.solve_ivp
        rates, start = MODELS[asked["model"]]
        times = np.linspace(0, until, int(asked["samples"])) if "samples" in asked else None
        began = time.process_time()
        state = solve_ivp(rates, (0, until), start, "DOP853", times, rtol=1e-10, atol=1e-10).y[:, -1]
    return {"cpu": time.process_time() - began, "state": ",".join(map(str, state))}


for line in sys.stdin:
    reply = answer(dict(field.split("=", 1) for field in line.rstrip("\n").split("\t")))
    print("\t".join(f"{name}={value}" for name, value in reply.items()), flush=True)
