"""The pictures of `simulate`: their samples, their words, and runs that fail."""

import math
from xml.etree import ElementTree

from player_pages import BLUE, PlayerCase
from selenium.webdriver.support.ui import WebDriverWait


# How often the bob passes under the cart, in the motion that the page plays.
CROSSINGS = """
let count = 0;
for (let i = 0, right = true; i <= 20000; i++) {
  const {points} = film.pose(i / 20000);
  if (points[film.firstBob] > points[0] !== right) right = !right, count++;
}
return count;
"""


def cart_period() -> float:
    """From the energy, for M = g = 10, m = L = 1 and an amplitude of 1, with sin(θ/2) = sin(1/2) sin φ."""
    def slowness(phi: float) -> float:
        half = math.sin(0.5) * math.sin(phi)
        return math.sqrt((1 - (1 - 2 * half**2) ** 2 / 11) / (10 * (1 - half**2)))
    return 2 * math.pi * sum(slowness(2 * math.pi * i / 100) for i in range(100)) / 100


class Pictures(PlayerCase):
    def test_a_long_run_shows_every_swing(self) -> None:
        done = self.simulate("cart --t-end 1000")
        # The bob first passes under the cart after a quarter of a period, and then every half.
        self.assertEqual(self.browser.execute_script(CROSSINGS), math.floor(2000 / cart_period() + 0.5))
        self.assertNotIn("too far apart", self.text() + done.stderr)
        self.assertEqual([float(row.split(",")[0]) for row in done.stdout.splitlines()[1:]],
                         list(range(0, 1001, 2)))

    def test_samples_about_a_period_apart_are_noticed(self) -> None:
        for every in ("2", f"{cart_period():.6f}"):  # they show a slow swing, and none at all
            self.simulate(f"cart --t-end 100 --every {every}")
            self.assertIn("samples are too far apart", self.element("warning").text)

    def test_past_the_limit_the_page_and_the_program_say_so(self) -> None:
        done = self.simulate("--method taylor --t-end 100 --equations", "x'=1000*y; y'=-1000*x; init x=1")
        self.assertEqual(self.browser.execute_script("return film.samples"), 32001)
        self.assertIn("samples are too far apart", self.element("warning").text)
        self.assertIn("samples are too far apart", done.stderr)

    def test_a_proof_and_a_vtk_series_are_sampled_as_densely(self) -> None:
        folder = self.page.parent
        self.simulate("--digits 5 --t-end 45 --equations", "x'=4*y; y'=-4*x; init x=1", "--vtk", str(folder))
        frames = ElementTree.parse(folder / "equations.pvd").findall(".//DataSet")
        self.assertGreater(len(frames), 18 * 45 * 4 / (2 * math.pi))  # the manual promises about 19 a period

    def test_a_run_that_blows_up_says_so_and_plays(self) -> None:
        for flags, text, end in (("--method taylor --t-end 1000", "x'=x^2; init x=1", 1),
                                 ("--method rk4 --t-end 2", "x'=x^2; init x=1", 1),
                                 ("--method euler --t-end 1000 --dt 0.1 springs", "", None)):
            with self.subTest(flags):
                self.simulate(flags, *(["--equations", text] if text else []), code=1)
                self.assertIn("The run failed", self.element("failure").text)
                duration = self.browser.execute_script("return film.duration")
                if end is not None:
                    self.assertAlmostEqual(duration, end, delta=0.01)  # x = 1 / (1 - t)
                seconds = duration / float(self.element("speed").get_attribute("value"))
                self.assertTrue(2 < seconds < 300, seconds)  # neither a flash nor a still
                left, _, right, _ = self.bright_box("stage", BLUE)
                self.assertLess(left, right)
                self.press(" ")
                WebDriverWait(self.browser, 5, 0.05).until(lambda _: self.time() > 0)

    def test_motion_that_grows_from_almost_nothing_is_not_cut_off(self) -> None:
        self.simulate("--t-end 30 --equations", "x'=x; init x=1e-13")
        self.assertAlmostEqual(self.browser.execute_script("return film.pose(1).points[0]"),
                               1e-13 * math.exp(30), places=6)

    def test_the_page_shows_where_no_digit_is_left(self) -> None:
        done = self.simulate("lorenz --t-end 5000 --every 1")
        lost = next(float(row.split(",")[0]) for row in done.stdout.splitlines() if row.endswith("inf"))
        self.assertAlmostEqual(float(self.element("untrue").get_attribute("data-from")), lost, delta=1)
        self.assertIn("no digit is left", self.element("untrue").text)
        self.assertFalse(self.element("no-digits").is_displayed())
        self.open(self.page.as_uri() + f"#t={lost + 1}")
        self.assertTrue(self.element("no-digits").is_displayed())

    def test_the_page_says_what_was_run(self) -> None:
        self.simulate("cart --set f0=2.5 --method gauss --dt 0.01 --bits 128 --t-end 0.1")
        self.assertEqual(self.browser.title, "Pendulum on a cart, by Gauss–Legendre")
        for part in ("step of 0.01", "128 bits", "M = 10", "f0 = 2.5", "theta = 1"):
            self.assertIn(part, self.element("caption").text)

    def test_equations_stay_text(self) -> None:
        text = "x'=-k*x; par k=3; init x=1 # </p><b>&amp;" + "θ" * 20000
        self.simulate("--t-end 1 --equations", text)
        self.assertTrue(self.browser.title.startswith(text[:45]))
        for part in ("double precision", "k = 3", text[:100]):
            self.assertIn(part, self.element("caption").text)
        self.assertNotIn("\ufffd", self.text())
