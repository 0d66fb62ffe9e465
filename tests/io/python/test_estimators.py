import pickle

import numpy as np
import pytest
import xgboost
from sklearn.base import clone
from sklearn.datasets import load_diabetes, load_wine
from sklearn.model_selection import GridSearchCV, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import kermes

ROUNDING = "a weighted gradient rounds otherwise than a repeated one, which on 15 rows decides between tied splits"
EXPECTED_FAILURES = {
    kermes.Regressor: {},
    kermes.Classifier: {
        "check_sample_weight_equivalence_on_dense_data": ROUNDING,
        "check_sample_weight_equivalence_on_sparse_data": ROUNDING,
    },
}


@pytest.mark.parametrize("kind", [kermes.Regressor, kermes.Classifier])
def test_scikit_learns_checks(kind):
    results = check_estimator(kind(), expected_failed_checks=EXPECTED_FAILURES[kind], on_fail=None, on_skip=None)
    assert [(one["check_name"], one["exception"]) for one in results if one["status"] == "failed"] == []
    assert {one["check_name"] for one in results if one["status"] == "xfail"} == set(EXPECTED_FAILURES[kind])


@pytest.mark.parametrize(("kind", "method"), [(kermes.Regressor, "predict"), (kermes.Classifier, "predict_proba")])
def test_a_weight_is_a_repeated_row_but_for_rounding(kind, method):
    draw = np.random.default_rng(0)
    x, y, weights = draw.random((200, 3)), draw.integers(0, 3, 200), draw.integers(0, 5, 200)
    weighted = kind(n_estimators=10, max_depth=2).fit(x, y, weights)
    repeated = clone(weighted).fit(x.repeat(weights, axis=0), y.repeat(weights))
    np.testing.assert_allclose(getattr(weighted, method)(x), getattr(repeated, method)(x), atol=1e-5)


def regression(library):
    x, held, y, truth = train_test_split(*load_diabetes(return_X_y=True, as_frame=True), random_state=0)
    model = library.XGBRegressor(
        n_estimators=400, learning_rate=0.05, max_depth=2, early_stopping_rounds=20, eval_metric="mae", n_jobs=2
    )
    model.fit(x, y, sample_weight=np.arange(len(y)) % 3 + 1, eval_set=[(x, y), (held, truth)], verbose=False)
    assert len(model.evals_result()["validation_1"]["mae"]) == model.best_iteration + 21
    assert list(model.feature_names_in_) == list(x)
    assert set(x.columns[model.feature_importances_.argsort()[-2:]]) == {"bmi", "s5"}
    model.save_model("model.json")
    loaded = library.XGBRegressor()
    loaded.load_model("model.json")
    assert np.array_equal(loaded.predict(held), pickle.loads(pickle.dumps(model)).predict(held))
    assert model.get_booster().get_score(importance_type="weight")["bmi"] > 0
    return model.best_score


def classification(library):
    x, y = load_wine(return_X_y=True)
    pipeline = make_pipeline(StandardScaler(), library.XGBClassifier(n_estimators=20, random_state=1, verbosity=0))
    search = GridSearchCV(pipeline, {"xgbclassifier__max_depth": [1, 3]}, cv=3).fit(x, y)
    assert search.predict_proba(x).shape == (len(y), 3)
    return search.best_score_


def ranking(library):
    draw = np.random.default_rng(0)
    x = draw.random((1200, 5))
    y, qid = (3 * x[:, 0] + x[:, 1] + draw.random(1200) / 2).astype(int), np.arange(1200) // 20
    model = library.XGBRanker(n_estimators=30, max_depth=3, eval_metric="ndcg@5")
    model.fit(x[:800], y[:800], group=[20] * 40, eval_set=[(x[800:], y[800:])], eval_group=[[20] * 20], verbose=False)
    twin = clone(model).fit(x[:800], y[:800], qid=qid[:800], sample_weight=np.ones(40))
    np.testing.assert_allclose(twin.predict(x), model.predict(x), atol=1e-6)
    return model.evals_result()["validation_0"]["ndcg@5"][-1]


@pytest.mark.parametrize("script", [regression, classification, ranking])
def test_a_script_for_xgboost_runs(script):
    assert script(kermes) == pytest.approx(script(xgboost), rel=0.04)


@pytest.mark.parametrize("labels", [["no", "yes"], [False, True], [-1, 1], [10, 9, 100], ["b", "10", "9"], [1.0, 2.0]])
def test_labels_come_back_as_they_were_given(xy, labels):
    x = xy[0]
    y = np.array(labels)[(x[:, 0] * len(labels)).astype(int)]
    model = kermes.Classifier(n_estimators=10).fit(x, y, eval_set=[(x[y == y[0]], y[y == y[0]])])
    assert model.predict(x).dtype == y.dtype and model.score(x, y) > 0.99
    model.save_model("model.h5")
    loaded = kermes.Classifier()
    loaded.load_model("model.h5")
    assert np.array_equal(loaded.predict(x), model.predict(x))


def test_further_parameters_survive_cloning_and_workers(xy):
    model = clone(kermes.Regressor(objective="reg:quantileerror", quantile_alpha=0.9, max_depth=2))
    assert (model.fit(*xy).predict(xy[0]) >= xy[1]).mean() == pytest.approx(0.9, abs=0.04)
    assert np.array_equal(cross_val_score(model, *xy, n_jobs=2), cross_val_score(model, *xy))


def test_going_on_and_printing(xy, capsys):
    first = kermes.Regressor(n_estimators=3).fit(*xy)
    second = kermes.Regressor(n_estimators=4).fit(*xy, xgb_model=first, eval_set=[xy], verbose=2)
    assert second.get_booster() == kermes.Regressor(n_estimators=7).fit(*xy).get_booster()
    assert [line.split(":")[0] for line in capsys.readouterr().out.splitlines()] == [
        "[4]\tvalidation_0-rmse",
        "[6]\tvalidation_0-rmse",
    ]
