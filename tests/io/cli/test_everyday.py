import csv
import json
import math
import os
import pty
import subprocess

from harness import CommandTest, numbers, sample_rows

REGRESSION = "--label y --features a,b,c,gas"
SAMPLING = "subsample=0.7 colsample_bynode=0.7 seed=5 max_depth=4"


class Everyday(CommandTest):
    def test_fits_a_step_exactly(self):
        self.write("step.txt", "0 0\n0 0\n1 0.1\n1 0.1\n")
        self.kermes("train step.txt m.h5 --label 1 num_round=1 eta=1 lambda=0 base_score=0")
        self.assertEqual(self.kermes("predict m.h5 step.txt --label 1"), "0\n0\n0.1\n0.1\n")

    def test_eval_agrees_with_predict_and_with_validation(self):
        self.write("fresh.csv", sample_rows(200, seed=1))
        self.kermes(f"train rows.csv m.h5 {REGRESSION} --valid fresh.csv --report r.json num_round=30")
        labels = [float(row["y"]) for row in csv.DictReader(self.read("fresh.csv").decode().splitlines())]
        errors = [row[0] - y for row, y in zip(numbers(self.kermes("predict m.h5 fresh.csv")), labels, strict=True)]
        scores = self.metrics("m.h5 fresh.csv eval_metric=rmse,mae")
        self.assertLess(scores["rmse"], 0.25)
        self.assertAlmostEqual(scores["rmse"], math.sqrt(sum(e * e for e in errors) / 200), places=5)
        self.assertAlmostEqual(scores["mae"], sum(map(abs, errors)) / 200, places=5)
        report = json.loads(self.read("r.json"))
        self.assertEqual(report["scores"]["valid"]["rmse"][29], scores["rmse"])
        self.assertEqual((report["rows"], report["rounds"], report["collectives"]), (600, 30, 0))
        self.assertGreater(min(report["read_s"], report["train_s"], report["peak_bytes"]), 0)

    def test_text_labels_come_back_as_text(self):
        self.kermes("train rows.csv m.h5 --label phase --features a,b objective=multi:softmax")
        self.write("new.csv", "b,a\n0,0.1\n0,0.5\n0,0.9\n")
        self.assertEqual(self.kermes("predict m.h5 new.csv"), "solid\nliquid\nvapour\n")
        self.assertEqual(len(numbers(self.kermes("predict m.h5 new.csv --kind margin"))[0]), 3)
        self.assertLess(self.metrics("m.h5 rows.csv --label phase eval_metric=merror")["merror"], 0.01)

    def test_kinds_and_rounds(self):
        self.kermes(f"train rows.csv m.h5 {REGRESSION} num_round=5")
        self.kermes(f"train rows.csv two.h5 {REGRESSION} num_round=2")
        self.assertEqual(self.kermes("predict m.h5 rows.csv --rounds 2"), self.kermes("predict two.h5 rows.csv"))
        self.kermes("convert m.h5 cut.h5 --rounds 2")
        self.assertEqual(self.read("cut.h5"), self.read("two.h5"))
        leaves = numbers(self.kermes("predict m.h5 rows.csv --kind leaf"))
        self.assertEqual(numbers(self.kermes("predict m.h5 rows.csv --kind leaf --rounds 3:")), [r[3:] for r in leaves])
        margins = numbers(self.kermes("predict m.h5 rows.csv --kind margin"))
        for parts, (margin,) in zip(numbers(self.kermes("predict m.h5 rows.csv --kind shap")), margins, strict=True):
            self.assertEqual(len(parts), 5)
            self.assertAlmostEqual(sum(parts), margin, places=4)

    def test_weights_and_base_margins(self):
        self.write("w.csv", "x,y,w,m\n0,0,3,10\n0,4,1,20\n")
        self.kermes("train w.csv m.h5 --label y --weight w --ignore m num_round=0")
        self.assertEqual(self.kermes("predict m.h5 w.csv"), "1\n1\n")
        self.assertEqual(self.kermes("predict m.h5 w.csv --base-margin m"), "10\n20\n")

    def test_a_logarithm_makes_tiny_values_usable(self):
        self.write("tiny.csv", "rho,p\n" + "1e-49,1e-60\n1e-47,1e-50\n" * 2)
        self.kermes("train tiny.csv m.h5 --label p --log rho,p --unit rho=g/cm^3 --model-note EOS eta=1 lambda=0")
        (low,), (high,) = numbers(self.kermes("predict m.h5 tiny.csv"))[:2]
        self.assertAlmostEqual(low / 1e-60, 1, places=4)
        self.assertAlmostEqual(high / 1e-50, 1, places=4)
        self.assertRegex(self.kermes("inspect m.h5"), r"(?s)note +EOS.*rho \[g/cm\^3\], as log\(rho\)")

    def test_early_stopping_keeps_the_best_round(self):
        self.write("fresh.csv", sample_rows(100, seed=1))
        stopping = "num_round=500 eta=0.8 early_stopping_rounds=4"
        self.kermes(f"train rows.csv m.h5 {REGRESSION} --valid fresh.csv --report r.json {stopping}")
        history = json.loads(self.read("r.json"))["scores"]["valid"]["rmse"]
        self.assertEqual(self.rounds_of("m.h5"), len(history) - 4)
        self.assertEqual(self.metrics("m.h5 fresh.csv --best-round"), {"rmse": min(history)})

    def test_going_on_equals_training_at_once_on_any_threads(self):
        self.kermes(f"train rows.csv whole.h5 {REGRESSION} {SAMPLING} num_round=50 nthread=1")
        self.kermes(f"train rows.csv m.h5 {REGRESSION} {SAMPLING} num_round=30 nthread=2")
        self.kermes(f"train rows.csv m.h5 {REGRESSION} --from m.h5 num_round=20 nthread=3")
        self.assertEqual(self.read("m.h5"), self.read("whole.h5"))

    def test_an_exported_model_predicts_alike(self):
        self.kermes(f"train rows.csv m.h5 {REGRESSION}")
        self.kermes("convert m.h5 m.json")
        exported = numbers(self.kermes("predict m.json rows.csv"))
        for (theirs,), (ours,) in zip(exported, numbers(self.kermes("predict m.h5 rows.csv")), strict=True):
            self.assertAlmostEqual(theirs, ours, places=5)

    def test_reads_a_pipe_and_writes_a_file(self):
        self.kermes(f"train rows.csv m.h5 {REGRESSION}")
        process = self.start("predict m.h5 /dev/stdin --out p.csv", stdin=subprocess.PIPE)
        self.assertEqual(process.communicate(sample_rows(600)), ("", ""))
        self.assertEqual(self.read("p.csv").decode(), self.kermes("predict m.h5 rows.csv"))

    def test_users_text_stays_text(self):
        self.write("odd.csv", '"=a""];\\N&lt;",y\n' + '0,"=1+1"\n1,"x,""y"""\n' * 20)
        self.kermes("train odd.csv m.h5 --label y objective=multi:softmax")
        self.assertEqual(self.kermes("predict m.h5 odd.csv").splitlines()[:2], ["'=1+1", '"x,""y"""'])
        self.assertIn(r'[label="=a\"];\\N&amp;lt; < ', self.kermes("inspect m.h5 --tree 0"))
        rows = list(csv.reader(self.kermes("inspect m.h5 --importance weight").splitlines()))
        self.assertEqual([row[0] for row in rows], ["feature", "'=a\"];\\N&lt;"])

    def test_a_terminal_shows_progress_and_nothing_else(self):
        screen, terminal = pty.openpty()
        environment = {name: value for name, value in os.environ.items() if not name.startswith("OMP_")}
        self.kermes(f"train rows.csv m.h5 {REGRESSION}", stderr=terminal, env=environment)
        shown = os.read(screen, 1 << 16).decode()
        os.close(screen)
        os.close(terminal)
        self.assertRegex(shown, r"^(\rround \d+/10, [\d.]+ s left\x1b\[K)+\r\x1b\[Km.h5: 10 rounds in [\d.]+ s\r\n$")

    def test_small_thread_stacks(self):
        small = {**os.environ, "OMP_STACKSIZE": "64K", "OMP_NUM_THREADS": "3"}
        self.write("many.csv", sample_rows(20000))
        self.kermes(f"train many.csv whole.h5 {REGRESSION}")
        self.kermes(f"train many.csv m.h5 {REGRESSION}", env=small)
        self.assertEqual(self.read("m.h5"), self.read("whole.h5"))
        self.assertEqual(self.kermes("predict m.h5 many.csv", env=small), self.kermes("predict m.h5 many.csv"))

    def test_help_lists_flags_and_parameters(self):
        self.assertRegex(self.kermes("train --help"), r"(?s)--checkpoint-every.*max_depth=6")
