"""Public data sets train as they are. They are no part of the project: without them, these tests are skipped."""

import os
import shlex
import unittest
from pathlib import Path

from harness import CommandTest

DATA = Path(os.environ.get("KERMES_SHARED", Path(__file__).resolve().parents[4] / "shared")) / "data"


def path(name):
    return shlex.quote(str(DATA / name))


@unittest.skipUnless(DATA.is_dir(), f"{DATA} is absent")
class SharedData(CommandTest):
    def assert_learns(self, name, flags, objective="reg:squarederror", other=None):
        """Ten rounds must beat none, on the other file of the set if there is one."""
        valid = f"--valid {path(other)}" if other else ""
        self.kermes(f"train {path(name)} m.h5 {flags} {valid} objective={objective}")
        ((metric, before),) = self.metrics(f"m.h5 {path(other or name)} {flags} --rounds 0").items()
        after = self.metrics(f"m.h5 {path(other or name)} {flags}")[metric]
        self.assertTrue(after > before if metric.startswith("ndcg") else after < before, (name, metric, before, after))

    def test_higgs(self):
        self.assert_learns("higgs/binary.train", "--label 0", "binary:logistic", "higgs/binary.test")
        self.assert_learns("higgs/binary.test", "--label 0", "binary:logistic")

    def test_airfoil(self):
        self.assert_learns("airfoil/airfoil_self_noise.dat", "--label Pressure")

    def test_california_housing(self):
        self.assert_learns("california_housing/housing.csv", "--label median_house_value")

    def test_gas_turbine(self):
        for year in range(2011, 2016):
            self.assert_learns(f"gas_turbine/gt_{year}.csv", "--label 9,10")

    def test_shuttle(self):
        self.assert_learns("shuttle/shuttle.tst", "--label 9", "multi:softprob")

    def test_adult(self):
        self.assert_learns("adult/adult-test.csv", "--label 14", "binary:logistic")
        self.assert_learns("adult/adult-train.csv", "--label 14", "binary:logistic")
        self.assert_fails(f"eval m.h5 {path('adult/adult-test.csv')} --label 14", "unknown label '<=50K.'")

    def test_agaricus(self):
        self.assert_learns("agaricus/agaricus.txt.train", "", "binary:logistic", "agaricus/agaricus.txt.test")
        self.assert_learns("agaricus/agaricus.txt.test", "", "binary:logistic")

    def test_mq2008(self):
        self.assert_learns("mq2008_sample/val.txt", "", "rank:ndcg", "mq2008_sample/test.txt")
        self.assert_learns("mq2008_sample/test.txt", "", "rank:ndcg")

    def test_veterans(self):
        self.assert_learns("veterans/veterans_lung_cancer.csv", "--label 0,1", "survival:aft")
