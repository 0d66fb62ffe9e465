import copy
import pickle

import numpy as np
import pytest
from sklearn.metrics import mean_absolute_error, r2_score
from sklearn.model_selection import KFold

import kermes


def squared_error(labels, margins):
    return margins - labels, np.ones_like(margins)


def test_kinds_agree(xy):
    x, y = xy
    model = kermes.train(x, np.column_stack([y, -y]) > [1.5, -1], objective="binary:logistic", num_round=5)
    margins = model.predict(x, "margin")
    assert margins.shape == (600, 2)
    np.testing.assert_allclose(model.predict(x), 1 / (1 + np.exp(-margins)), atol=1e-6)
    np.testing.assert_allclose(model.predict(x, "shap").sum(axis=2), margins, atol=1e-5)
    assert model.predict(x, "leaf").shape == (600, 10)
    assert np.array_equal(model.predict(x[7]), model.predict(x)[7])
    assert np.array_equal(model.predict(x, rounds=2), model.first_rounds(2).predict(x))
    assert model.predict(x[:0]).shape == (0, 2)
    with pytest.raises(kermes.Error, match="'probability'"):
        model.predict(x, "probability")
    with pytest.raises(kermes.Error, match="3.*4|4.*3"):
        model.predict(x[:, :3])


def test_files_and_pickles(xy, tmp_path):
    model = kermes.train(*xy, validation=xy)
    model.note = "für den Löser"
    model.save(tmp_path / "modèle.h5")
    assert kermes.load(tmp_path / "modèle.h5") == model
    assert kermes.load("modèle.h5").note == "für den Löser"
    for twin in (pickle.loads(pickle.dumps(model)), copy.deepcopy(model)):
        assert (twin, twin.history) == (model, model.history)
    model.save("model.json")
    assert np.array_equal(kermes.load("model.json").predict(xy[0]), model.predict(xy[0]))
    with pytest.raises(FileNotFoundError):
        kermes.load("absent.h5")


def test_early_stopping(xy):
    x, y = xy
    model = kermes.train(x[:300], y[:300], validation=(x[300:], y[300:]), num_round=500, early_stopping_rounds=4)
    curve = model.history["valid"]["rmse"]
    assert model.rounds == model.best_round + 1 == np.argmin(curve) + 1 == len(curve) - 4
    assert model.best_score == min(curve) == pytest.approx(model.evaluate(x[300:], y[300:])["rmse"])


@pytest.mark.parametrize("outputs", [1, 2])
def test_a_loss_of_ones_own(xy, outputs):
    x, y = xy[0], xy[1] if outputs == 1 else np.column_stack([xy[1], xy[0][:, 3]])
    settings = {"weights": np.arange(600) % 3, "base_score": 0.5}
    own = kermes.train(x, y, loss=squared_error, **settings)
    np.testing.assert_allclose(own.predict(x), kermes.train(x, y, **settings).predict(x), atol=1e-5)
    with pytest.raises(kermes.Error, match=r"hessians of the shape \(3,\)"):
        kermes.train(x, y, loss=lambda labels, margins: (margins, np.ones(3)))


def test_metrics_of_ones_own(xy):
    x, y = xy
    metrics = ["mae", mean_absolute_error, kermes.Metric(r2_score, higher_is_better=True)]
    valid = kermes.Dataset(x[300:], y[300:], weights=np.arange(300) % 4)
    model = kermes.train(x[:300], y[:300], validation=valid, eval_metric=metrics, num_round=99, early_stopping_rounds=3)
    scores = model.history["valid"]
    np.testing.assert_allclose(scores["mean_absolute_error"], scores["mae"], rtol=1e-5)
    assert model.best_round == np.argmax(scores["r2_score"]) > 3


def test_callbacks_see_rounds_and_stop(xy):
    seen = []

    def callback(state):
        seen.append((state.rounds, state.scores["valid"]["rmse"], state.model, state))
        return state.rounds == 3

    model = kermes.train(*xy, validation=xy, callbacks=[callback])
    assert [one[:2] for one in seen] == list(zip([1, 2, 3], model.history["valid"]["rmse"], strict=True))
    assert kermes.train(*xy, start=seen[0][2], num_round=2) == model
    with pytest.raises(kermes.Error, match="round is over"):
        _ = seen[0][3].model


@pytest.mark.parametrize("hook", ["loss", "eval_metric", "callbacks"])
def test_an_exception_in_a_hook_comes_through(xy, hook):
    def broken(*_):
        raise ZeroDivisionError("mine")

    with pytest.raises(ZeroDivisionError, match="mine"):
        kermes.train(*xy, validation=xy, **{hook: [broken] if hook == "callbacks" else broken})


def test_constraints_by_name(frame):
    model = kermes.train(frame[["c", "a"]], frame.y * np.sin(9 * frame.a), monotone_constraints={"a": 1})
    line = model.predict({"a": np.linspace(0, 1, 99), "c": np.full(99, 0.5)})
    assert np.diff(line).min() >= 0 < np.ptp(line)


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"max_dept": 3}, "max_dept.*max_depth"), ({"eta": -1}, "eta"), ({"device": "tpu"}, "tpu")],
)
def test_bad_settings(xy, settings, message):
    with pytest.raises(kermes.Error, match=message):
        kermes.train(*xy, **settings)


def test_cv_is_the_mean_over_folds(xy):
    x, y = xy
    folds = list(KFold(3).split(x))
    curves = [
        kermes.train(x[a], y[a], validation=(x[b], y[b]), num_round=60).history["valid"]["rmse"] for a, b in folds
    ]
    result = kermes.cv(x, y, folds=folds, num_round=60)
    np.testing.assert_allclose(result["test-rmse-mean"], np.mean(curves, axis=0))
    np.testing.assert_allclose(result["test-rmse-std"], np.std(curves, axis=0))
    stopped = kermes.cv(x, y, folds=folds, num_round=60, early_stopping_rounds=9)["test-rmse-mean"]
    curve = result["test-rmse-mean"]
    best = next(at for at in range(60) if curve[: at + 10].argmin() == at)
    assert np.array_equal(stopped, curve[: best + 1])


def test_cv_of_classes_and_queries(frame):
    scores = kermes.cv(frame[["a", "phase"]], "phase", objective="multi:softprob", eval_metric="merror")
    assert scores["test-merror-mean"][-1] < 0.02
    scores = kermes.cv(frame[["y", "grade", "query"]], "grade", groups="query", objective="rank:ndcg", folds=3)
    assert next(values for name, values in scores.items() if name.startswith("test"))[-1] > 0.95


def test_refit_and_validity(xy):
    x, y = xy
    model = kermes.train(x, y, num_round=30)
    assert model.refit(x, y + 1, decay=0).evaluate(x, y + 1)["rmse"] < 0.2
    verdicts = model.with_validity(x, y).predict(np.vstack([x, x + 5]), "validity")[:, 0]
    assert verdicts[:600].mean() > 0.95 and not verdicts[600:].any()
