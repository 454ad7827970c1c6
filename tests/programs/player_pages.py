"""What the tests of the player's pages share."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from browser import open_browser
from selenium.webdriver import ActionChains

from built import program

PROGRAMS = Path(os.environ["FURIKO_TEST_PROGRAMS"])
MODELS = Path(__file__).parents[2] / "examples/models"
SHORT_BURST = ("--members=10", "--samples=1001", "--end=50", "--gap=1e-12", "--growth=0.31")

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
# The texts that a canvas draws when the time changes, each with its height in pixels.
LABELS = """
const pen = byId(arguments[0]).getContext('2d'), labels = [];
pen.fillText = text => labels.push([text, parseFloat(pen.font) * pen.getTransform().a / devicePixelRatio]);
byId('slider').dispatchEvent(new Event('input'));
delete pen.fillText;
return labels;
"""


class PlayerCase(unittest.TestCase):
    """Opens pages in one browser, and fails if a script does."""

    browser: Any

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = open_browser()
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.page = Path(folder.name) / "index.html"

    def tearDown(self) -> None:
        self.assertEqual([e for e in self.browser.get_log("browser") if e["level"] == "SEVERE"], [])

    def open(self, address: str) -> None:
        """Loads afresh, even if the address is that of the open page."""
        self.browser.get("about:blank")
        self.browser.get(address)

    def show(self, *flags: str, fragment: str = "#t=0") -> None:
        self.write([PROGRAMS / "write_scene", self.page, *flags], fragment=fragment)

    def simulate(self, command: str, *more: str, code: int = 0) -> "subprocess.CompletedProcess[str]":
        return self.write([*program("simulate"), *command.split(), *more, "--html", self.page], code)

    def write(self, command: list[Any], code: int = 0,
              fragment: str = "#t=0") -> "subprocess.CompletedProcess[str]":
        """Runs a program that writes the page, and opens that."""
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
        self.assertEqual(done.returncode, code, done.stderr)
        self.assertLess(self.page.stat().st_size, 10_000_000)
        self.assertNotRegex(self.page.read_text(encoding="utf-8"), r"https?://|src=|@import")
        self.open(self.page.as_uri() + fragment)
        return done

    def go_to(self, time: float) -> None:
        self.open(f"{self.page.as_uri()}#t={time}")

    def use_screen(self, width: int, height: int) -> None:
        """A screen narrower than a tablet's is a phone's, with touch."""
        is_phone = width < 768
        send = self.browser.execute_cdp_cmd
        send("Emulation.setDeviceMetricsOverride",
             {"width": width, "height": height, "deviceScaleFactor": 1 + is_phone, "mobile": is_phone})
        send("Emulation.setTouchEmulationEnabled", {"enabled": is_phone})
        self.addCleanup(send, "Emulation.clearDeviceMetricsOverride", {})
        self.addCleanup(send, "Emulation.setTouchEmulationEnabled", {"enabled": False})

    def text(self) -> str:
        """All that the page shows in words."""
        return str(self.browser.find_element("tag name", "body").text)

    def element(self, name: str) -> Any:
        return self.browser.find_element("id", name)

    def time(self) -> float:
        return float(self.element("time").text.replace("\u2212", "-"))

    def press(self, keys: str) -> None:
        ActionChains(self.browser).send_keys(keys).perform()

    def values(self) -> dict[str, float]:
        """The components, as the page prints them."""
        rows = [row.get_attribute("textContent") for row in self.browser.find_elements("tag name", "li")]
        return {row.rsplit(" = ", 1)[0]: float(row.split()[-1].replace("\u2212", "-")) for row in rows}

    def labels(self, canvas: str) -> list[str]:
        return [text for text, _ in self.browser.execute_script(LABELS, canvas)]

    def bright_box(self, canvas: str, colour: int) -> list[float]:
        return list(self.browser.execute_script(BRIGHT_BOX, canvas, colour))
