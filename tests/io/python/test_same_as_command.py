"""Python and the command write the same file from the same rows."""

from pathlib import Path

import numpy as np
import pytest

import kermes

FEATURES = ["a", "b", "c", "gas"]


def write(table):
    table.astype({name: float for name in table.select_dtypes(np.float32)}).to_csv("rows.csv", index=False)


@pytest.mark.parametrize(
    ("columns", "flags", "settings"),
    [
        (["y"], "--label y subsample=0.7 seed=3", {"y": "y", "subsample": 0.7, "seed": 3}),
        (["y", "grade"], "--label y,grade", {"y": ["y", "grade"]}),
        (["y", "grade"], "--label y --weight grade", {"y": "y", "weights": "grade"}),
        (["y", "grade"], "--label y --categorical grade", {"y": "y", "categorical": ["grade"]}),
        (["phase"], "--label phase objective=multi:softprob", {"y": "phase", "objective": "multi:softprob"}),
        (
            ["grade", "query"],
            "--label grade --group query objective=rank:ndcg",
            {"y": "grade", "groups": "query", "objective": "rank:ndcg"},
        ),
        (
            ["y"],
            "--label y --asinh y --unit y=Pa --scale a=2",
            {
                "y": "y",
                "outputs": kermes.Field(unit="Pa", transform="asinh"),
                "features": {"a": kermes.Field(scale=2)},
            },
        ),
    ],
)
def test_boosted(frame, command, columns, flags, settings):
    table = frame[FEATURES + columns]
    write(table)
    command(f"train rows.csv command.h5 {flags} num_round=6")
    kermes.train(table, num_round=6, **settings).save("python.h5")
    assert Path("python.h5").read_bytes() == Path("command.h5").read_bytes()


def test_smooth(frame, command):
    table = frame[["a", "c", "gas", "y"]]
    write(table)
    command("train rows.csv command.h5 --label y booster=smooth")
    kermes.train(table, "y", booster="smooth").save("python.h5")
    assert Path("python.h5").read_bytes() == Path("command.h5").read_bytes()


def test_arrays_without_names(xy, command):
    x, y = xy
    np.savetxt("rows.csv", np.column_stack([x, y]), "%.17g", ",")
    command("train rows.csv command.h5 --label 4")
    model, other = kermes.train(x, y), kermes.load("command.h5")
    assert np.array_equal(model.predict(x, "leaf"), other.predict(x, "leaf"))
    assert np.array_equal(model.predict(x), other.predict(x))


def test_estimator(frame, command):
    write(frame[[*FEATURES, "phase"]])
    command("train rows.csv command.h5 --label phase objective=multi:softprob num_round=5")
    kermes.Classifier(n_estimators=5).fit(frame[FEATURES], frame.phase).save_model("python.h5")
    assert Path("python.h5").read_bytes() == Path("command.h5").read_bytes()


def test_each_goes_on_from_the_other(frame, command):
    table = frame[[*FEATURES, "y"]]
    write(table)
    kermes.train(table, "y", num_round=3, subsample=0.5).save("model.h5")
    command("train rows.csv model.h5 --from model.h5 num_round=2")
    assert kermes.train(table, "y", start="model.h5", num_round=2) == kermes.train(
        table, "y", num_round=7, subsample=0.5
    )
    printed = np.array(command("predict model.h5 rows.csv").split(), np.float32)
    assert np.array_equal(kermes.load("model.h5").predict(table), printed)
