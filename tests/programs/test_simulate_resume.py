"""simulate is stopped and run again, and must then print the rows of a run that never stopped."""

import signal

from built import program
from googol_runs import GoogolCase, stamp

LORENZ = [*program("simulate"), "lorenz", "--state=-15.8,-17.48,35.64"]
SAVING = ["--checkpoint=saved", "--checkpoint-every=0"]


class Resume(GoogolCase):
    def check_resumes(self, job: list[str], result: str = "") -> None:
        whole = self.succeed(job)
        drawn = (self.folder / result).read_bytes() if result else b""
        saved = self.folder / "saved"
        for number in (signal.SIGINT, signal.SIGKILL):
            process = self.start([*job, *SAVING])
            for _ in range(3):
                before = stamp(saved)
                self.wait_until(process, lambda: stamp(saved) != before)
            process.send_signal(number)
            rows, errors = process.communicate()
            self.assertTrue(whole.startswith(rows))
            if number == signal.SIGINT:
                self.assertRegex(errors, "cancelled; the same command resumes from saved")
        # The second time, the job is already done.
        for threads in (1, 2):
            self.assertEqual(self.succeed([*job, *SAVING, f"--threads={threads}"]), whole)
            self.assertEqual((self.folder / result).read_bytes() if result else b"", drawn)

    def test_digits(self) -> None:
        self.check_resumes([*LORENZ, "--digits=20", "--t-end=250", "--every=10"])

    def test_enclosure_with_a_page(self) -> None:
        job = [*LORENZ, "--enclose", "--bits=1000", "--t-end=15", "--every=1", "--html=run.html"]
        self.check_resumes(job, "run.html")

    def test_a_method_in_double(self) -> None:
        self.check_resumes([*program("simulate"), "--equations", "x'=y; y'=-x; z'=-z; init x=1, z=0",
                            "--method=rk4", "--t-end=5000", "--every=100"])

    def test_refusals(self) -> None:
        job = [*LORENZ, "--t-end=1"]
        self.check_fails(self.start([*job, *SAVING]), "--checkpoint is for runs with --digits")
        self.check_fails(self.start([*job, "--enclose", "--checkpoint-every=1"]), "needs the name of a file")
        self.check_fails(self.start([*job, "--enclose", *SAVING, "--html=saved"]), "result files")
        self.succeed([*job, "--digits=10", *SAVING])
        before = (self.folder / "saved").read_bytes()
        self.check_fails(self.start([*job, "--digits=11", *SAVING]), "cannot resume.*digits = 10")
        self.assertEqual((self.folder / "saved").read_bytes(), before)
