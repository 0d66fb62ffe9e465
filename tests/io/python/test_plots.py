import numpy as np
import pytest
from matplotlib import pyplot

import kermes


@pytest.fixture(autouse=True)
def drawn():
    yield
    for number in pyplot.get_fignums():
        pyplot.figure(number).canvas.draw()
    pyplot.close("all")


@pytest.fixture
def table(frame):
    return frame[["a", "b", "c", "gas", "y"]].rename(columns={"a": r"$\a$"})


@pytest.fixture
def model(table):
    return kermes.train(table[:400], "y", validation={"held out": table[400:]}, early_stopping_rounds=3, num_round=50)


def test_learning_curves(model, table):
    assert list(kermes.plot.learning_curves(model).lines[0].get_ydata()) == model.history["held out"]["rmse"]
    result = kermes.cv(table, "y")
    assert np.array_equal(kermes.plot.learning_curves(result).lines[1].get_ydata(), result["test-rmse-mean"])
    with pytest.raises(kermes.Error, match="validation set"):
        kermes.plot.learning_curves(kermes.train(table, "y"))


def test_importance(model):
    ax = kermes.plot.importance(model, top=2)
    assert [bar.get_width() for bar in ax.patches] == sorted(model.importances())[-2:]
    assert {label.get_text() for label in ax.get_yticklabels()} == {r"\$\a\$", "gas"}


def test_tree(model):
    texts = [text.get_text() for text in kermes.plot.tree(model, max_depth=2).texts]
    assert len(texts) == 7 + 6 and any("gas" in text for text in texts)


def test_shap(model, table):
    dots = np.vstack([dots.get_offsets() for dots in kermes.plot.shap(model, table).collections])
    assert np.array_equal(np.sort(dots[:, 0]), np.sort(model.predict(table, "shap")[:, :-1], axis=None))


def test_predicted_against_true(model, table):
    dots = kermes.plot.predicted_against_true(model, table, "y").collections[0].get_offsets()
    assert np.array_equal(dots, np.column_stack([table.y, model.predict(table)]))


def test_smooth_slice():
    x = np.random.default_rng(0).uniform(1, 2, (6000, 3))
    model = kermes.train(x, abs(x[:, 0] - 1.5) + x[:, 1] * x[:, 2], booster="smooth", features=["u", "v", "w"])
    values, _ = kermes.plot.smooth_slice(model, ("u", "w"), at={"v": 1.25}, points=30)
    mesh, borders = values.collections
    u, w = np.moveaxis(mesh.get_coordinates(), 2, 0)
    np.testing.assert_allclose(mesh.get_array(), abs(u - 1.5) + 1.25 * w, atol=0.02)
    assert any(abs(ends[:, 0] - 1.5).max() < 0.02 for ends in borders.get_segments())
