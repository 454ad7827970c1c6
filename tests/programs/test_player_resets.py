"""The HTML player interpolates across no reset."""

import math
from collections.abc import Callable

from player_pages import MODELS, PROGRAMS, PlayerCase

BALL = str(MODELS / "bouncing_ball.ode")
# The points that the page shows at some times.
POSES = "return arguments[0].map(t => [...film.pose(film.progressAt(t)).points])"
BROKEN = "return film.times.filter((_, i) => film.breaks.of(i, 0))"


def ball(time: float, drop: float = 1) -> tuple[float, float, float]:
    """In closed form: the height, the velocity, and how far off in time the nearest bounce is."""
    speed = math.sqrt(2 * 9.81 * drop)
    time += speed / 9.81
    while time > 2 * speed / 9.81:
        time, speed = time - 2 * speed / 9.81, 0.9 * speed
    return speed * time - 9.81 * time**2 / 2, speed - 9.81 * time, min(time, 2 * speed / 9.81 - time)


class Resets(PlayerCase):
    def poses(self, end: float) -> list[tuple[float, list[float]]]:
        times = [end * i / 6007 for i in range(6008)]  # a prime, so they fall anywhere between the samples
        return list(zip(times, self.browser.execute_script(POSES, times)))

    def assert_bounces(self, end: float, read: Callable[[list[float]], list[float]], drop: float = 1) -> None:
        for time, points in self.poses(end):
            height, v, to_bounce = ball(time, drop)
            self.assertAlmostEqual(read(points)[0], height, delta=0.002, msg=time)
            if to_bounce > 0.001:
                self.assertAlmostEqual(read(points)[1], v, delta=0.002, msg=time)

    def test_the_ball_bounces_in_every_kind_of_run(self) -> None:
        for flags in ("", "--method taylor", "--method dopri5", "--method radau", "--digits 20", "--enclose"):
            with self.subTest(flags):
                self.simulate(flags, BALL)
                for time, v in ((0.45, -4.41), (0.46, 3.90)):
                    self.go_to(time)
                    self.assertEqual(self.values()["v"], v)
                self.assert_bounces(6, lambda points: points)
                self.assertNotIn("too far apart", self.text())

    def test_the_ball_bounces_between_few_samples(self) -> None:
        self.simulate("--every 0.1 --t-end 3", BALL)
        for time, v in ((0.44, -4.32), (0.46, 3.90)):
            self.go_to(time)
            self.assertEqual(self.values()["v"], v)

    def test_an_observer_of_a_run_with_events(self) -> None:
        self.write([PROGRAMS / "write_bounces", self.page])
        self.assert_bounces(3, lambda points: points)
        self.write([PROGRAMS / "write_bounces", self.page, "--figure"])
        self.assert_bounces(3, lambda points: [points[2], points[0]])
        self.write([PROGRAMS / "write_bounces", self.page, "--ensemble"])
        self.assert_bounces(3, lambda points: points[:2])
        self.assert_bounces(3, lambda points: points[2:], drop=2)

    def test_an_observer_of_every_step(self) -> None:
        self.write([PROGRAMS / "write_bounces", self.page, "--steps"])
        for time, (_, v) in self.poses(3):
            if ball(time)[2] > 0.001:
                self.assertAlmostEqual(v, ball(time)[1], delta=0.002, msg=time)
        self.assertIn("\u22124", self.labels("stage"))  # no step ends below -3.7, but the ball gets to -4.4

    def test_a_jump_of_unknown_time_shows_the_nearer_sample_and_says_so(self) -> None:
        self.simulate("--t-end 10 --every 0.1 --equations", "x'=1; global 1 x-0.73 {x=0}")
        for time, (x,) in self.poses(10):
            truths = (time % 0.73, round(time, 1) % 0.73, (round(time, 1) - 1e-9) % 0.73)
            self.assertLess(min(abs(x - truth) for truth in truths), 1e-6, time)
        self.go_to(0.74)
        self.assertEqual(self.values(), {"x": 0.7})
        self.assertIn("sample at 0.70", self.element("held").text)

    def test_a_small_kick_and_a_run_backward(self) -> None:
        for end in (20, -20):
            self.simulate(f"--t-end={end} --equations",
                          "x'=y; y'=-x; global 1 t-1.01 {y=y+0.02}; global 1 t+1.01 {y=y+0.02}; init x=1")
            self.assertEqual(self.browser.execute_script(BROKEN), [end / 20])

    def test_smooth_motion_has_no_gaps(self) -> None:
        for flags in (["lorenz", "--t-end=60"], [str(MODELS / "lorenz.ode")], ["n_body", "--t-end=10"],
                      [str(MODELS / "duffing.ode"), "--method=euler", "--dt=0.05", "--every=0.05"],
                      ["--t-end=50", "--every=0.5", "--equations", "x'=y; y'=-x; init x=1"]):
            self.simulate("", *flags)
            self.assertEqual(self.browser.execute_script(BROKEN), [], flags)
        # It slides along x = 0 from t = 1.01 on, where its rates are not those of its motion.
        self.simulate("--t-end 10 --equations", "x'=1-2*heav(x); init x=1.01")
        self.assertEqual(self.browser.execute_script(BROKEN), [1])
