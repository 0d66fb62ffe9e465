"""Interaction values and dropout, beside XGBoost."""

import numpy as np
import pytest
import xgboost as xgb

import kermes


@pytest.mark.parametrize("settings", [{"max_depth": 9}, {"objective": "multi:softprob", "num_class": 4}])
def test_interactions_are_xgboosts(frame, settings):
    x = frame[["a", "b", "c", "gas"]].assign(gas=frame["gas"].factorize()[0]).to_numpy(float)
    matrix = xgb.DMatrix(x, frame["grade"], feature_types=["q", "q", "q", "c"], enable_categorical=True)
    booster = xgb.train(settings, matrix, 8)
    found = kermes.from_model(booster).predict(x, "interactions")
    np.testing.assert_allclose(found, booster.predict(matrix, pred_interactions=True), rtol=0, atol=1e-5)


def test_xgboost_predicts_an_exported_dropout_model(xy):
    model = kermes.train(*xy, booster="dart", rate_drop=0.3)
    model.save("m.json")
    found = xgb.Booster(model_file="m.json").predict(xgb.DMatrix(xy[0]))
    np.testing.assert_allclose(found, model.predict(xy[0]), rtol=1e-6)
