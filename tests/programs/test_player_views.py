"""What the HTML player draws for a model from text, for an attractor and for bodies."""

import colorsys
import math

from player_pages import BLUE, MODELS, PROGRAMS, PlayerCase
from selenium.webdriver.support.ui import Select

# The share of a canvas that blue lines cover. Grids and axes are darker.
INK = """
const {width, height} = byId(arguments[0]);
const pixels = byId(arguments[0]).getContext('2d').getImageData(0, 0, width, height).data;
return pixels.filter((blue, i) => i % 4 === 2 && blue > 220 && pixels[i + 1] > 40).length / width / height;
"""
# The colours that each fill more than 100 pixels of the stage.
SOLID_COLOURS = """
const {width, height} = byId('stage'), counts = {};
const pixels = byId('stage').getContext('2d').getImageData(0, 0, width, height).data;
for (let i = 0; i < pixels.length; i += 4)
  if (pixels[i + 3] === 255) counts[pixels.slice(i, i + 3)] = (counts[pixels.slice(i, i + 3)] ?? 0) + 1;
return Object.keys(counts).filter(rgb => counts[rgb] > 100).map(rgb => rgb.split(',').map(Number));
"""
# The middle of the dot in the plot of one component against another, as fractions of the canvas.
DOT = """
const {width, height} = byId('portrait');
const pixels = byId('portrait').getContext('2d').getImageData(0, 0, width, height).data, found = [];
for (let i = 0; i < width * height; i++)
  if (pixels[4 * i] > 175 && pixels[4 * i + 2] > 240 && pixels[4 * i + 3] === 255) found.push(i);
const middle = found[found.length >> 1];
return [middle % width / width, middle / width / height];
"""


class Views(PlayerCase):
    def test_components_lie_flat_on_named_axes_of_their_own_scale(self) -> None:
        self.simulate("--t-end 7 --equations", "big'=1e12*tiny; tiny'=-1e-12*big; init tiny=1e-9")
        self.assertLessEqual({"big", "tiny", "500", "5e\u221210"}, set(self.labels("portrait")))
        self.assertIn("time", self.labels("stage"))
        dots = []
        for quarter in range(4):  # clockwise from the top of an ellipse
            self.go_to(quarter * math.pi / 2)
            dots.append(self.browser.execute_script(DOT))
        top, right, bottom, left = dots
        self.assertAlmostEqual(top[0], bottom[0], delta=0.02)
        self.assertAlmostEqual(left[1], right[1], delta=0.02)
        self.assertGreater(min(right[0] - left[0], bottom[1] - top[1]), 0.6)
        self.go_to(1)
        self.assertAlmostEqual(self.values()["big"], 1000 * math.sin(1), delta=0.5)
        self.assertAlmostEqual(self.values()["tiny"], 1e-9 * math.cos(1), delta=1e-12)

    def test_the_axes_can_be_chosen_and_shared(self) -> None:
        self.simulate("--t-end 1", str(MODELS / "lorenz96.ode"))
        self.assertIn("The first 8 of the 40 components", self.element("notes").text)
        Select(self.element("up")).select_by_visible_text("x7")
        self.element("share").click()
        self.open(self.element("link").find_element("tag name", "a").text)
        self.assertEqual([name for name in self.labels("portrait") if "x" in name], ["x1", "x7"])

    def test_one_component_that_stays_put(self) -> None:
        self.simulate("--t-end 1 --equations", "x'=0; init x=5")
        self.assertEqual(self.values(), {"x": 5})
        self.assertFalse(self.element("phase").is_displayed())
        self.go_to(1)
        _, top, right, bottom = self.bright_box("stage", BLUE)
        self.assertTrue(right > 0.9 and 0.3 < top < bottom < 0.7, (top, right, bottom))

    def test_names_stay_text(self) -> None:
        name = "</li></script><b>θ &amp; \"'"
        self.write([PROGRAMS / "write_bounces", self.page, "--name", name])
        self.assertEqual(self.values(), {name: 1, "v": 0})
        self.assertIn(name, self.labels("portrait"))
        self.write([PROGRAMS / "write_bounces", self.page, "--name", "x" + "θ" * 30000])
        self.assertRegex(list(self.values())[0], "^xθ{50,200}$")

    def test_the_whole_attractor_builds_up(self) -> None:
        for model, canvas in (("lorenz", "stage"), (str(MODELS / "lorenz.ode"), "portrait")):
            self.simulate("--t-end 60", model)
            ink = []
            for time in (4, 15, 60):
                self.go_to(time)
                ink.append(self.browser.execute_script(INK, canvas))
            self.assertTrue(2 * ink[0] < ink[1] < ink[2] / 1.4, ink)
            self.browser.execute_script("location.hash = 't=4'; onhashchange()")
            self.assertEqual(self.browser.execute_script(INK, canvas), ink[0])

    def test_each_body_has_its_own_colour(self) -> None:
        self.simulate("n_body --t-end 10")
        hues = sorted(colorsys.rgb_to_hsv(*rgb)[0] for rgb in self.browser.execute_script(SOLID_COLOURS))
        self.assertEqual(len(hues), 3)
        self.assertGreater(min(hues[1] - hues[0], hues[2] - hues[1], 1 + hues[0] - hues[2]), 0.2)
