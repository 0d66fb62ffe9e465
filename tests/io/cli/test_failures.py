import os
import resource

from harness import CommandTest

TRAIN = "train rows.csv m.h5 --label y --features a,b,c"


class Failures(CommandTest):
    """Each gives one line and status 1 or 2, and leaves every file as it was."""

    def setUp(self):
        super().setUp()
        self.kermes(TRAIN)

    def assert_fails(self, words, expected, **options):
        before = {name: self.read(name) for name in os.listdir(self.folder)}
        with self.subTest(words):
            super().assert_fails(words, expected, **options)
            self.assertEqual({name: self.read(name) for name in os.listdir(self.folder)}, before)

    def test_command_line(self):
        self.assert_fails("", "give a command")
        self.assert_fails("trian rows.csv m.h5", "did you mean 'train'?")
        self.assert_fails("train rows.csv", "MODEL is required")
        self.assert_fails("train rows.csv eta=0.1 --label y", "where MODEL should")
        self.assert_fails(TRAIN + " --lable y", "did you mean '--label'?")
        self.assert_fails(TRAIN + " eta 0.1", "name=value")
        self.assert_fails(TRAIN + " --checkpoint-every 0", "from 1")
        self.assert_fails("predict m.h5 rows.csv --kind values", "--kind")
        self.assert_fails("predict m.h5 rows.csv --rounds 11", "10 rounds")
        self.assert_fails("predict m.h5 rows.csv --best-round", "not stopped early")
        self.assert_fails("inspect m.h5 --tree 10", "10 trees")

    def test_parameters(self):
        self.assert_fails(TRAIN + " max_dept=3", "did you mean 'max_depth'")
        self.assert_fails(TRAIN + " subsample=2", "subsample is 2")
        self.assert_fails(TRAIN + " objective=reg:squarederor", "reg:squarederror")
        self.assert_fails(TRAIN + " eval_metric=rsme", "rmse")
        self.assert_fails(TRAIN + " objective=custom", "library")
        self.assert_fails(TRAIN + " early_stopping_rounds=2", "--valid")
        self.assert_fails(TRAIN + " --from m.h5 --log a", "another kind or scaling")
        self.assert_fails("train rows.csv m.h5 --label phase objective=multi:softprob num_class=2", "liquid, solid")

    def test_labels_and_weights(self):
        self.write("bad.csv", "x,ok,infinite,negative,zero\n1,0,0,1,0\n2,1,inf,-1,0\n")
        train = "train bad.csv m.h5 --features x --label "
        self.assert_fails(train + "infinite", "row 1")
        self.assert_fails(train + "ok --weight negative", "row 1")
        self.assert_fails(train + "ok --weight zero", "weight")
        self.assert_fails(TRAIN + " objective=binary:logistic", "row 0")

    def test_files(self):
        (self.folder / "cut.h5").write_bytes(self.read("m.h5")[:900])
        self.assert_fails("predict cut.h5 rows.csv", "cut.h5")
        self.assert_fails("predict rows.csv m.h5", "rows.csv")
        self.assert_fails(TRAIN + " --valid absent.csv", "absent.csv")
        self.assert_fails(TRAIN + " --report absent/r.json", "absent/r.json")
        self.assert_fails("train rows.csv absent/m.h5 --label y num_round=100000000", "absent/m.h5")
        self.assert_fails("train rows.csv ./rows.csv --label y", "would replace rows.csv")
        self.assert_fails("train m.h5:/data m.h5", "would replace m.h5:/data")
        self.assert_fails("predict m.h5 rows.csv --out m.h5", "would replace m.h5")

    def test_a_full_disk(self):
        def small_quota():
            resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))  # LLVM's OpenMP makes a file of 1 KiB

        self.assert_fails(TRAIN + " num_round=20", "cannot write m.h5", preexec_fn=small_quota)
        self.assert_fails("predict m.h5 rows.csv --out p.csv", "cannot write p.csv", preexec_fn=small_quota)
        with open("/dev/full", "w") as full:
            self.assert_fails("predict m.h5 rows.csv", "standard output", stdout=full)
