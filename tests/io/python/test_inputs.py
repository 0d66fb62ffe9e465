import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sp
import xarray as xr

import kermes

FEATURES = ["a", "b", "c", "gas"]


def unaligned(x):
    return np.frombuffer(b"\0" + x.tobytes(), x.dtype, offset=1).reshape(x.shape)


def in_records(x):
    records = np.zeros(len(x), [("flag", "u1"), ("x", x.dtype, x.shape[1])])
    records["x"] = x
    return records["x"]


LAYOUTS = {
    "fortran": np.asfortranarray,
    "double": lambda x: x.astype(float),
    "strided": lambda x: np.repeat(np.repeat(x, 2, 0), 3, 1)[::2, ::3],
    "reversed": lambda x: x[::-1, ::-1].copy()[::-1, ::-1],
    "big-endian": lambda x: x.astype(">f4"),
    "unaligned": unaligned,
    "records": in_records,
    "lists": np.ndarray.tolist,
    "objects": lambda x: x.astype(object),
    "matrix": lambda x: sp.csr_matrix(x).todense(),
    "csr": sp.csr_array,
    "csc": sp.csc_matrix,
    "coo": sp.coo_array,
    "frame": pd.DataFrame,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_give_one_model(xy, layout):
    x, y = xy
    model, other = kermes.train(x, y), LAYOUTS[layout](x)
    assert np.array_equal(kermes.train(other, y).predict(x), model.predict(x))
    assert np.array_equal(model.predict(other), model.predict(x))


@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "g"])
def test_types(xy, dtype):
    x = (xy[0] * 100).astype(int).astype(dtype) if dtype != "?" else xy[0] > 0.5
    assert kermes.train(x, xy[1]) == kermes.train(x.astype(np.float32), xy[1])


