"""Smooth models through the command."""

import math
import random
from pathlib import Path

from harness import CommandTest, numbers


def pressure(density, energy):
    return 0.4 * density * energy / (1 - 0.2 * density) - 0.01 * density**2


class Smooth(CommandTest):
    def states(self, name, count):
        draw = random.Random(name)
        states = [(draw.uniform(0.5, 2.5), draw.uniform(1, 5)) for _ in range(count)]
        rows = "".join(f"{d!r},{e!r},{pressure(d, e)!r},{math.sqrt(e)!r}\n" for d, e in states)
        self.write(name, "density,energy,pressure,speed\n" + rows)
        return states

    def setUp(self):
        super().setUp()
        self.states("eos.csv", 4000)
        self.unseen = self.states("unseen.csv", 200)

    def test_keeps_every_digit_from_the_file_to_the_predictions(self):
        self.kermes("train eos.csv m.h5 --label pressure --ignore speed booster=smooth")
        values, jacobians, bounds = (
            numbers(self.kermes(f"predict m.h5 unseen.csv --kind {kind}")) for kind in ("value", "jacobian", "error")
        )
        covered = precise = 0
        for (density, energy), (value,), (_, slope), (bound,) in zip(
            self.unseen, values, jacobians, bounds, strict=True
        ):
            self.assertAlmostEqual(value / pressure(density, energy), 1, delta=1e-7)
            self.assertAlmostEqual(slope, 0.4 * density / (1 - 0.2 * density), delta=1e-5)
            covered += abs(value - pressure(density, energy)) <= bound < 1e-6
            precise += abs(value - pressure(density, energy)) < 1e-11
        self.assertGreaterEqual(covered, 197)
        self.assertGreater(precise, 150)
        self.assertEqual(self.rounds_of("m.h5"), 1)

    def test_scores_and_describes_each_output(self):
        self.kermes("train eos.csv m.h5 --label pressure,speed --valid unseen.csv booster=smooth tolerance=1e-5")
        scores = self.metrics("m.h5 unseen.csv eval_metric=max_error")
        self.assertEqual(list(scores), ["max_error:pressure", "max_error:speed", "max_error"])
        self.assertTrue(1e-9 < scores["max_error"] <= 1e-5, scores)
        summary = self.kermes("inspect m.h5")
        self.assertRegex(summary, r"trees +1 smooth, with \d+ leaves\ndegrees +\d+ of degree .*\nbytes +\d+")
        self.assertEqual(summary.count("on held-out rows"), 2)

    def test_goes_on_from_a_checkpoint(self):
        train = "train eos.csv {} --label pressure --ignore speed booster=smooth max_leaves=4 leaf_degree=2 "
        self.kermes(train.format("whole.h5") + "num_round=3 --checkpoint-every 1")
        self.kermes(train.format("part.h5"))
        self.kermes("train eos.csv part.h5 --from part.h5 --total-rounds 3")
        self.assertEqual(self.rounds_of("whole.h5"), 3)
        self.assertEqual(self.read("whole.h5"), self.read("part.h5"))

    def test_describes_a_surrogates_checkpoint(self):
        summary = self.kermes(f"inspect '{Path('../models/format-2/surrogate.h5').resolve()}'")
        self.assertRegex(summary, r"surrogate +\d+ hits, \d+ fallbacks, .*\naudits .*\ntolerance +0 absolute and 0.002")

    def test_names_what_it_does_not_take(self):
        self.assert_fails("train rows.csv m.h5 --label y --features a,b booster=smooth", "'b' in row 0 is missing")
        self.assert_fails("train eos.csv m.json --label pressure booster=smooth", "a smooth model")
        self.assert_fails("train eos.csv m.h5 --label pressure booster=smooth eta=0.1", "eta=0.1 does not go with")
