import os
import runpy
import subprocess
from pathlib import Path

import numpy as np
from CoolProp.CoolProp import PropsSI

EXAMPLE = Path(__file__).parents[3] / "examples" / "coolprop"


def test_fortran_gets_coolprops_values_and_pythons_bits():
    model = runpy.run_path(EXAMPLE / "tabulate.py")["model"]
    temperature, density = np.random.default_rng(0).uniform([310, 10], [600, 900], (2000, 2)).T
    lines = "".join(f"{t:.17g} {d:.17g}\n" for t, d in zip(temperature, density, strict=True))
    printed = subprocess.check_output(os.environ["KERMES_SOLVER"], input=lines, text=True)
    pressure, slope, bound = np.loadtxt(printed.splitlines()).T

    truth = PropsSI("P", "Dmass", density, "T", temperature, "CO2")
    np.testing.assert_allclose(pressure, truth, rtol=1e-6)
    np.testing.assert_allclose(slope, PropsSI("d(P)/d(Dmass)|T", "Dmass", density, "T", temperature, "CO2"), rtol=1e-2)
    assert (abs(pressure - truth) <= bound).mean() > 0.97
    np.testing.assert_array_equal(pressure, model.predict({"temperature": temperature, "density": density}))
