"""The HTML player on screens of every size, with large text, and under a finger."""

from player_pages import LABELS, MODELS, SHORT_BURST, PlayerCase

CONTROLS = ("back", "play", "forth", "slider", "speed", "share")
# Where each thing lies, as left, top, right, bottom.
BOXES = """
return [...arguments].map(id => byId(id).getBoundingClientRect())
                     .map(b => [b.left, b.top, b.right, b.bottom]);
"""


class Screens(PlayerCase):
    def swipe(self, name: str, across: int, down: int) -> None:
        """Moves a finger from the middle of an element."""
        left, top, right, bottom = self.browser.execute_script(BOXES, name)[0]
        moves = ["touchMove"] * (6 if across or down else 0)
        for i, kind in enumerate(["touchStart", *moves, "touchEnd"]):
            point = {"x": (left + right) / 2 + across * i / 6, "y": (top + bottom) / 2 + down * i / 6}
            self.browser.execute_cdp_cmd("Input.dispatchTouchEvent",
                                         {"type": kind, "touchPoints": [] if kind == "touchEnd" else [point]})

    def use_text_size(self, percent: int) -> None:
        """As the browser's own setting does."""
        send = self.browser.execute_cdp_cmd
        send("Page.setFontSizes", {"fontSizes": {"standard": 16 * percent // 100}})
        self.addCleanup(send, "Page.setFontSizes", {"fontSizes": {"standard": 16}})

    def assert_laid_out(self, width: int, *names: str) -> None:
        """Nothing is cut off at the side, and nothing covers anything else."""
        self.assertEqual(self.browser.execute_script("return document.documentElement.scrollWidth"), width)
        boxes = self.browser.execute_script(BOXES, *names)
        for i, (left, top, right, bottom) in enumerate(boxes):
            self.assertTrue(0 <= left < right <= width, names[i])
            for name, other in zip(names, boxes[:i]):
                is_beside = right <= other[0] or other[2] <= left
                self.assertTrue(is_beside or other[3] <= top or bottom <= other[1], (name, names[i]))

    def test_a_finger_that_scrolls_leaves_the_time_alone(self) -> None:
        self.use_screen(375, 553)
        self.show(*SHORT_BURST, "--caption", "A long caption. " * 100, fragment="#t=5")
        for name in ("plot", "slider"):
            before = self.browser.execute_script("return scrollY")
            self.swipe(name, 8, -60)
            self.assertEqual(self.time(), 5)
            self.assertGreater(self.browser.execute_script("return scrollY"), before)
        self.open(self.page.as_uri() + "#t=5")
        self.swipe("plot", 0, 0)
        self.assertAlmostEqual(self.time(), 25, delta=5)  # the axis is not quite in the middle
        self.swipe("plot", 100, 5)
        self.assertGreater(self.time(), 35)

    def test_scene_and_controls_share_every_screen(self) -> None:
        self.show(*SHORT_BURST, "--title", "100 triple pendulums, 1e-100 apart", "--caption", "Words. " * 60)
        for width, height in ((375, 553), (667, 375), (1920, 1080), (3840, 2160)):
            with self.subTest(width=width):
                self.use_screen(width, height)
                boxes = self.browser.execute_script(BOXES, "stage", "plot", *CONTROLS, "skip")
                for left, top, right, bottom in boxes:
                    self.assertTrue(0 <= left < right <= width and 0 <= top < bottom <= height, boxes)
                self.assertGreater(boxes[0][3] - boxes[0][1], height / 3)
                # Under 12 pixels is hard to read on a phone; a large screen is seen from further off.
                smallest = min(size for _, size in self.browser.execute_script(LABELS, "plot"))
                self.assertGreaterEqual(smallest, max(12, height / 72))

    def test_with_large_text_a_phone_scrolls_and_its_plots_stay_readable(self) -> None:
        for width, height, percent in ((375, 553, 150), (320, 480, 200), (667, 375, 150)):
            with self.subTest(width=width, percent=percent):
                self.use_screen(width, height)
                self.use_text_size(percent)
                self.show(*SHORT_BURST, "--title", "100 triple pendulums, 1e-100 apart")
                self.assert_laid_out(width, "guide", "stage", "plot", *CONTROLS, "skip", "about", "fingers")
                # Room for the caption, two labels and the axis of time is about seven lines of text.
                for name in ("stage", "plot"):
                    self.assertGreater(self.element(name).size["height"], 7 * 16 * percent / 100)
                self.assertGreater(self.element("screen").size["height"], height)

                self.simulate("--t-end 5", str(MODELS / "lorenz.ode"))
                self.assert_laid_out(width, "stage", "portrait", *CONTROLS, "about", "caption")
                self.assertGreater(self.element("stage").size["height"], 3 * 5 * 16 * percent / 100)

    def test_a_logarithmic_axis_has_two_labels_whatever_it_spans(self) -> None:
        self.use_screen(375, 553)
        self.use_text_size(150)
        for gap, growth in ((1e-5, 0), (1e-9, 0.3), (1e-19, 1.7), (1e-99, 9.7), (1e-190, 9)):
            with self.subTest(gap):
                self.show("--members=2", f"--gap={gap}", f"--growth={growth}")
                # A power is drawn as its exponent, in smaller type, and then as its base.
                sizes = [size for _, size in self.browser.execute_script(LABELS, "plot")]
                self.assertGreaterEqual(sum(size < max(sizes) for size in sizes), 2)

    def test_a_finger_can_step_share_and_find_the_caption(self) -> None:
        self.use_screen(375, 553)
        self.show(*SHORT_BURST, "--caption", "What was run. " * 20, fragment="#t=5")
        for name in ("back", "forth", "share", "about"):
            self.assertGreaterEqual(min(self.element(name).size.values()), 40)  # about a fingertip
        self.assertIn("by one frame", self.element("fingers").text)
        for name, time in (("forth", 5.05), ("forth", 5.1), ("back", 5.05)):
            self.swipe(name, 0, 0)
            self.assertEqual(self.time(), time)
        self.browser.execute_script("navigator.share = async ({url}) => window.shared = url")
        self.swipe("share", 0, 0)
        link = self.page.as_uri() + "#t=5.05"
        self.assertEqual(self.browser.execute_script("return window.shared"), link)
        self.assertIn(link, self.element("link").text)
        self.swipe("about", 0, 0)
        _, top, _, bottom = self.browser.execute_script(BOXES, "caption")[0]
        self.assertTrue(0 <= top < bottom <= 553)
