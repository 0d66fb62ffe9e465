"""Runs the command that $KERMES names, in a folder of its own for each test."""

import os
import random
import shlex
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

TIME_OUT = 90


def command_line(words, ranks):
    launcher = [*shlex.split(os.environ["KERMES_MPIEXEC"]), str(ranks)] if ranks else []
    return [*launcher, os.environ["KERMES"], *shlex.split(words)]


def numbers(text):
    return [[float(cell) for cell in line.split(",")] for line in text.splitlines()]


def sample_rows(count, seed=0):
    """Columns a, b (sometimes empty), c and gas (text), and three kinds of label: y, phase and grade by query."""
    draw = random.Random(seed)
    lines = ["a,b,c,gas,y,phase,grade,query"]
    for row in range(count):
        a, b, c, gas = draw.random(), draw.random(), draw.random(), draw.randrange(6)
        y = 3 * a + b * c + gas % 2 + draw.gauss(0, 0.1)
        phase = ["solid", "liquid", "vapour"][int(3 * a)]
        lines.append(
            f"{a:.4f},{'' if row % 9 == 0 else round(b, 4)},{c:.4f},gas{gas},{y:.4f},{phase},{int(y) % 4},{row // 11}"
        )
    return "\n".join(lines) + "\n"


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.write("rows.csv", sample_rows(600))

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")

    def read(self, name):
        return (self.folder / name).read_bytes()

    def start(self, words, ranks=0, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL, **options}
        process = subprocess.Popen(command_line(words, ranks), cwd=self.folder, encoding="utf-8", **options)
        self.addCleanup(process.communicate)
        self.addCleanup(process.terminate)
        return process

    def finish(self, process):
        out, errors = process.communicate(timeout=TIME_OUT)
        return process.returncode, out, errors

    def kermes(self, words, ranks=0, **options):
        status, out, errors = self.finish(self.start(words, ranks, **options))
        self.assertEqual(status, 0, errors)
        return out

    def assert_fails(self, words, expected, ranks=0, **options):
        status, out, errors = self.finish(self.start(words, ranks, **options))
        self.assertIn(status, (1, 2), errors)
        self.assertFalse(out)
        lines = [line for line in errors.splitlines() if not ranks or line.startswith("kermes:")]
        self.assertEqual(len(lines), 1, errors)
        self.assertIn(expected, lines[0])

    def metrics(self, words, ranks=0):
        return {name: float(value) for name, value in map(str.split, self.kermes("eval " + words, ranks).splitlines())}

    def rounds_of(self, model):
        (line,) = (line for line in self.kermes("inspect " + model).splitlines() if line.startswith("rounds "))
        return int(line.split()[1])

    def wait_for(self, name):
        deadline = time.monotonic() + TIME_OUT
        while not (self.folder / name).exists():
            self.assertLess(time.monotonic(), deadline, f"{name} did not appear")
            time.sleep(0.01)
