# SPDX-License-Identifier: GPL-2.0-only
"""The weak memory model, against the Result: lines of litmus tests."""

import re
import unittest
from contextlib import closing

import litmus
from searching import HERE, outcomes

from schedlab import files
from schedlab.linux import source

KERNEL_FOLDERS = (
    "tools/memory-model/litmus-tests",
    "Documentation/litmus-tests/atomic",
    "Documentation/litmus-tests/locking",
)


def kernel_tree():
    """The unpacked source if `schedlab kernel` has left it, or else just these folders."""
    cache = source.Cache(source.default_cache())
    if (cache.directory / "base").exists():
        return cache.base()
    tree = cache.directory / "litmus"
    with closing(files.Lock(tree).take()):
        if not tree.exists():
            with files.new_directory(tree) as partial:
                source.unpack(cache.tarball, partial, KERNEL_FOLDERS)
    return tree


class Litmus:
    # Outcomes that Linux allows and the checker cannot show, and tests that it cannot run.
    missed = lacking = None

    @classmethod
    def setUpClass(cls):
        cls.all = [litmus.parse(text) for text in cls.texts()]
        cls.tests = [test for test in cls.all if not test.missing_primitives]
        cls.scenarios = litmus.scenarios(cls.tests)
        cls.weak = {name: outcomes(each, memory="weak") for name, each in cls.scenarios.items()}

    def test_the_only_wrong_answers_are_the_known_misses(self):
        self.assertGreaterEqual(len(self.weak), self.at_least)
        answers = {t.name: (t.result, litmus.result(self.weak[t.name])) for t in self.tests}
        wrong = {name: pair for name, pair in answers.items() if pair[0] != pair[1]}
        self.assertEqual(wrong, dict.fromkeys(self.missed, ("Sometimes", "Never")))

    def test_the_tests_that_cannot_run_are_known(self):
        lacking = tuple(test.name for test in self.all if test.missing_primitives)
        self.assertEqual(lacking, self.lacking)

    def test_weak_memory_includes_sequential_consistency(self):
        for test in self.tests:
            with self.subTest(test.name):
                sequential = outcomes(self.scenarios[test.name], memory="sc")
                self.assertLessEqual(sequential, self.weak[test.name])
                # Each test asks about an outcome that only reordering can give.
                self.assertIn(litmus.result(sequential), ("Never", "DEADLOCK"))

    def test_reductions_keep_the_outcomes(self):
        for name, scenario in self.scenarios.items():
            with self.subTest(name):
                self.assertEqual(outcomes(scenario, memory="weak", reduce=False), self.weak[name])


class OwnShapes(Litmus, unittest.TestCase):
    at_least, missed, lacking = 12, ["load-buffering"], ()

    @staticmethod
    def texts():
        return re.split(r"\n(?=C )", (HERE / "shapes.litmus").read_text())[1:]


@unittest.skipUnless(source.DEBIAN_TARBALL.is_file(), f"needs {source.DEBIAN_TARBALL}")
class KernelTests(Litmus, unittest.TestCase):
    at_least, missed = 43, ["LB+poonceonces"]
    # These two call spin_is_locked().
    lacking = ("MP+polockmbonce+poacquiresilsil", "MP+polockonce+poacquiresilsil")

    @staticmethod
    def texts():
        tree = kernel_tree()
        paths = (path for folder in KERNEL_FOLDERS for path in (tree / folder).glob("*.litmus"))
        return [path.read_text() for path in sorted(paths)]
