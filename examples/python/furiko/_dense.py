"""The solution between the samples."""

from typing import Any

import numpy as np

from ._numbers import Array, plain, wide


class DenseSolution:
    """solution(t) is the state at any time of a run. For an array of times it has a column for each.

    `ts` are the ends of the steps, and `t_min` and `t_max` those of the run.
    """

    def __init__(self, steps: Any) -> None:
        self._lengths, self.ts = steps.length, steps.time
        # By power, component and step.
        self._terms = np.zeros((max((len(each.terms) for each in steps), default=1),
                                steps[0].terms.shape[1] if steps else 0, len(steps)), dtype=self.ts.dtype)
        for i, each in enumerate(steps):
            self._terms[:len(each.terms), :, i] = each.terms

    def _end_at(self, time: Any, state: Array) -> None:
        """The last step may have been cut short, or an event may have changed its end."""
        self._last, self.ts = state, np.append(self.ts, time)
        self.t_min, self.t_max = sorted((self.ts[0], self.ts[-1]))

    def __call__(self, t: Any) -> Array:
        if self.ts.dtype == float:
            return self._at(np.asarray(t, dtype=float))
        import mpmath

        def exactly(time: Any) -> Any:
            given = time if isinstance(time, str) else plain(time)
            return mpmath.mpf(given[0]) / given[1] if isinstance(given, tuple) else mpmath.mpf(str(given))

        bits = self.ts[-1].bits
        with mpmath.workprec(bits):
            values = self._at(np.asarray(np.frompyfunc(exactly, 1, 1)(np.asarray(t, dtype=object))))
        return np.frompyfunc(lambda x: wide(x._mpf_, bits), 1, 1)(values)  # type: ignore[no-any-return]

    def _at(self, t: Array) -> Array:
        if t.ndim > 1:
            raise ValueError("`t` must be a number or a 1-D array")
        times = t.reshape(-1)
        # Such as a sum of steps that has been rounded past the end.
        slack = 4 * np.spacing(float(max(abs(self.t_min), abs(self.t_max))))
        if not ((times >= self.t_min - slack) & (times <= self.t_max + slack)).all():
            raise ValueError(f"the solution is known only from t = {self.t_min} to {self.t_max}")
        values = np.zeros((len(self._last), len(times)), dtype=self._terms.dtype)
        if len(self._lengths):
            sign = 1 if self._lengths[0] > 0 else -1
            step = np.searchsorted(sign * self.ts[1:-1], sign * times, side="right")
            fraction = (times - self.ts[step]) / self._lengths[step]
            for terms in self._terms[::-1]:
                values = values * fraction + terms[:, step]
        values[:, times == self.ts[-1]] = self._last[:, None]
        return values[:, 0] if t.ndim == 0 else values
