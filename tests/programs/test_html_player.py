"""The HTML player in Chromium. write_scene.cpp gives the positions in closed form."""

import math
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from browser import open_browser
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import WebDriverWait

PROGRAM = Path(os.environ["FURIKO_TEST_PROGRAMS"]) / "write_scene"
BURST = ("--members=100", "--samples=8001", "--end=400", "--gap=1e-102", "--growth=0.31")

# The box of a canvas's bright pixels, as fractions of its size: left, top, right, bottom.
BRIGHT_BOX = """
const canvas = byId(arguments[0]), {width, height} = canvas, box = [1, 1, 0, 0];
const pixels = canvas.getContext('2d').getImageData(0, 0, width, height).data;
for (let i = 0; i < width * height; i++)
  if (pixels[4 * i + 3] > 250 && pixels[4 * i + arguments[1]] > 240) {
    const x = i % width / width, y = i / width / height;
    box.splice(0, 4, Math.min(box[0], x), Math.min(box[1], y), Math.max(box[2], x), Math.max(box[3], y));
  }
return box;
"""
RED, BLUE = 0, 2


class HtmlPlayer(unittest.TestCase):
    browser: Any

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = open_browser()
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self) -> None:
        self.assertEqual([e for e in self.browser.get_log("browser") if e["level"] == "SEVERE"], [])

    def show(self, *flags: str, fragment: str = "#t=0") -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        page = Path(folder.name) / "index.html"
        subprocess.run([PROGRAM, page, *flags], check=True)
        self.assertLess(page.stat().st_size, 10_000_000)
        self.assertNotRegex(page.read_text(encoding="utf-8"), r"https?://|src=|@import")
        self.browser.get(page.as_uri() + fragment)

    def element(self, name: str) -> Any:
        return self.browser.find_element("id", name)

    def time(self) -> float:
        return float(self.element("time").text.replace("\u2212", "-"))

    def press(self, keys: str) -> None:
        ActionChains(self.browser).send_keys(keys).perform()

    def bright_box(self, canvas: str, colour: int) -> list[float]:
        return list(self.browser.execute_script(BRIGHT_BOX, canvas, colour))

    def assert_tip(self, time: float, rods: int, cart: float = 0, apart: float = 0) -> None:
        """The last member's tip is right to a 2000th of the pendulum's length."""
        angles = [2 * math.sin(r * time / 2) + r / 2 * math.log1p(apart) for r in range(1, rods + 1)]
        expected = (cart + sum(map(math.sin, angles)), 0, -sum(map(math.cos, angles)))
        shown = self.browser.execute_script(
            "return [...film.pose(film.progressAt(arguments[0])).points.slice(-3)]", time)
        self.assertLess(math.dist(shown, expected), rods / 2000)

    def test_a_burst_keeps_every_sample_and_plots_the_spread(self) -> None:
        self.show(*BURST)
        self.assertEqual(self.element("notes").text, "")
        self.assertEqual(self.element("spread").text, "1.5 × 10\u2212100")  # the third angle: 1.5 * 99e-102
        for time in (0, 123.456, 380.025, 400):
            self.assert_tip(time, 3, apart=99e-102 * 10 ** (0.31 * time))
        self.element("slider").click()
        self.assertAlmostEqual(self.time(), 200, delta=1)
        cursor = self.bright_box("plot", RED)
        self.assertAlmostEqual((cursor[0] + cursor[2]) / 2, 0.53, delta=0.03)
        self.press(Keys.END)
        self.assertGreater(self.bright_box("plot", RED)[0], 0.9)
        self.element("skip").click()
        self.assertTrue(290 < self.time() < 322)

    def test_play_pause_speed_and_keys(self) -> None:
        self.show("--end=100", "--samples=2001", fragment="")
        self.assertFalse(self.element("chart").is_displayed())
        WebDriverWait(self.browser, 30, 0.05).until(lambda _: self.time() > 0)
        self.element("play").click()
        self.press(Keys.HOME + Keys.RIGHT * 3 + Keys.LEFT)
        self.assertEqual((self.element("play").text, self.time()), ("Play", 2))
        speed = float(self.element("speed").get_attribute("value"))
        self.press("+++")
        self.assertEqual(float(self.element("speed").get_attribute("value")), 10 * speed)
        self.press(Keys.END + Keys.LEFT + " ")
        WebDriverWait(self.browser, 30, 0.05).until(lambda _: self.time() == 100)
        self.assertEqual(self.element("play").text, "Play")

    def test_up_is_up_and_right_is_right(self) -> None:
        # The rod starts straight down from the hinge, and at t = 0.9 points down and to the right.
        self.show("--rods=1", "--end=12.6")
        left, hinge, right, bottom = self.bright_box("stage", BLUE)
        self.assertLess(right - left, 0.05)
        self.press(Keys.RIGHT * 7)
        swung = self.bright_box("stage", BLUE)
        self.assertAlmostEqual(swung[0], left, delta=0.01)
        self.assertAlmostEqual(swung[1], hinge, delta=0.01)
        self.assertTrue(swung[2] > right + 0.1 and swung[3] < bottom - 0.1)

    def test_a_cart_that_travels_far_stays_in_view(self) -> None:
        self.show("--rods=1", "--cart", "--speed=1e6", fragment="#t=10")
        self.assert_tip(7.7, 1, cart=7.7e6)
        left, top, right, bottom = self.bright_box("stage", BLUE)
        self.assertTrue(0 < left < right - 0.1 < 0.89 and 0 < top < bottom < 0.99)

    def test_a_swing_in_three_dimensions_can_be_turned(self) -> None:
        self.show("--rods=1", "--cart", "--twist=1", fragment="#t=2")
        before = self.bright_box("stage", BLUE)
        self.press("d" * 10)
        self.assertGreater(math.dist(before, self.bright_box("stage", BLUE)), 0.1)

    def test_too_much_is_thinned_and_the_page_says_so(self) -> None:
        self.show("--members=301", "--samples=6000", "--end=30", "--gap=1")
        self.assertIn("200 of the 301 members", self.element("notes").text)
        self.assertIn("1 in 4 of the 6000 samples", self.element("notes").text)
        self.press(Keys.END)
        self.assertEqual(self.time(), 30)
        self.assert_tip(30, 3, apart=300)

    def test_odd_runs(self) -> None:
        self.show("--end=-10", fragment="#t=-4")
        self.assertEqual(self.time(), -4)
        self.assert_tip(-4, 3)
        self.show("--members=2")
        self.assertEqual(self.element("spread").text, "0")
        self.show("--members=2", "--samples=1", fragment="")
        self.assertGreater(self.bright_box("stage", BLUE)[3], 0.8)
        self.show("--samples=0")
        self.assertIn("no samples", self.element("notes").text)

    def test_text_stays_text_and_fits_a_phone(self) -> None:
        text = "</title><b>θ &amp; 'φ'</b> <!-- \"x\" </script>"
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                     {"width": 360, "height": 700, "deviceScaleFactor": 2, "mobile": True})
        self.addCleanup(self.browser.execute_cdp_cmd, "Emulation.clearDeviceMetricsOverride", {})
        self.show("--members=2", "--gap=1e-9", "--title", text, "--caption", text + "\nsecond line")
        self.assertEqual(self.browser.title, text)
        self.assertEqual(self.element("caption").text, text + "\nsecond line")
        self.assertEqual(self.browser.execute_script("return document.documentElement.scrollWidth"), 360)
