"""A peer: heyoka's adaptive Taylor method on one thread. It is a worker; see protocol.hpp.

A request gives `model`, `bits` (53 is double), and `until` or a number of `steps`. Compiling is not timed.
With `lanes`, it runs `members` in batch mode, and each has `offset` more in its first component.
With `rows` too, it surveys the finite-time exponents of the double gyre.
"""

import functools
import math
import sys
import time
from decimal import Decimal
from typing import Any

import heyoka as hy
import numpy as np


def number(text: str, bits: int) -> Any:
    return float(text) if bits == 53 else hy.real(text, bits)


def ratio(top: int, bottom: int, bits: int) -> Any:
    return hy.expression(number(str(top), bits) / number(str(bottom), bits))


def triple(bits: int) -> list[tuple[Any, Any]]:
    """Uniform rods, lengths and masses 1, 1, 1/2, g = 1; three sin/cos pairs and an LDL solve."""
    a = {(0, 0): ratio(11, 6, bits), (0, 1): 1.0, (0, 2): 0.125,
         (1, 1): ratio(5, 6, bits), (1, 2): 0.125, (2, 2): ratio(1, 24, bits)}
    theta, omega = hy.make_vars("q0", "q1", "q2"), hy.make_vars("w0", "w1", "w2")
    s, c = [hy.sin(q) for q in theta], [hy.cos(q) for q in theta]
    force = [-b * sine for b, sine in zip((2.0, 1.0, 0.125), s)]
    m = {(i, i): a[i, i] for i in range(3)}
    pairs = [(0, 1), (0, 2), (1, 2)]
    for i, j in pairs:
        m[i, j] = a[i, j] * (c[i] * c[j] + s[i] * s[j])
        pull = a[i, j] * (s[i] * c[j] - c[i] * s[j])
        force[i] -= pull * omega[j] ** 2
        force[j] += pull * omega[i] ** 2
    for i, j in pairs:
        factor = m[i, j] / m[i, i]
        for k in range(j, 3):
            m[j, k] -= factor * m[i, k]
        force[j] -= factor * force[i]
    alpha: list[Any] = [None] * 3
    for i in (2, 1, 0):
        for j in range(i + 1, 3):
            force[i] -= m[i, j] * alpha[j]
        alpha[i] = force[i] / m[i, i]
    return list(zip(theta, omega)) + list(zip(omega, alpha))


def lorenz(bits: int) -> list[tuple[Any, Any]]:
    x, y, z = hy.make_vars("x", "y", "z")
    return [(x, 10.0 * (y - x)), (y, x * (28.0 - z) - y), (z, x * y - ratio(8, 3, bits) * z)]


MODELS = {"triple": (triple, "1.6 1.6 1.6 0 0 0"), "lorenz": (lorenz, "-15.8 -17.48 35.64")}


def start(model: str, bits: int) -> list[Any]:
    return [number(text, bits) for text in MODELS[model][1].split()]


@functools.cache
def integrator(model: str, bits: int) -> Any:
    precision = {} if bits == 53 else {"fp_type": hy.real, "prec": bits}
    return hy.taylor_adaptive(MODELS[model][0](bits), start(model, bits), **precision)


@functools.cache
def batch_integrator(model: str, lanes: int) -> Any:
    equations = MODELS[model][0](53)
    return hy.taylor_adaptive_batch(equations, np.zeros((len(equations), lanes)), force_avx512=lanes == 8)


def propagate(run: Any, states: Any, until: float) -> float:
    """Replaces each row by its end, and returns the CPU time."""
    began = time.process_time()
    for batch in np.split(states, len(states) // run.batch_size):
        run.set_time(0.0)
        run.state[:] = batch.T
        run.propagate_until(until)
        batch[:] = run.state.T
    return time.process_time() - began


def in_batches(asked: dict[str, str]) -> dict[str, object]:
    lanes, members = int(asked["lanes"]), int(asked["members"])
    run = batch_integrator(asked["model"], lanes)
    states = np.tile(start(asked["model"], 53), (members, 1))
    states[:, 0] += float(asked["offset"]) * np.arange(members)
    spent = propagate(run, states, float(asked["until"]))
    return {"cpu": spent, "state": ",".join(str(Decimal(float(x))) for x in states[0])}


@functools.cache
def gyre_integrator(lanes: int) -> Any:
    x, y = hy.make_vars("x", "y")
    sway = 0.25 * hy.sin(math.pi / 5 * hy.time)
    f, speed = sway * x**2 + (1 - 2 * sway) * x, math.pi / 10
    flow = [(x, -speed * hy.sin(math.pi * f) * hy.cos(math.pi * y)),
            (y, speed * hy.cos(math.pi * f) * hy.sin(math.pi * y) * (2 * sway * x + 1 - 2 * sway))]
    return hy.taylor_adaptive_batch(hy.var_ode_sys(flow, hy.var_args.vars), np.zeros((2, lanes)),
                                    force_avx512=lanes == 8)


def gyre_survey(asked: dict[str, str]) -> dict[str, object]:
    """Only the integration is timed, and not the singular values."""
    lanes, rows, until = int(asked["lanes"]), int(asked["rows"]), float(asked["until"])
    run = gyre_integrator(lanes)
    states = np.array([[x, y, 1, 0, 0, 1] for x in np.linspace(0, 2, 2 * rows)
                       for y in np.linspace(0, 1, rows)])
    spent = propagate(run, states, until)
    slopes = states[rows * rows:rows * rows + rows, 2:].reshape(-1, 2, 2)
    exponents = np.log(np.linalg.norm(slopes, 2, axis=(1, 2))) / until
    return {"cpu": spent, "state": ",".join(str(Decimal(float(x))) for x in exponents)}


def answer(asked: dict[str, str]) -> dict[str, object]:
    if "rows" in asked:
        return gyre_survey(asked)
    if "lanes" in asked:
        return in_batches(asked)
    bits = int(asked["bits"])
    run = integrator(asked["model"], bits)
    run.state[:] = start(asked["model"], bits)
    run.time = number("0", bits)
    began = time.process_time()
    if "until" in asked:
        outcome, _, _, steps, *_ = run.propagate_until(number(asked["until"], bits))
        spent, until, state = time.process_time() - began, Decimal(asked["until"]), run.state
        expected = hy.taylor_outcome.time_limit
    else:
        steps = int(asked["steps"])
        run.propagate_until(number("1e9", bits), max_steps=steps - 1)
        outcome = run.step(write_tc=True)[0]
        spent = time.process_time() - began
        # Every precision holds this time exactly, and it wastes next to nothing of the last step.
        until = Decimal(math.floor(float(run.time) * 2**14)) / 2**14
        state = run.update_d_output(number(str(until), bits))
        expected = hy.taylor_outcome.success
    if outcome != expected:
        return {"error": f"heyoka ended with {outcome}"}
    texts = [str(Decimal(float(x)) if bits == 53 else x) for x in state]
    return {"cpu": spent, "until": until, "steps": steps, "state": ",".join(texts), "version": hy.__version__}


if __name__ == "__main__":
    hy.set_nthreads(1)
    for line in sys.stdin:
        reply = answer(dict(field.split("=", 1) for field in line.rstrip("\n").split("\t")))
        print("\t".join(f"{name}={value}" for name, value in reply.items()), flush=True)
