"""A model remembers how its rows were read."""

import json

from harness import CommandTest

NAMES = ("id", "a", "b", "w", "start", "query", "y")
ROLES = "--label y --weight w --base-margin start --row-id id --ignore query"


def table(names=NAMES, header=True, marker=""):
    lines = [",".join(names)] if header else []
    for i in range(200):
        a, b = i * 7 % 23, i * 5 % 17
        row = {"id": 900 - i, "a": a, "b": b if i % 4 else marker, "w": 1 + i // 10 % 3 * 20, "start": i % 5}
        row |= {"query": i // 10, "y": (a + b) // 10}
        lines.append(",".join(str(row[name]) for name in names))
    return "\n".join(lines) + "\n"


class Remembering(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("t.csv", table())

    def assert_goes_on_alike(self, data, flags, then=None):
        self.kermes(f"train {data} whole.h5 {flags} subsample=0.7 num_round=6")
        self.kermes(f"train {data} m.h5 {flags} subsample=0.7 num_round=3")
        self.kermes(f"train {data} repeated.h5 --from m.h5 {flags} num_round=3")
        self.assertEqual(self.read("repeated.h5"), self.read("whole.h5"), flags)
        self.kermes(f"train {then or data} m.h5 --from m.h5 num_round=3")
        self.assertEqual(self.read("m.h5"), self.read("whole.h5"), flags)

    def test_from_uses_the_first_runs_columns(self):
        self.write("bare.csv", table(header=False))
        self.write("turned.csv", table(NAMES[::-1]))
        self.assert_goes_on_alike("t.csv", ROLES, then="turned.csv")
        self.assert_goes_on_alike("t.csv", "--label y --group query --weight w --features a,b objective=rank:ndcg")
        self.assert_goes_on_alike("t.csv", "--label 6 --features a,b objective=multi:softprob", then="turned.csv")
        self.assert_goes_on_alike("bare.csv", "--label 6 --weight 3 --row-id 0 --ignore 4,5")
        self.assert_goes_on_alike("bare.csv", "--label 6 --features 2,1")

    def test_eval_scores_as_validation_did(self):
        self.kermes(f"train t.csv m.h5 {ROLES} --valid t.csv --report r.json")
        score = json.loads(self.read("r.json"))["scores"]["valid"]["rmse"][-1]
        self.write("no_ids.csv", table(NAMES[1:]))
        self.assertEqual(self.metrics("m.h5 no_ids.csv"), {"rmse": score})
        self.assertNotEqual(self.metrics("m.h5 t.csv --without weight"), {"rmse": score})
        self.assertEqual(self.kermes("predict m.h5 t.csv"), self.kermes("predict m.h5 t.csv --base-margin start"))
        self.assertRegex(self.kermes("inspect m.h5"), "remembers +--base-margin start --row-id id --weight w\n")

    def test_a_remembered_column_that_is_absent(self):
        self.kermes(f"train t.csv m.h5 {ROLES}")
        self.write("few.csv", table(("id", "a", "b", "start", "y")))
        self.write("features.csv", table(("a", "b")))
        self.assert_fails("eval m.h5 few.csv", "--without weight")
        self.assert_fails("train few.csv new.h5 --from m.h5", "--without weight")
        self.assert_fails("predict m.h5 features.csv", "--without base-margin")
        self.assert_fails("eval m.h5 few.csv --without wait", "weight")
        self.assertEqual(self.kermes("predict m.h5 features.csv --without base-margin").count("\n"), 200)
        self.kermes("train few.csv new.h5 --from m.h5 --without weight")
        self.assertRegex(self.kermes("inspect new.h5"), "remembers +--base-margin start --row-id id\n")

    def test_marks_of_missing_values(self):
        plain = "--label y --features a,b"
        self.kermes(f"train t.csv clean.h5 {plain}")
        expected = self.kermes("predict clean.h5 t.csv")
        for marker, flag in (("void", "--missing void"), ("-999.0", "--missing -999"), ("-999", "missing=-999")):
            with self.subTest(flag):
                self.write("marked.csv", table(marker=marker))
                self.kermes(f"train marked.csv m.h5 {plain} {flag}")
                self.assertEqual(self.kermes("predict m.h5 marked.csv"), expected)
                self.assertEqual(self.metrics("m.h5 marked.csv"), self.metrics("clean.h5 t.csv"))
                self.assertEqual(self.kermes(f"predict clean.h5 marked.csv {flag}"), expected)
                self.assert_goes_on_alike("marked.csv", f"{plain} {flag}")
        self.kermes(f"train marked.csv flag.h5 {plain} --missing -999.0 subsample=0.7 num_round=6")
        self.assertEqual(self.read("flag.h5"), self.read("m.h5"))
        self.assertRegex(self.kermes("inspect m.h5"), "\nmissing +-999\n")

    def test_missing_zero_spares_the_labels(self):
        self.write("z.csv", "x,y\n" + "0,0\n1,4\n" * 10)
        self.kermes("train z.csv m.h5 --label y missing=0 num_round=0")
        self.assertEqual(self.kermes("predict m.h5 z.csv"), "2\n" * 20)

    def test_inspect_names_the_doubles(self):
        self.write("time.csv", "t,x,y\n" + "".join(f"{1700000000 + i},{i % 2},{i // 30}\n" for i in range(60)))
        self.kermes("train time.csv m.h5 --label y")
        self.assertRegex(self.kermes("inspect m.h5"), "\ndoubles +t\n")

    def test_ranking_does_not_go_on_without_its_queries(self):
        self.kermes("train t.csv m.h5 --label y --group query --features a,b objective=rank:ndcg")
        self.assert_fails("train t.csv m.h5 --from m.h5 --without group", "--group")
