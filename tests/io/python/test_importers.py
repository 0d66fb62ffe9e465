"""from_model predicts what the fitted model does."""

import catboost
import lightgbm
import numpy as np
import pytest
import scipy.sparse as sp
import xgboost
from sklearn import ensemble, tree
from sklearn.base import clone, is_classifier
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline

import kermes

FEW = {"n_estimators": 8}
QUIET = {"n_estimators": 8, "verbose": 0, "allow_writing_files": False, "thread_count": 1}
TAKE_NAN = [
    xgboost.XGBRegressor(**FEW),
    xgboost.XGBClassifier(**FEW),
    lightgbm.LGBMRegressor(**FEW, verbose=-1),
    lightgbm.LGBMClassifier(**FEW, verbose=-1),
    ensemble.HistGradientBoostingRegressor(max_iter=8),
    ensemble.HistGradientBoostingRegressor(max_iter=8, loss="poisson"),
    ensemble.HistGradientBoostingRegressor(max_iter=8, loss="gamma"),
    ensemble.HistGradientBoostingRegressor(max_iter=8, loss="quantile", quantile=0.8),
    ensemble.HistGradientBoostingClassifier(max_iter=8),
    ensemble.RandomForestRegressor(**FEW),
    ensemble.RandomForestClassifier(**FEW),
    ensemble.ExtraTreesRegressor(**FEW),
    ensemble.ExtraTreesClassifier(**FEW),
    tree.DecisionTreeRegressor(),
    tree.DecisionTreeClassifier(),
    tree.ExtraTreeRegressor(),
    catboost.CatBoostRegressor(**QUIET),
    catboost.CatBoostRegressor(**QUIET, nan_mode="Max", loss_function="Poisson"),
    catboost.CatBoostRegressor(**QUIET, grow_policy="Lossguide"),
    catboost.CatBoostClassifier(**QUIET),
]
REFUSE_NAN = [
    ensemble.GradientBoostingRegressor(**FEW),
    ensemble.GradientBoostingRegressor(**FEW, loss="huber", init="zero"),
    ensemble.GradientBoostingClassifier(**FEW),
]


def assert_same(fitted, x):
    values = kermes.from_model(fitted).predict(x)
    expected = fitted.predict_proba(x) if hasattr(fitted, "predict_proba") else fitted.predict(x)
    np.testing.assert_allclose(values, expected[:, 1] if values.ndim < expected.ndim else expected, 2e-6, 2e-6)


@pytest.mark.parametrize("template", TAKE_NAN + REFUSE_NAN, ids=lambda model: type(model).__name__)
def test_predictions(template):
    draw = np.random.default_rng(0)
    x = draw.integers(-20, 20, (500, 4)) / 10
    y = np.exp(x[:, 0]) + abs(x[:, 1] * x[:, 2])
    # Halfway between the values lie the thresholds.
    halves = draw.integers(-44, 44, (2000, 4)) / 20
    rows = np.vstack([halves, np.nextafter(halves, 9), np.nextafter(halves.astype(np.float32), -9)])
    if template not in REFUSE_NAN:
        x[y > 5, 0], x[::7, 1], rows[::5, 0], rows[::3, 1], rows[::11, 2] = [np.nan] * 5
    has_classes = is_classifier(template) or isinstance(template, catboost.CatBoostClassifier)
    for labels in [y > 2, np.digitize(y, [1, 3])] if has_classes else [y]:
        assert_same(clone(template).fit(x, labels), rows)


