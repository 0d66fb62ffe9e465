import os
import random
import struct
import unittest

from harness import CommandTest, numbers

FILL = 9.969209968386869e36


def classic_netcdf(variables):
    """A CDF-1 file of float variables on one dimension, x."""

    def name(text):
        return struct.pack(">i", len(text)) + text.encode() + bytes(-len(text) % 4)

    rows = len(next(iter(variables.values())))

    def header(start):
        entries = b"".join(
            name(key) + struct.pack(">7i", 1, 0, 0, 0, 5, 4 * rows, start + 4 * rows * k)
            for k, key in enumerate(variables)
        )
        dimensions = struct.pack(">3i", 0, 10, 1) + name("x") + struct.pack(">i", rows)
        return b"CDF\1" + dimensions + struct.pack(">4i", 0, 0, 11, len(variables)) + entries

    return header(len(header(0))) + b"".join(struct.pack(f">{rows}f", *values) for values in variables.values())


class DataFiles(CommandTest):
    def write_gappy_netcdf(self):
        draw = random.Random(0)
        a = [draw.randrange(64) / 64 for _ in range(400)]
        p = [FILL if row % 20 == 3 or row < 90 else 3 * value for row, value in enumerate(a)]
        (self.folder / "rows.nc").write_bytes(classic_netcdf({"a": a, "p": p}))
        self.write("clean.csv", "a,p\n" + "".join(f"{x},{y}\n" for x, y in zip(a, p, strict=True) if y != FILL))

    @unittest.skipUnless(os.environ["KERMES_NETCDF"] == "1", "needs netCDF-C")
    def test_netcdf_gives_the_model_of_its_labelled_rows_on_any_ranks(self):
        self.write_gappy_netcdf()
        self.kermes("train clean.csv clean.h5 --label p subsample=0.5")
        expected = self.kermes("predict clean.h5 rows.nc")
        self.assertEqual(len(numbers(expected)), 400)
        for ranks in (0, 5) if "KERMES_MPIEXEC" in os.environ else (0,):
            status, _, errors = self.finish(self.start("train rows.nc m.h5 --label p subsample=0.5", ranks))
            self.assertEqual(status, 0, errors)
            self.assertIn("105 of 400 rows have no label", errors)
            self.assertEqual(self.kermes("predict m.h5 rows.nc", ranks), expected)

    @unittest.skipIf(os.environ["KERMES_NETCDF"] == "1", "needs a build without netCDF-C")
    def test_classic_netcdf_names_what_the_build_lacks(self):
        self.write_gappy_netcdf()
        self.assert_fails("train rows.nc m.h5 --label p", "KERMES_NETCDF")

    def test_a_marker_matches_by_value(self):
        for name, mark in (("marked", "-999.0"), ("empty", "")):
            self.write(name + ".csv", "a,y\n" + "".join(f"{mark if k % 5 == 0 else k},{k % 50}\n" for k in range(200)))
        self.kermes("train marked.csv marked.h5 --label y --missing -999")
        self.kermes("train empty.csv empty.h5 --label y")
        self.assertEqual(self.kermes("predict marked.h5 empty.csv"), self.kermes("predict empty.h5 empty.csv"))

    def test_times_that_float32_would_merge_are_told_apart(self):
        self.write("times.csv", "t,y\n" + "".join(f"{1_700_000_000 + k % 60},{k % 60}\n" for k in range(600)))
        self.write("later.csv", "t,y\n1700000045,45\n")
        self.kermes("train times.csv m.h5 --label y num_round=40")
        self.assertLess(self.metrics("m.h5 times.csv")["rmse"], 0.1)
        self.assertAlmostEqual(numbers(self.kermes("predict m.h5 later.csv"))[0][0], 45, delta=0.1)

    def test_every_row_gets_a_prediction(self):
        self.write("ids.csv", "id,a,y\n" + "".join(f"{'#' if k % 4 == 0 else 'n'}{k},{k},{k}\n" for k in range(200)))
        self.kermes("train ids.csv m.h5 --label y --ignore id")
        self.assertEqual(len(numbers(self.kermes("predict m.h5 ids.csv"))), 200)

    def test_labels_are_scored_by_name(self):
        self.write("two.csv", "a,y,y2\n" + "".join(f"{k % 10},{k % 10},{100 + k % 10}\n" for k in range(200)))
        self.kermes("train two.csv m.h5 --label y,y2 num_round=30")
        self.assertLess(self.metrics("m.h5 two.csv --label y2,y")["rmse"], 0.1)

    def test_a_query_file_gives_the_model_of_qid(self):
        rows = [(k % 3, k // 10, f"1:{k * 7 % 11} 2:{k % 3 + k % 2}") for k in range(100)]
        self.write("with", "".join(f"{grade} qid:{query} {entries}\n" for grade, query, entries in rows))
        self.write("without", "".join(f"{grade} {entries}\n" for grade, _, entries in rows))
        self.write("without.query", "10\n" * 10)
        for name in ("with", "without"):
            self.kermes(f"train {name} {name}.h5 objective=rank:ndcg min_child_weight=0")
        self.assertEqual(self.kermes("predict without.h5 with"), self.kermes("predict with.h5 with"))