@pytest.mark.parametrize("layout", ["fortran", "double", "strided", "reversed", "csr"])
def test_no_copy(layout):
    x = LAYOUTS[layout](np.random.default_rng(0).random((20_000, 50), np.float32))
    y = np.arange(20_000, dtype=np.float32)
    tracemalloc.start()
    kermes.train(x, y, num_round=1).predict(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000 * 50


def test_what_is_missing(xy):
    x, y = xy
    absent = x < 0.2
    model = kermes.train(np.where(absent, np.nan, x), y)
    assert kermes.train(np.ma.masked_array(x, absent), y) == model
    assert kermes.train(sp.csr_array(np.where(absent, 0, x)), y) == model
    marked = np.where(absent, -999, x)
    assert np.array_equal(
        kermes.train(marked, y, missing=-999).predict(marked), model.predict(np.where(absent, None, x))
    )


def test_sparse_duplicates_are_added_and_the_original_stays():
    x = sp.csr_array((np.array([1.0, 2, 5, 1]), np.array([0, 0, 0, 0]), np.array([0, 2, 3, 4])), (3, 1))
    model = kermes.train(np.array([[3.0], [5], [1]]), [0, 1, 2], min_child_weight=0)
    assert np.array_equal(model.predict(x), model.predict([[3], [5], [1]]))
    assert x.nnz == 4


DIALECTS = {
    "pandas categories": lambda table: table.astype({"gas": "category"}),
    "other order": lambda table: table.astype({"gas": pd.CategoricalDtype(["unused", *table.gas.dropna().unique()])}),
    "pandas objects": lambda table: table.astype({"gas": object}),
    "pandas nullable": lambda table: table.convert_dtypes(),
    "pandas on arrow": lambda table: table.convert_dtypes(dtype_backend="pyarrow"),
    "polars": pl.from_pandas,
    "polars categories": lambda table: pl.from_pandas(table).cast({"gas": pl.Categorical}),
    "polars lazy": lambda table: pl.from_pandas(table).lazy(),
    "arrow": pa.Table.from_pandas,
    "arrow chunks": lambda table: pa.concat_tables(
        pa.Table.from_pandas(part.astype({"gas": "category"})) for part in (table[:3], table[3:])
    ),
    "arrow batch": pa.RecordBatch.from_pandas,
    "dict": lambda table: {name: table[name].to_numpy() for name in table},
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_dialects_give_one_model(frame, dialect):
    table = frame[[*FEATURES, "y"]].copy()
    table.loc[5::7, "gas"] = None
    model, other = kermes.train(table, "y"), DIALECTS[dialect](table)
    assert kermes.train(other, "y") == model
    assert np.array_equal(model.predict(other), model.predict(table))
    assert model.feature_names == FEATURES
    assert set(model.features[3].categories) == set(frame.gas)


def test_columns_and_categories_match_by_name(frame):
    model = kermes.train(frame[FEATURES], frame.y)
    expected = model.predict(frame[FEATURES])
    assert np.array_equal(model.predict(frame[frame.columns[::-1]]), expected)
    some = frame.gas == "xenon"
    assert np.array_equal(model.predict(frame[some].astype({"gas": "category"})), expected[some])
    with pytest.warns(UserWarning, match="steam"):
        unseen = model.predict(frame.assign(gas="steam"))
    assert np.array_equal(unseen, model.predict(frame.assign(gas=None)))
    with pytest.raises(kermes.Error, match="gas"):
        model.predict(frame[["a", "b", "c"]])


def test_categories_that_are_numbers_match_by_value(frame):
    table = frame[["a"]].assign(level=frame.grade * 1000 - 500)
    model = kermes.train(table.astype({"level": "category"}), frame.y, num_round=30)
    assert model.evaluate(table, frame.y)["rmse"] < 0.35
    assert np.array_equal(model.predict(table.to_numpy()), model.predict(table.astype({"level": "category"})))


def test_a_marker_of_missing_values_spares_named_categories(frame):
    table = frame[["a", "gas"]].assign(a=frame.a + 1)
    marked, plain = kermes.train(table, frame.y, missing=0), kermes.train(table, frame.y)
    absent = table.assign(gas=None)
    assert np.array_equal(marked.predict(table), plain.predict(table))
    assert np.array_equal(marked.predict(absent), plain.predict(absent))


@pytest.fixture
def grid():
    rho = xr.DataArray(np.linspace(1, 2, 30), dims="rho", attrs={"units": "kg m-3"})
    data = xr.Dataset(coords={"rho": rho, "e": np.linspace(1, 3, 20)})
    data["p"] = (0.4 * data.e * data.rho).assign_attrs(units="Pa")
    return data


def test_a_grid_keeps_its_units_and_shape(grid):
    model = kermes.train(grid, "p", features=["rho", "e"], booster="smooth")
    assert [(one.name, one.unit) for one in model.features] == [("rho", "kg m-3"), ("e", "")]
    predicted = model.predict(grid)
    assert (predicted.name, predicted.units) == ("p", "Pa")
    assert abs(predicted - grid.p).max() < 1e-10
    assert abs(model.predict(grid, "jacobian").isel(feature=0) - 0.4 * grid.e).max() < 1e-8
    grid.rho.attrs["units"] = "g cm-3"
    with pytest.raises(kermes.Error, match="g cm-3.*kg m-3"):
        model.predict(grid)


def test_filled_labels_of_a_file_are_left_out(grid):
    grid.p[0, :5] = np.nan
    grid.to_netcdf("grid.nc", encoding={"p": {"_FillValue": -999.0}})
    with xr.open_dataset("grid.nc") as read, pytest.warns(UserWarning, match="5 of 600"):
        model = kermes.train(read, "p", features=["rho", "e"], booster="smooth")
    assert abs(model.predict(grid) - 0.4 * grid.e * grid.rho).max() < 1e-9


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda x, y: (x, y[1:]), "599"),
        (lambda x, y: (x[:0], y[:0]), "no rows"),
        (lambda x, y: (x.to_numpy()[None], y), "3 dimensions"),
        (lambda x, y: (x.to_numpy(complex), y), "complex"),
        (lambda x, y: (x, y.where(y > 1)), "label"),
        (lambda x, y: (x, y.map(lambda value: f"over {value:.0f}")), "objective"),
        (lambda x, y: (x.assign(when=pd.Timestamp(0)), y), "when"),
        (lambda x, y: (x.assign(c=x.c.astype(str).where(x.c < 0.9, "n.a.")), y), "c holds numbers as text.*n.a."),
        (lambda x, y: (x.set_axis(["a", "a"], axis=1), y), "'a'"),
        (lambda x, y: (x, "z"), "'z'.*a, c"),
    ],
)
def test_bad_rows(frame, change, message):
    with pytest.raises(ValueError, match=message):
        kermes.train(*change(frame[["a", "c"]], frame.y))
