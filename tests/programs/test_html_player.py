"""The HTML player in Chromium. write_scene.cpp gives the positions in closed form."""

import base64
import json
import math
import re
import struct

from player_pages import BLUE, RED, SHORT_BURST, PlayerCase
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import WebDriverWait

from built import program

BURST = ("--members=100", "--samples=8001", "--end=400", "--gap=1e-102", "--growth=0.31")


class HtmlPlayer(PlayerCase):
    def speed(self) -> float:
        return float(self.element("speed").get_attribute("value"))

    def burst(self) -> float:
        return float(self.text().split("burst apart at t = ")[1].split(". ")[0])

    def picture(self) -> str:
        return str(self.browser.execute_script("return byId('stage').toDataURL()"))

    def skip(self) -> float:
        """The time at which the button lands, read before the page can play on."""
        return float(self.browser.execute_script("byId('skip').click(); return byId('time').textContent"))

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
        self.element("track").click()
        self.assertAlmostEqual(self.time(), 200, delta=1)
        cursor = self.bright_box("plot", RED)
        self.assertAlmostEqual((cursor[0] + cursor[2]) / 2, 0.53, delta=0.03)
        self.press(Keys.END)
        self.assertGreater(self.bright_box("plot", RED)[0], 0.9)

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
        self.use_screen(360, 700)
        self.show("--members=2", "--gap=1e-9", "--title", text, "--caption", text + "\nsecond line")
        self.assertEqual(self.browser.title, text)
        self.assertEqual(self.element("caption").text, text + "\nsecond line")
        self.assertEqual(self.browser.execute_script("return document.documentElement.scrollWidth"), 360)

    def test_the_address_of_a_pause_opens_the_same_frame(self) -> None:
        self.show("--rods=2", "--twist=1", "--end=100", "--samples=2001", fragment="")
        WebDriverWait(self.browser, 30, 0.05).until(lambda _: self.time() > 0.2)
        self.press("dd ")
        WebDriverWait(self.browser, 5, 0.05).until(lambda _: "#t=" in self.browser.current_url)
        address, time, picture = self.browser.current_url, self.time(), self.picture()
        self.open(address)
        self.assertEqual((self.element("play").text, self.time()), ("Play", time))
        self.assertTrue(self.picture() == picture)

    def test_a_change_of_the_address_is_followed(self) -> None:
        self.show("--end=100", "--samples=2001", fragment="")
        self.browser.execute_script("location.hash = 't=61.25'")
        WebDriverWait(self.browser, 5, 0.05).until(lambda _: self.time() == 61.25)
        self.assertEqual(self.element("play").text, "Play")

    def test_each_frame_shows_a_time_of_its_own(self) -> None:
        for end, first in ((400, 6400), (4e-30, 0), (-400, 3)):
            self.show("--rods=1", f"--end={end}", "--samples=8001", fragment=f"#t={end * first / 8000}")
            for frame in range(first + 1, first + 4):
                ActionChains(self.browser, 0).key_down(Keys.SHIFT).send_keys(Keys.RIGHT).key_up(
                    Keys.SHIFT).perform()
                self.assertAlmostEqual(self.time() / end * 8000, frame, delta=0.25)

    def test_skip_lands_just_before_the_motion_shows(self) -> None:
        # The rods, 3 long in all, are turned by 0.5, 1 and 1.5 times `apart`, so the tips are at most
        # 3 * apart from each other. At 0.3 that is a tenth of the figure; at 1 the fan is wide open.
        self.show(*SHORT_BURST)
        time = self.skip()
        self.assertLess(3 * 9e-12 * 10 ** (0.31 * time), 0.3)
        self.assertGreater(3 * 9e-12 * 10 ** (0.31 * (time + 3 * self.speed())), 0.3)
        self.show("--members=10", "--samples=2001", "--end=100", "--gap=1e10", "--growth=-0.31")
        time = self.skip()
        self.assertGreater(3 * 9e10 * 10 ** (-0.31 * time), 1)
        self.assertLess(3 * 9e10 * 10 ** (-0.31 * (time + 3 * self.speed())), 1)

    def test_space_pauses_whatever_has_the_focus(self) -> None:
        self.show(*SHORT_BURST)
        for name in ("skip", "speed", "slider", "play"):
            with self.subTest(name):
                self.element("skip").click()
                self.browser.execute_script("byId(arguments[0]).focus()", name)
                self.press(" ")
                self.assertEqual(self.element("play").text, "Play")

    def test_a_newcomer_is_told_what_there_is_to_see(self) -> None:
        self.show(*SHORT_BURST)
        self.assertRegex(self.text(), "All 10 pendulums start on top of each other(.|\n)*red.*violet. White")
        # The tips are at most a tenth of the figure apart when `apart` is 0.1, and wide apart at 0.3.
        self.assertTrue(0.1 < 9e-12 * 10 ** (0.31 * self.burst()) < 0.3, self.burst())

    def test_a_fan_that_closes_again_is_no_burst(self) -> None:
        # These first show a seam near t = 12, and are nearly one again at 18.3 and at 20.
        googol = [*program("googol"), "--members=250", "--offset=1e-6", "--bits=53",
                  "--out", self.page.parent]
        self.write([*googol, "--t-end=40"])
        self.assertAlmostEqual(self.burst(), 20.5, delta=0.25)
        self.write([*googol, "--t-end=19"])
        self.assertEqual(self.element("story").text, "All 250 pendulums stay close together.")
        self.assertFalse(self.element("skip").is_displayed())

    def test_samples_too_far_apart_are_noticed_without_the_rates(self) -> None:
        self.show("--end=100", "--samples=51")
        self.assertIn("samples are too far apart", self.element("warning").text)
        self.show("--end=100", "--samples=1001")
        self.assertNotIn("too far apart", self.text())

    def test_a_failure_is_told_after_the_page_was_finished(self) -> None:
        self.show("--fails")
        self.assertIn("The run failed: Newton's method did not converge. It is shown until t = 10.0",
                      self.text())

    def test_frames_that_are_not_finite_are_left_out(self) -> None:
        self.show("--cart", "--speed=1e149", "--end=20", fragment="#t=20")  # 1e150 is the limit
        self.assertIn("blew up", self.text())
        self.assertAlmostEqual(self.time(), 9.9, delta=0.11)

    def test_frames_from_the_checkpoint_of_an_earlier_release_play_with_new_ones(self) -> None:
        # A bob at x = 3, with nothing after its points; then 5 steps out on a grid that is doubled once.
        frames = [struct.pack("<dd", 0, 0) + bytes([4 * 3, 2 * 2 + 1]),
                  struct.pack("<dd", 1, 0) + bytes([4 * 5, 2 * 2 + 1, 2]) + struct.pack("<d", 7)]
        packed = base64.b64encode(b"".join(bytes([len(frame)]) + frame for frame in frames)).decode()
        film = dict(members=1, drawn=1, rods=0, bobs=1, carts=0, samples=2, stride=1, spacing=1,
                    frames=packed)
        self.show()
        page = re.sub(r'\{"members".*\}', json.dumps(film), self.page.read_text(encoding="utf-8"))
        self.page.write_text(page, encoding="utf-8")
        self.open(self.page.as_uri())
        self.assertEqual(self.browser.execute_script("return [0, 1].map(at => [...film.pose(at).points])"),
                         [[3, 0, 0], [10, 0, 0]])
