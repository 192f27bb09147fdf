# SPDX-License-Identifier: GPL-2.0-only
import math
import random
import unittest

from schedlab import stats
from schedlab.stats import Estimate, Verdict


def skewed(rng, count, scale=1):
    return [scale * (1 + rng.expovariate(5)) for _ in range(count)]


class Intervals(unittest.TestCase):
    def test_the_ranks_of_a_median_are_those_of_the_sign_test(self):
        for count, low in ((6, 1), (9, 2), (12, 3), (15, 4), (20, 6), (100, 40), (1000, 469)):
            estimate = stats.median(range(count, 0, -1))
            self.assertEqual(estimate, Estimate((count + 1) / 2, low, count + 1 - low))

    def test_the_ranks_of_an_unpaired_ratio_are_those_of_the_u_test(self):
        rng = random.Random(1)
        # The critical values of U at 5%, two-sided.
        for m, n, critical in ((4, 4, 0), (3, 5, 0), (5, 5, 2), (10, 10, 23), (20, 20, 127)):
            theirs, ours = skewed(rng, m), skewed(rng, n)
            every = sorted(their / our for their in theirs for our in ours)
            estimate = stats.unpaired_speedup(theirs, ours)
            self.assertEqual((estimate.low, estimate.high), (every[critical], every[-1 - critical]))

    def test_too_few_samples_give_no_bounds_and_no_verdict(self):
        for estimate in (stats.median([2] * 5), stats.unpaired_speedup([2] * 3, [1] * 4)):
            self.assertEqual(estimate.as_json(), {"speedup": 2, "ci_low": None, "ci_high": None})
            self.assertEqual(stats.judge(estimate), Verdict.UNKNOWN)

    def test_intervals_cover_the_truth(self):
        rng = random.Random(2)

        def paired(speedup):
            return stats.paired_speedup(skewed(rng, 31, speedup), skewed(rng, 31))

        for name, trials, draw in (
            ("paired", 400, lambda: paired(2)),
            ("quotient", 400, lambda: stats.quotient(paired(6), paired(3))),
            ("exact", 400, lambda: stats.unpaired_speedup(skewed(rng, 8, 2), skewed(rng, 6))),
            ("normal", 150, lambda: stats.unpaired_speedup(skewed(rng, 52, 2), skewed(rng, 52))),
        ):
            with self.subTest(name):
                covered = sum((e := draw()).low <= 2 <= e.high for _ in range(trials)) / trials
                self.assertTrue(0.91 <= covered < 0.995, covered)

    def test_pairs_cancel_drift_and_shrug_off_stalls(self):
        rng = random.Random(1)

        def times(scale):
            noise = (rng.lognormvariate(0, 0.05) * rng.choice([1] * 19 + [10]) for _ in range(15))
            return [scale * drift * each for drift, each in enumerate(noise, 1)]

        found = [stats.paired_speedup(times(1.5), times(1)) for _ in range(1000)]
        self.assertGreaterEqual(sum(each.low <= 1.5 <= each.high for each in found), 950)
        self.assertGreaterEqual(sum(each.high / each.low < 1.3 for each in found), 950)

    def test_a_trimmed_mean_sees_between_steps_and_drops_an_interrupt(self):
        self.assertEqual(stats.trimmed_mean([0, 0, 0, 1]), 0.25)
        self.assertEqual(stats.trimmed_mean([20, 5000, 40, 30]), 30)

    def test_a_difference_must_exceed_the_control(self):
        gain, loss = Estimate(1.04, 1.03, 1.05), Estimate(0.96, 0.95, 0.97)
        quiet, noisy = Estimate(1, 0.99, 1.01), Estimate(0.98, 0.94, 1.01)
        self.assertEqual([stats.judge(e, quiet) for e in (gain, loss)], ["faster", "slower"])
        self.assertEqual({stats.judge(e, noisy) for e in (gain, loss)}, {Verdict.SAME})
        self.assertEqual(stats.judge(Estimate(1.5, 0.9, 2), quiet), Verdict.SAME)
        self.assertEqual(stats.judge(Estimate(0.9, 0.8, 1.01), quiet), Verdict.SAME)
        self.assertTrue(math.isclose(stats.noise(noisy), 1 / 0.94))