def test_other_shapes(xy):
    x, y = xy
    both = np.column_stack([y, x[:, 3]])
    assert_same(ensemble.RandomForestRegressor(**FEW).fit(x, both), x)
    assert_same(catboost.CatBoostRegressor(**QUIET, loss_function="MultiRMSE").fit(x, both), x)
    assert_same(ensemble.GradientBoostingClassifier(**FEW, loss="exponential").fit(x, y > 2), x)
    assert_same(tree.DecisionTreeRegressor().fit(x, np.ones(600)), x)
    sparse = sp.csr_array(np.where(x < 0.4, 0, x - 0.7))
    assert_same(ensemble.RandomForestRegressor(**FEW).fit(sparse, y), sparse)
    assert_same(xgboost.XGBRegressor(**FEW, missing=0).fit(sparse.toarray(), y), sparse.toarray())
    stopped = xgboost.XGBRegressor(early_stopping_rounds=5)
    assert_same(stopped.fit(x[:300], y[:300], eval_set=[(x[300:], y[300:])], verbose=False), x)


def test_values_that_float32_would_blur(xy):
    x, y = xy[0], 1e9 + xy[1].astype(float)
    for fitted in (ensemble.RandomForestRegressor(**FEW).fit(x, y), ensemble.GradientBoostingRegressor().fit(x, y)):
        np.testing.assert_allclose(kermes.from_model(fitted).predict(x), fitted.predict(x), rtol=0, atol=1e-4)


@pytest.mark.parametrize(
    "template",
    [
        ensemble.HistGradientBoostingRegressor(max_iter=8),
        lightgbm.LGBMRegressor(**FEW, verbose=-1),
        xgboost.XGBRegressor(**FEW, enable_categorical=True),
    ],
    ids=lambda model: type(model).__name__,
)
def test_names_and_categories(frame, template):
    x = frame[["a", "b", "gas", "grade"]].assign(gas=frame.gas.where(frame.y < 3.5), grade=frame.grade * 7 + 1)
    x["gas"] = x.gas.replace("hélium", "helium")  # XGBoost before 3.4 damages other than ASCII
    x = x.astype({"gas": "category", "grade": "category"})
    fitted = clone(template).fit(x, frame.y)
    assert_same(fitted, x)
    kermes.from_model(fitted).save("model.h5")
    shuffled = x[x.columns[::-1]].astype({"gas": object, "grade": int})
    np.testing.assert_allclose(kermes.load("model.h5").predict(shuffled), fitted.predict(x), atol=1e-5)


def test_classes_leaves_and_shap(frame):
    x = frame[["a", "c"]]
    forest = ensemble.RandomForestClassifier(**FEW).fit(x, frame.phase)
    assert kermes.from_model(forest).classes == ["liquid", "solid", "vapour"]
    assert np.array_equal(kermes.from_model(forest).predict(x, "leaf"), forest.apply(x))
    fitted = catboost.CatBoostRegressor(**QUIET).fit(x, frame.y)
    assert np.array_equal(kermes.from_model(fitted).predict(x, "leaf"), fitted.calc_leaf_indexes(x))
    expected = fitted.get_feature_importance(catboost.Pool(x, frame.y), type="ShapValues")
    np.testing.assert_allclose(kermes.from_model(fitted).predict(x, "shap"), expected, atol=1e-5)


def test_what_cannot_be_carried(frame):
    x, y = frame[["a", "c"]], frame.y
    for fitted, message in [
        (LinearRegression().fit(x, y), "LinearRegression cannot"),
        (ensemble.RandomForestRegressor(), "not been fitted"),
        (make_pipeline(tree.DecisionTreeRegressor()).fit(x, y), "Pipeline"),
        (ensemble.GradientBoostingRegressor(**FEW, init=LinearRegression()).fit(x, y), "init"),
        (tree.DecisionTreeClassifier().fit(x, frame[["grade", "query"]]), "several outputs"),
        (catboost.CatBoostRegressor(**QUIET, cat_features=["gas"]).fit(frame[["a", "gas"]], y), "'gas'"),
        (xgboost.XGBRegressor(booster="gblinear").fit(x, y), "gblinear"),
        ("model.json", "kermes.load"),
    ]:
        with pytest.raises(kermes.Error, match=message):
            kermes.from_model(fitted)
