import numpy as np
import pytest

import kermes


def gas(density, energy):
    return 0.4 * density * energy**1.5, np.sin(density) + energy


@pytest.fixture
def points():
    return np.random.default_rng(0).uniform([1, 2], [3, 5], (4000, 2))


def test_values_jacobians_and_bounds(points):
    outputs = [kermes.Field("p", "Pa", transform="log"), "T"]
    model = kermes.train(points, np.column_stack(gas(*points.T)), booster="smooth", outputs=outputs)
    x = np.random.default_rng(1).uniform([1.1, 2.1], [2.9, 4.9], (500, 2))
    error = abs(model.predict(x) - np.column_stack(gas(*x.T)))
    assert error.max() < 1e-5
    assert (error <= model.predict(x, "error")).mean() > 0.97
    jacobian = model.predict(x, "jacobian")
    np.testing.assert_allclose(jacobian[:, 0, 0], 0.4 * x[:, 1] ** 1.5, rtol=1e-4)
    np.testing.assert_allclose(jacobian[:, 1], np.column_stack([np.cos(x[:, 0]), np.ones(500)]), atol=1e-4)
    assert model.outputs[0] == kermes.Field("p", "Pa", transform="log")


def test_tabulate_meets_its_tolerances(points):
    model = kermes.tabulate(gas, [1, 2], [3, 5], [kermes.Tolerance(relative=1e-6), 1e-7], features=["rho", "e"])
    p, t = gas(*points.T)
    predicted = model.predict({"e": points[:, 1], "rho": points[:, 0]})
    assert abs(predicted[:, 0] / p - 1).max() < 1e-6 and abs(predicted[:, 1] - t).max() < 1e-7
    assert model.calls > 0 and not model.unmet


def test_each_form_of_function_gives_one_model():
    box = [1, 2], [3, 5], 1e-4
    model = kermes.tabulate(lambda a, b: a / b, *box)
    assert kermes.tabulate(lambda row: row[0] / row[1], *box) == model
    assert kermes.tabulate(lambda x: x[:, 0] / x[:, 1], *box, vectorized=True) == model
    assert kermes.tabulate(np.divide, *box, vectorized=True) == model


def test_one_input():
    x = np.linspace(0, 3, 50)
    np.testing.assert_allclose(kermes.tabulate(np.exp, 0, 3, 1e-8).predict(x), np.exp(x), atol=1e-8, rtol=0)


def test_a_tolerance_that_is_not_met_is_told():
    with pytest.warns(UserWarning, match="may not hold"):
        model = kermes.tabulate(lambda a, b: float(a + b > 1), [0, 0], [1, 1], 1e-6, max_calls=5000)
    assert 0 < model.unmet_share <= 1


def test_an_exception_in_the_function_comes_through():
    with pytest.raises(ZeroDivisionError):
        kermes.tabulate(lambda a: 1 / (a > 0.25), 0, 1, 1e-3)
