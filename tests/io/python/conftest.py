import os
import shlex
import subprocess
import sys
import textwrap

import numpy as np
import pandas as pd
import pytest

os.environ.setdefault("MPLBACKEND", "agg")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def xy():
    draw = np.random.default_rng(0)
    x = draw.random((600, 4), np.float32)
    return x, 3 * x[:, 0] + x[:, 1] * x[:, 2] + draw.normal(0, 0.1, len(x)).astype(np.float32)


@pytest.fixture
def frame():
    """Features a, b (sometimes missing), c and gas (text), and three kinds of label: y, phase and grade by query."""
    draw = np.random.default_rng(1)
    a, b, c = (draw.integers(0, 1024, (3, 600)) / 1024).astype(np.float32)
    gas = draw.integers(0, 6, 600)
    y = np.round((3 * a + b * c + gas % 2 + draw.normal(0, 0.1, 600)) * 256).astype(np.float32) / 256
    b[::9] = np.nan
    names = np.array(["xenon", "argon", "neon", "hélium", "krypton", "radon"])
    phase = np.array(["solid", "liquid", "vapour"])[(3 * a).astype(int)]
    labels = {"y": y, "phase": phase, "grade": y.clip(0).astype(int) % 4, "query": np.arange(600) // 11}
    return pd.DataFrame({"a": a, "b": b, "c": c, "gas": names[gas], **labels})


def run(words, **options):
    done = subprocess.run(words, capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def command():
    return lambda words: run([os.environ["KERMES"], *shlex.split(words)])


@pytest.fixture
def script(tmp_path):
    """Runs a program in a new interpreter, on several ranks if asked, and returns what it prints."""

    def start(text, ranks=0, **environment):
        (tmp_path / "script.py").write_text("import numpy as np, kermes\n" + textwrap.dedent(text))
        if ranks and "KERMES_MPIEXEC" not in os.environ:
            pytest.skip("there is no MPI")
        launcher = [*shlex.split(os.environ["KERMES_MPIEXEC"]), str(ranks)] if ranks else []
        return run([*launcher, sys.executable, "script.py"], env=os.environ | environment)

    return start
