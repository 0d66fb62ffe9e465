"""Rows in batches, and the settings that scripts for XGBoost bring along."""

import numpy as np
import pytest

import kermes


def test_pairs_give_the_model_of_all_rows(xy):
    x, y = xy
    batches = kermes.Batches(range(0, 600, 250), lambda first: (x[first : first + 250], y[first : first + 250]))
    model = kermes.train(batches, subsample=0.5, validation=batches)
    assert model == kermes.train(x, y, subsample=0.5)
    assert model.evaluate(batches) == model.evaluate(x, y) == {"rmse": model.history["valid"]["rmse"][-1]}


@pytest.mark.parametrize("column", ["gas", "phase"])
def test_a_table_may_lack_categories_and_classes(frame, column):
    frame = frame[["a", "b", "gas", "phase"]].sort_values(column, ascending=False)
    parts = [frame.iloc[first : first + 70] for first in range(0, 600, 70)]
    settings = {"objective": "multi:softprob", "num_round": 3}
    assert kermes.train(kermes.Batches(parts), "phase", settings) == kermes.train(frame, "phase", settings)


def test_queries_named_by_text_stay_apart(frame):
    frame = frame[["a", "c", "grade"]].assign(query=[f"q{row // 100}" for row in range(600)])
    parts = [frame.iloc[first : first + 100] for first in range(0, 600, 100)]
    settings = {"objective": "rank:ndcg", "groups": "query", "num_round": 3}
    assert kermes.train(kermes.Batches(parts), "grade", settings) == kermes.train(frame, "grade", settings)


def test_faults_name_their_batch_or_pass_through(frame, xy):
    tables = [frame[["a", "c", "y"]], frame[["a", "b", "y"]]]
    with pytest.raises(kermes.Error, match="batch 1.*'c'"):
        kermes.train(kermes.Batches(tables), "y")
    with pytest.raises(KeyError):
        kermes.train(kermes.Batches([0, 1], {0: xy}.__getitem__))
    with pytest.raises(kermes.Error, match="no batches"):
        kermes.train(kermes.Batches([]))
    with pytest.raises(kermes.Error, match="all labels at once"):
        kermes.train(kermes.Batches([xy]), loss=lambda labels, margins: (margins - labels, margins * 0 + 1))


def test_estimators_take_dropout_and_feature_weights(frame):
    x, y = frame[["a", "b", "c"]], frame["y"]
    settings = {"n_estimators": 20, "booster": "dart", "rate_drop": 0.2, "colsample_bynode": 0.4}
    fitted = kermes.Regressor(feature_weights=np.array([1, 0, 1]), tree_method="approx", **settings).fit(x, y)
    assert fitted.feature_importances_[1] == 0
    by_name = kermes.Regressor(feature_weights={"b": 0}, tree_method="approx", **settings).fit(x, y)
    assert by_name.get_booster() == fitted.get_booster()
