"""Signals, kills and restarts."""

import contextlib
import os
import signal
import time

from harness import TIME_OUT, CommandTest, sample_rows

TASK = "--label y --features a,b,c,gas subsample=0.7 seed=5 max_depth=4"
STOPPING = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2, signal.SIGXCPU)


def with_default_signals():
    """A shell's background job ignores SIGINT, and so would its children."""
    for number in STOPPING:
        signal.signal(number, signal.SIG_DFL)


class Stopping(CommandTest):
    def start_endless(self, **options):
        options = {"preexec_fn": with_default_signals, **options}
        return self.start(f"train rows.csv m.h5 {TASK} num_round=1000000 --print-every 1", **options)

    def assert_resumes(self):
        total = self.rounds_of("m.h5") + 2
        self.kermes(f"train rows.csv m.h5 --from m.h5 --total-rounds {total}")
        self.kermes(f"train rows.csv whole.h5 {TASK} num_round={total}")
        self.assertEqual(self.read("m.h5"), self.read("whole.h5"))
        os.remove(self.folder / "m.h5")

    def test_each_signal_saves_what_was_trained(self):
        for number in STOPPING:
            with self.subTest(number.name):
                process = self.start_endless()
                process.stderr.readline()
                process.send_signal(number)
                status, _, errors = self.finish(process)
                self.assertEqual(status, 128 + number)
                self.assertIn(f"cut short by {number.name}", errors)
                self.assert_resumes()

    def test_nohup_still_works(self):
        process = self.start_endless(preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
        process.stderr.readline()
        process.send_signal(signal.SIGHUP)
        process.terminate()
        self.assertEqual(self.finish(process)[0], 143)

    def test_a_closed_log_does_not_lose_the_run(self):
        reader, writer = os.pipe()
        process = self.start_endless(stderr=writer)
        os.close(writer)
        os.read(reader, 1)
        os.close(reader)
        process.send_signal(signal.SIGINT)
        self.assertEqual(self.finish(process)[0], 130)
        self.assert_resumes()

    def test_a_round_that_never_ends_and_a_second_ctrl_c(self):
        # A full pipe holds the training at its first line of progress.
        reader, writer = os.pipe()
        os.set_blocking(writer, False)
        with contextlib.suppress(BlockingIOError):
            while True:
                os.write(writer, b"." * 4096)
        os.set_blocking(writer, True)
        process = self.start_endless(stderr=writer)
        self.addCleanup(os.close, reader)
        os.close(writer)
        deadline = time.monotonic() + TIME_OUT
        while not (self.folder / "m.h5").exists():
            self.assertLess(time.monotonic(), deadline)
            if self.catches(process, signal.SIGUSR1):
                process.send_signal(signal.SIGUSR1)
            time.sleep(0.01)
        self.assertIsNone(process.poll())
        process.send_signal(signal.SIGINT)
        self.assertEqual(self.finish(process)[0], -signal.SIGINT)
        self.assertEqual(self.rounds_of("m.h5"), 1)
        self.assert_resumes()

    @staticmethod
    def catches(process, number):
        with open(f"/proc/{process.pid}/status") as status:
            (mask,) = (line.split()[1] for line in status if line.startswith("SigCgt:"))
        return int(mask, 16) >> (number - 1) & 1

    def test_a_kill_during_early_stopping(self):
        self.write("fresh.csv", sample_rows(100, seed=1))
        watch = "--valid fresh.csv early_stopping_rounds=1500 --total-rounds 100000"
        self.kermes(f"train rows.csv whole.h5 {TASK} eta=0.8 {watch}")
        best = self.rounds_of("whole.h5")
        self.assertLess(best, 100)

        # It prints more than a pipe holds, so it cannot finish before the kill.
        valid = "--valid ./././././././././././././././././././././././././././././././././././rows.csv"
        process = self.start(
            f"train rows.csv m.h5 {TASK} eta=0.8 {valid} {watch} --checkpoint-every 100 --print-every 1"
        )
        while "round 101/" not in process.stderr.readline():
            self.assertIsNone(process.poll())
        process.kill()
        self.assertEqual(self.finish(process)[0], -signal.SIGKILL)
        self.assertGreater(self.rounds_of("m.h5"), best)
        self.assertRegex(self.kermes("inspect m.h5"), rf"best round +{best - 1},.*\nbest score +0\.\d+")
        for _ in range(2):
            self.kermes(f"train rows.csv m.h5 --from m.h5 {watch}")
            self.assertEqual(self.read("m.h5"), self.read("whole.h5"))
