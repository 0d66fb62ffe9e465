"""Real MPI jobs. Every one runs under the harness's time-out."""

import json
import os
import shlex
import signal
import subprocess
from pathlib import Path

from harness import TIME_OUT, CommandTest, command_line

FEATURES = "--features a,b,c,gas"
SAMPLING = "subsample=0.7 colsample_bynode=0.7 seed=5 max_depth=4"
TASKS = (
    f"--label y {FEATURES} {SAMPLING}",
    f"--label phase {FEATURES} objective=multi:softprob num_round=4",
    f"--label grade --group query {FEATURES} objective=rank:ndcg num_round=4",
)


class Ranks(CommandTest):
    def test_rows_split_gives_the_same_file(self):
        for task in TASKS:
            self.kermes(f"train rows.csv alone.h5 {task}")
            for ranks in (1, 2, 3, 4):
                self.kermes(f"train rows.csv m.h5 {task}", ranks)
                self.assertEqual(self.read("m.h5"), self.read("alone.h5"), (task, ranks))

    def test_columns_split_gives_the_same_file(self):
        self.kermes(f"train rows.csv alone.h5 {TASKS[0]}")
        for ranks in (2, 3, 4):
            self.kermes(f"train rows.csv m.h5 {TASKS[0]} --split columns", ranks)
            self.assertEqual(self.read("m.h5"), self.read("alone.h5"), ranks)

    def test_predictions_come_in_row_order(self):
        self.kermes(f"train rows.csv m.h5 {TASKS[1]}")
        alone = self.kermes("predict m.h5 rows.csv")
        self.assertEqual(self.kermes("predict m.h5 rows.csv", 4), alone)
        self.kermes("predict m.h5 rows.csv --split columns --out p.csv", 3)
        self.assertEqual(self.read("p.csv").decode(), alone)

    def test_hdf5_predictions_are_those_of_one_process(self):
        self.kermes(f"train rows.csv m.h5 {TASKS[1]}")
        self.kermes("predict m.h5 rows.csv --out alone.h5")
        self.kermes("predict m.h5 rows.csv --out three.h5", 3)
        self.assertEqual(self.read("three.h5"), self.read("alone.h5"))

    def in_one_shell(self, commands, ranks):
        script = " && ".join(shlex.join(command_line(words, 0)) for words in commands)
        launcher = command_line("", ranks)[:-1]
        done = subprocess.run([*launcher, "sh", "-c", script], cwd=self.folder, capture_output=True, timeout=TIME_OUT)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout.decode()

    def test_only_work_that_uses_ranks_starts_mpi(self):
        train = f"train rows.csv m.h5 {TASKS[0]}"
        self.assertIn("rmse", self.in_one_shell([train, "eval m.h5 rows.csv"], 1))
        alone = ["inspect m.h5", "--version", "train --help", "convert m.h5 m.json", "inspect m.json"]
        self.assertEqual(self.in_one_shell([*alone, train], 2).count("Feature importance"), 4)

    def test_bound_threads_take_the_ranks_cores(self):
        cores = len(os.sched_getaffinity(0))
        if cores < 4 or cores != os.cpu_count():
            self.skipTest("it needs a whole machine of four cores")
        bound = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
        self.kermes(f"train rows.csv m.h5 {TASKS[0]} --report r.json", 2, env=bound | {"OMP_PROC_BIND": "spread"})
        self.assertEqual(json.loads(self.read("r.json"))["threads"], cores // 2)

    def test_the_report_counts_traffic(self):
        self.kermes(f"train rows.csv m.h5 {TASKS[0]} --report r.json", 2)
        report = json.loads(self.read("r.json"))
        self.assertEqual((report["ranks"], report["rows"]), (2, 600))
        self.assertGreater(report["collectives"], 10)
        self.assertGreater(report["bytes"], report["collectives"])

    def test_ranks_that_lack_classes_columns_or_rows(self):
        self.write("sparse.txt", "0 0:1 1:1\n0 0:2 1:2\n1 9:1\n2 9:2\n")
        task = "objective=multi:softprob min_child_weight=0"
        self.kermes(f"train sparse.txt alone.h5 {task}")
        for ranks in (2, 4):
            self.kermes(f"train sparse.txt m.h5 {task}", ranks)
            self.assertEqual(self.read("m.h5"), self.read("alone.h5"))
        self.assertRegex(self.kermes("inspect m.h5"), r"features +10\n(output .*\n){3}")

    def test_the_intercept_and_auc_are_global(self):
        self.write("mean.txt", "1 0\n1 0\n1 0\n1 4\n")
        self.kermes("train mean.txt m.h5 --label 1 num_round=0", 3)
        self.assertEqual(self.kermes("predict m.h5 mean.txt --label 1"), "1\n" * 4)
        self.write("auc.txt", "1 1 0.9\n1 0 0.8\n1 1 0.2\n1 0 0.1\n")
        self.assertEqual(self.metrics("m.h5 auc.txt --label 1 --base-margin 2 eval_metric=auc", 2), {"auc": 0.75})

    def test_an_error_on_one_rank_is_one_message(self):
        rows = "x,y\n" + "1,0\n" * 300
        self.write("typo.csv", rows + "1..2,0\n")
        self.assert_fails("train typo.csv m.h5 --label y", "line 302: column 0 (x)", 3)
        self.write("label.csv", rows + "1,inf\n")
        self.assert_fails("train label.csv m.h5 --label y", "row 300", 3)
        self.assert_fails(f"train rows.csv absent/m.h5 {TASKS[0]}", "absent/m.h5", 2)

    def test_unequal_parameters_are_refused(self):
        train = f"train rows.csv m.h5 {TASKS[0]}"
        other = " ".join(["-n 1", *command_line(train + " eta=0.2", 0)])
        self.assert_fails(f"{train} : {other}", "parameters", 1)

    def test_a_restart_on_other_ranks_equals_one_run(self):
        self.kermes(f"train rows.csv whole.h5 {TASKS[0]} num_round=50")
        self.kermes(f"train rows.csv m.h5 {TASKS[0]} num_round=30", 3)
        self.kermes(f"train rows.csv m.h5 {TASKS[0]} num_round=20 --from m.h5", 2)
        self.assertEqual(self.read("m.h5"), self.read("whole.h5"))

    def start_endless_job(self):
        """Returns the launcher and the process numbers of its ranks, once there is a checkpoint."""
        job = self.start(f"train rows.csv m.h5 {TASKS[0]} num_round=1000000 --checkpoint-every 5", 2)
        self.wait_for("m.h5")
        return job, self.ranks_of(job)

    def ranks_of(self, job):
        children = subprocess.run(["pgrep", "-P", str(job.pid), "-x", "kermes"], capture_output=True, text=True)
        if not children.stdout:
            self.skipTest("this launcher does not start the ranks as its own children")
        return [int(number) for number in children.stdout.split()]

    def assert_is_a_true_checkpoint(self):
        self.kermes(f"train rows.csv whole.h5 {TASKS[0]} num_round={self.rounds_of('m.h5')}")
        self.assertEqual(self.read("m.h5"), self.read("whole.h5"))

    def test_killing_the_job_leaves_a_checkpoint(self):
        job, ranks = self.start_endless_job()
        os.kill(ranks[0], signal.SIGKILL)
        self.assertNotEqual(self.finish(job)[0], 0)
        self.assertEqual(self.rounds_of("m.h5") % 5, 0)
        self.assert_is_a_true_checkpoint()

    def test_sigterm_on_one_rank_stops_all_and_saves(self):
        job, ranks = self.start_endless_job()
        os.kill(ranks[1], signal.SIGTERM)
        self.assertIn("cut short by SIGTERM", self.finish(job)[2])
        self.assert_is_a_true_checkpoint()

    def test_sigterm_in_a_long_round_saves_before_the_kill(self):
        job = self.start(f"train rows.csv m.h5 {TASKS[0]} num_round=1000000 --print-every 2", 2)
        while "round 2/" not in job.stderr.readline():
            self.assertIsNone(job.poll())
        ranks = self.ranks_of(job)
        (first,) = (rank for rank in ranks if b"_RANK=0\0" in Path(f"/proc/{rank}/environ").read_bytes())
        (second,) = set(ranks) - {first}
        os.kill(second, signal.SIGSTOP)  # so that the round cannot end
        try:
            os.kill(first, signal.SIGTERM)
            self.wait_for("m.h5")
        finally:
            os.kill(second, signal.SIGKILL)
        self.finish(job)
        self.assert_is_a_true_checkpoint()
