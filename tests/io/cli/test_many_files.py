"""Patterns of files, and files that are read in pieces."""

import os
import resource
import signal
import struct
import unittest

from harness import CommandTest, numbers, sample_rows
from test_data_files import classic_netcdf

FEATURES = "--features a,b,c,gas num_round=3"
TASKS = (
    f"--label y {FEATURES} subsample=0.7",
    f"--label phase {FEATURES} objective=multi:softprob",
    f"--label grade --group query {FEATURES} objective=rank:ndcg",
)


class ManyFiles(CommandTest):
    def cut(self, lines, size):
        """Writes the lines as whole.csv, and as files that do not sort by their bytes."""
        header, *rows = lines
        self.write("whole.csv", "\n".join(lines) + "\n")
        for number, first in enumerate(range(0, len(rows), size), 8):
            self.write(f"plot_{number}.csv", "\n".join([header, *rows[first : first + size]]) + "\n")

    def assert_same_model(self, data, task, ranks=0, whole="whole.csv"):
        self.kermes(f"train {whole} whole.h5 {task}")
        self.kermes(f"train {data} m.h5 {task}", ranks)
        self.assertEqual(self.read("m.h5"), self.read("whole.h5"), task)

    def test_files_give_the_model_predictions_and_scores_of_one(self):
        self.cut(sample_rows(600).splitlines(), 110)
        for task in TASKS:
            self.assert_same_model("'plot_*.csv'", task)
            self.assertEqual(self.kermes("predict m.h5 'plot_*.csv'"), self.kermes("predict m.h5 whole.csv"))
            self.assertEqual(self.kermes("eval m.h5 'plot_*.csv'"), self.kermes("eval m.h5 whole.csv"))
        self.assert_same_model("'plot_*.csv'", "--label y --features a,c booster=smooth")
        self.assertEqual(self.kermes("eval m.h5 'plot_*.csv'"), self.kermes("eval m.h5 whole.csv"))

    def test_a_file_may_lack_categories_and_classes(self):
        header, *rows = sample_rows(600).splitlines()
        for column in (3, 5):
            self.cut([header, *sorted(rows, key=lambda row: row.split(",")[column], reverse=True)], 50)
            self.assert_same_model("'plot_*.csv'", TASKS[1])
            self.assert_same_model(
                "'plot_*.csv'", "--label grade --features a,query --categorical query objective=multi:softmax"
            )

    @unittest.skipUnless("KERMES_MPIEXEC" in os.environ, "there is no MPI")
    def test_ranks_share_the_files(self):
        self.cut(sample_rows(600).splitlines(), 330)
        for ranks in (2, 3):
            self.assert_same_model("'plot_*.csv'", TASKS[ranks - 1], ranks)
            self.assertEqual(self.kermes("predict m.h5 'plot_*.csv'", ranks), self.kermes("predict m.h5 whole.csv"))
            self.assertEqual(self.kermes("eval m.h5 'plot_*.csv'", ranks), self.kermes("eval m.h5 whole.csv"))

    def test_sparse_files_may_end_at_other_features(self):
        lines = [f"{row % 3} {row % 7}:{row % 5} {10 + row // 40}:1" for row in range(200)]
        self.write("whole.svm", "\n".join(lines))
        self.write("part1.svm", "\n".join(lines[:90]))
        self.write("part2.svm", "\n".join(lines[90:]))
        self.assert_same_model("'part?.svm'", "objective=multi:softprob", whole="whole.svm")

    @unittest.skipUnless(os.environ.get("KERMES_NETCDF") == "1", "there is no NetCDF")
    def test_arrays_are_read_in_pieces(self):
        a = [struct.unpack("f", struct.pack("f", row * 0.618 % 1))[0] for row in range(40_000)]
        (self.folder / "a.nc").write_bytes(classic_netcdf({"a": a, "p": [value * value for value in a]}))
        self.kermes("train a.nc whole.h5 --label p")
        self.kermes("train a.nc m.h5 --label p max_memory_mib=1")
        self.assertEqual(self.read("m.h5"), self.read("whole.h5"))

    def test_a_budget_cuts_a_file_between_queries_and_quoted_lines(self):
        self.write("whole.csv", sample_rows(30_000).replace("gas3", '"gas\n3"'))
        for task in TASKS:
            self.kermes(f"train whole.csv whole.h5 {task}")
            self.kermes(f"train whole.csv m.h5 {task} max_memory_mib=1")
            self.assertEqual(self.read("m.h5"), self.read("whole.h5"), task)
        self.write("whole.csv", sample_rows(30_000) + "1,2\n")
        self.assert_fails(f"train whole.csv m.h5 {TASKS[0]} max_memory_mib=1", "line 30002")

    def test_many_results_are_written_in_pieces(self):
        self.write("wide.csv", "".join(",".join(str(row * j % 101) for j in range(41)) + "\n" for row in range(9000)))
        self.kermes("train wide.csv m.h5 --label 40 num_round=1 max_depth=2")
        self.kermes("predict m.h5 wide.csv --label 40 --kind interactions --out p.h5")
        last = numbers(self.kermes("predict m.h5 wide.csv --label 40 --kind shap"))[-1]
        self.assertGreater(len(self.read("p.h5")), 9000 * 41 * 41 * 4)
        matrix = struct.unpack(f"{41 * 41}f", self.read("p.h5")[-41 * 41 * 4 :])
        for j, value in enumerate(last):
            self.assertAlmostEqual(sum(matrix[41 * j : 41 * j + 41]), value, 3)
        self.assertEqual({path.name for path in self.folder.iterdir()}, {"rows.csv", "wide.csv", "m.h5", "p.h5"})

    def test_a_file_with_other_fields_is_named(self):
        self.cut(sample_rows(600).splitlines(), 200)
        self.write("plot_9.csv", self.read("plot_9.csv").decode().replace("a,b,c", "a,b,d"))
        self.assert_fails(
            "train 'plot_*.csv' m.h5 --label y", "plot_9.csv differs from plot_8.csv: it has no feature 'c'"
        )
        self.write(
            "plot_9.csv",
            sample_rows(50).replace(",gas0", ",0").replace("gas,", "G,").replace(",gas", ",").replace("G,", "gas,"),
        )
        self.assert_fails("train 'plot_*.csv' m.h5 --label y", "only numbers in a part of plot_9.csv")

    def test_mistakes_in_patterns_lose_nothing(self):
        self.kermes(f"train rows.csv plot_1.h5 {TASKS[0]}")
        self.assert_fails("train 'plot_*.h5' plot_1.h5", "would replace plot_1.h5")
        self.assert_fails("train 'none_*.csv' m.h5", "no file matches")
        self.assert_fails("train rows.csv rows.csv m.h5", "put a pattern in quotes")

    def test_a_full_scratch_disk_leaves_the_checkpoint(self):
        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

        self.write("whole.csv", sample_rows(70_000))
        self.kermes(f"train whole.csv m.h5 {TASKS[0]} --report r.json")
        if b"Cuda" in self.read("r.json") or b"SYCL" in self.read("r.json") or b"HIP" in self.read("r.json"):
            self.skipTest("a device pages to the host's memory")
        before = self.read("m.h5")
        words = "train whole.csv m.h5 --from m.h5 max_memory_mib=1 scratch_dir=."
        self.assert_fails(words, "in a scratch file in .: File too large", preexec_fn=limit_files)
        self.assertEqual(self.read("m.h5"), before)
