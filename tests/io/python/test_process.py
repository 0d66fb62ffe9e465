"""Signals, threads, forks, terminals and other libraries in the same process."""

import ast
import fcntl
import os
import pty
import struct
import subprocess
import sys
import termios
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import kermes


def test_ctrl_c_stops_and_keeps_the_rounds(script):
    script("""
        import os, signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        x = np.random.default_rng(0).random((20000, 5))
        kermes.train(x, x[:, 0])
        threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            kermes.train(x, x[:, 0], num_round=1000000, max_depth=2)
        except KeyboardInterrupt as stop:
            model = stop.model
        assert 0 < model.rounds < 1000000
        assert model == kermes.train(x, x[:, 0], num_round=model.rounds, max_depth=2)
    """)


@pytest.mark.parametrize("work", ["train", "predict"])
def test_the_gil_is_released(work):
    x = np.random.default_rng(0).random((50_000, 8))
    model = kermes.train(x, x[:, 0], num_round=20)
    ticks, done = [], threading.Event()

    def tick():
        while not done.wait(0.0001):
            ticks.append(None)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so the other thread runs only where the GIL is given up
    with ThreadPoolExecutor(1) as pool:
        pool.submit(tick)
        try:
            kermes.train(x, x[:, 0], num_round=100, n_jobs=1) if work == "train" else model.predict(x, "shap", n_jobs=1)
        finally:
            done.set()
            sys.setswitchinterval(interval)
    assert len(ticks) > 20  # NumPy's brief releases give a few


def test_threads_get_the_same_bits(script):
    script(
        """
        from concurrent.futures import ThreadPoolExecutor
        x = np.random.default_rng(0).random((30000, 6))
        def work(n_jobs):
            model = kermes.train(x, x[:, 0] * x[:, 1], n_jobs=n_jobs, subsample=0.5)
            smooth = kermes.train(x[:3000, :2], np.sin(9 * x[:3000, 0]), n_jobs=n_jobs, booster="smooth")
            return model.hash, smooth.hash, model.predict(x, n_jobs=n_jobs).tobytes()
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(work, [None, 1, 2, 3, -1, 99] * 2))
        assert set(results) == {work(None)}
        """,
        OMP_NUM_THREADS="3",
    )


@pytest.mark.skipif(kermes._core.has_device(), reason="CUDA does not survive a fork")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers(script, method):
    script(
        f"""
        import multiprocessing
        x = np.random.default_rng(0).random((30000, 6))
        def work(n_jobs):
            return kermes.train(x, x[:, 0], n_jobs=n_jobs)
        if __name__ == "__main__":
            model = work(None)
            with multiprocessing.get_context("{method}").Pool(2) as pool:
                assert pool.map(work, [None, 1, 3]) == [model] * 3
            assert work(None) == model
        """,
        OMP_NUM_THREADS="3",
    )


@pytest.mark.parametrize("order", ["h5py, netCDF4", "netCDF4, h5py"])
def test_beside_h5py_and_netcdf4(script, order):
    script(f"""
        import {order}
        with h5py.File("run.h5", "w") as file:
            file["x"] = np.random.default_rng(0).random((200, 2))
        with h5py.File("run.h5") as file, netCDF4.Dataset("run.nc", "w") as other:
            other.createDimension("row", 200)
            other.createVariable("y", "f8", "row")[:] = file["x"][:, 0]
            model = kermes.train(file["x"], other["y"][:])
        model.save("run.h5:/closure")
        with h5py.File("run.h5") as file:
            assert set(file) == {{"closure", "x"}}
            assert kermes.load("run.h5:/closure") == model
    """)


SLOW = "import kermes, time; kermes.train([[0], [1]], [0, 1], num_round=4, callbacks=[lambda _: time.sleep(0.4)])"


def test_a_bar_shows_on_a_terminal_and_in_a_notebook_but_not_in_a_log():
    def errors(program, **options):
        return subprocess.run([sys.executable, "-c", program], check=True, **options).stderr

    assert errors(SLOW, capture_output=True) == b""
    assert b"4/4" in errors("import sys; sys.modules['ipykernel'] = sys; " + SLOW, capture_output=True)
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    errors(SLOW, stderr=terminal)
    os.close(terminal)
    assert b"4/4" in os.read(screen, 9999)
    os.close(screen)


def test_the_stub_describes_the_module():
    def public(names):
        return {name for name in names if not name.startswith("_")}

    def declared(body):
        named = [node.name for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
        return public(named + [node.target.id for node in body if isinstance(node, ast.AnnAssign)])

    stub = ast.parse(Path(kermes.__file__).with_name("_core.pyi").read_text()).body
    assert declared(stub) == public(vars(kermes._core))
    for node in stub:
        if isinstance(node, ast.ClassDef) and node.name != "Link":
            assert declared(node.body) == public(vars(getattr(kermes._core, node.name)))
