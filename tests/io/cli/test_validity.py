"""Fitting, applying and showing a validity check."""

import math
import random

from harness import CommandTest, numbers


class Validity(CommandTest):
    def setUp(self):
        super().setUp()
        draw = random.Random(0)
        angles = [draw.uniform(0, 2 * math.pi) for _ in range(4000)]
        ring = "".join(f"{math.cos(a):.5f},{math.sin(a):.5f},{a:.5f},1\n" for a in angles)
        self.write("ring.csv", "u,v,angle,w\n" + ring + "0,0,0,0\n" * 200)
        self.write("states.csv", "v,u\n0.6,0.8\n0,0\n0,7\n")
        self.kermes("train ring.csv m.h5 --label angle --weight w")

    def test_refuses_the_hole_and_what_is_out_of_range(self):
        values = self.kermes("predict m.h5 states.csv")
        self.kermes("fit-validity m.h5 ring.csv m.h5 --false-alarms 0.02")
        on_ring, in_hole, outside = numbers(self.kermes("predict m.h5 states.csv --kind validity"))
        self.assertEqual((on_ring[0], in_hole, outside), (1, [0, math.inf], [0, math.inf]))
        self.assertEqual(self.kermes("predict m.h5 states.csv"), values)
        self.assertRegex(self.kermes("inspect m.h5"), r"validity +accepts .*\nrange +u from -1 to 1\n.*\ngrid +u, v")

    def test_names_what_it_cannot_do(self):
        self.assert_fails("predict m.h5 states.csv --kind validity", "kermes fit-validity")
        self.assert_fails("fit-validity m.h5 ring.csv m.json", "ending .h5")
        self.assert_fails("fit-validity m.h5 ring.csv ring.csv", "ring.csv")
        self.assert_fails("fit-validity m.h5 ring.csv new.h5 --false-alarms 3", "false_alarms is 3")
