"""No output takes the place of an input, or of a file that holds more than it would."""

import os
import re
import struct

from harness import CommandTest, numbers, sample_rows

ROLES = "--label y --features a,b,c"
ENDLESS = "num_round=1000000"


class Outputs(CommandTest):
    def setUp(self):
        super().setUp()
        self.kermes(f"train rows.csv m.h5 {ROLES}")

    def assert_refused(self, words, expected):
        before = {name: self.read(name) for name in os.listdir(self.folder)}
        with self.subTest(words):
            self.assert_fails(words, expected)
            self.assertEqual({name: self.read(name) for name in os.listdir(self.folder)}, before)

    def packed_predictions(self, words):
        values = [value for row in numbers(self.kermes(words)) for value in row]
        return struct.pack(f"={len(values)}f", *values)

    def test_no_output_replaces_an_input(self):
        os.symlink("m.h5", self.folder / "link.h5")
        self.kermes("convert m.h5 ck.h5:/closure")
        self.assert_refused("convert m.h5 m.h5 --rounds 2", "would replace m.h5")
        self.assert_refused("predict m.h5 rows.csv --out rows.csv.query", "the queries of rows.csv")
        self.assert_refused("convert m.h5 link.h5", "would replace m.h5")
        self.assert_refused("convert ck.h5:/closure ck.h5", "ck.h5:/group")
        self.assert_refused("predict ck.h5:/closure rows.csv --out ck.h5", "would replace ck.h5:/closure")
        self.assert_refused(f"train rows.csv new.h5 {ROLES} --report ./new.h5", "would replace new.h5")
        self.assert_refused("predict m.h5 rows.csv --out p.csv --report ./p.csv", "would replace p.csv")

    def test_no_output_replaces_a_file_that_holds_more(self):
        self.kermes("convert m.h5 ck.h5:/closure")
        self.kermes("convert m.h5 m.json")
        self.write("other.csv", sample_rows(5))
        self.write("bare.csv", "0.50,1.25\n0.75,2.00\n")
        self.write("column.csv", "pressure\n1\n2\n")
        self.write("notes", "Call the cluster desk\n")
        self.assert_refused(f"train rows.csv other.csv {ROLES} {ENDLESS}", "not replaced")
        self.assert_refused(f"train rows.csv ck.h5 {ROLES} {ENDLESS}", "ck.h5:/group")
        self.assert_refused("predict m.h5 rows.csv --out ck.h5", "ck.h5:/name")
        self.assert_refused("predict m.h5 rows.csv --out ck.h5:/closure", "holds no predictions")
        self.assert_refused("predict m.h5 rows.csv --out ck.h5:/closure/p", "inside a model")
        for name in ("other.csv", "bare.csv", "column.csv", "notes", "m.json"):
            self.assert_refused(f"predict m.h5 rows.csv --out {name}", "not replaced")
            self.assert_refused(f"inspect m.h5 --out {name}", "not replaced")
            self.assert_refused(f"eval m.h5 rows.csv --report {name}", "not replaced")

    def test_a_second_run_replaces_the_first(self):
        self.kermes("train rows.csv classes.h5 --label phase --features a objective=multi:softmax")
        for words in (
            "predict m.h5 rows.csv --kind shap",
            "predict m.h5 rows.csv --kind leaf",
            "predict classes.h5 rows.csv",
            "inspect m.h5",
            "inspect m.h5 --tree 0",
            "inspect m.h5 --importance total_gain",
            "predict m.h5 rows.csv",
        ):
            self.kermes(f"{words} --out out.txt")
            self.assertEqual(self.read("out.txt").decode(), self.kermes(words))
        for _ in range(2):
            self.kermes("eval m.h5 rows.csv --report r.json")

    def test_what_cannot_be_saved_is_known_before_the_first_round(self):
        # The first round would print a line of its own.
        train = f"{ROLES} {ENDLESS} --print-every 1"
        self.assert_refused(f"train rows.csv m.txt {train}", "m.txt")
        self.assert_refused(f"train rows.csv m.json {train} --log a", "XGBoost cannot")
        self.assert_refused(f"train rows.csv m.ubj {train} --asinh y", "XGBoost cannot")
        self.assert_refused(f"train rows.csv rows.csv:/model {train}", "not an HDF5 file")
        self.assert_refused(f"train rows.csv new.h5 {train} --report r.h5", "text, not HDF5")

    def test_ubjson(self):
        self.kermes("convert m.h5 m.json")
        self.kermes(f"train rows.csv m.ubj {ROLES}")
        self.assertFalse(self.read("m.ubj").startswith(b'{"'))
        self.assertEqual(self.kermes("predict m.ubj rows.csv"), self.kermes("predict m.json rows.csv"))

    def test_predictions_as_hdf5(self):
        for kind in ("shap", "value"):
            self.kermes(f"predict m.h5 rows.csv --kind {kind} --out o.h5")
            self.assertTrue(self.read("o.h5").startswith(b"\x89HDF"))
            self.assertIn(self.packed_predictions(f"predict m.h5 rows.csv --kind {kind}"), self.read("o.h5"))
        for ending in ("npy", "parquet", "nc", "csv.gz"):
            self.assert_refused(f"predict m.h5 rows.csv --out o.{ending}", "does not write")
        self.assert_refused("inspect m.h5 --out i.h5", "text, not HDF5")

    def test_a_dataset_is_added_beside_the_rest(self):
        self.kermes("convert m.h5 ck.h5:/closure")
        self.kermes("predict ck.h5:/closure rows.csv --out ck.h5:/fields/late")
        for rounds in (1, 2):
            self.kermes(f"predict ck.h5:/closure rows.csv --rounds {rounds} --out ck.h5:/fields/early")
        self.assertIn(self.packed_predictions("predict m.h5 rows.csv"), self.read("ck.h5"))
        self.assertIn(self.packed_predictions("predict m.h5 rows.csv --rounds 2"), self.read("ck.h5"))
        self.kermes("train ck.h5:/fields ck.h5:/second --label late")
        self.assertEqual(self.kermes("predict ck.h5:/second ck.h5:/fields").count("\n"), 600)
        self.assertEqual(self.kermes("inspect ck.h5:/closure"), self.kermes("inspect m.h5"))

    def test_hdf5_holds_the_labels_of_classes(self):
        self.write("c.csv", "x,y\n" + "0,7\n1,30\n" * 20)
        self.kermes("train c.csv c.h5 --label y objective=multi:softmax")
        self.kermes("predict c.h5 c.csv --out o.h5")
        self.assertIn(struct.pack("=2d", 7, 30) * 20, self.read("o.h5"))
        self.kermes("train rows.csv c.h5 --label phase --features a objective=multi:softmax")
        self.kermes("predict c.h5 rows.csv --out o.h5")
        self.assertTrue(re.search(rb"(?s)class_2.{1,40}vapour", self.read("o.h5")))
