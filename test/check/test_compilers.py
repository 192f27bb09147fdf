# SPDX-License-Identifier: GPL-2.0-only
"""Every compiler and architecture must see the same accesses, and reach the same verdicts."""

import shutil
import unittest

from searching import GCC, by_name, cid_scenarios, outcomes, scenarios, search
from test_search import FAULTS, OUTCOMES

from schedlab.check import reproduce
from schedlab.check.builder import Compiler, build_subsystem
from schedlab.check.sources import Tree

ARM64 = "aarch64-linux-gnu-gcc"
RACES = 14


def needs(*programs):
    return unittest.skipUnless(all(map(shutil.which, programs)), f"needs {' and '.join(programs)}")


class Hooks:
    compiler = GCC

    def group(self, prefix):
        found = scenarios(compiler=self.compiler)
        return [scenario for name, scenario in found.items() if name.startswith(prefix)]

    def accesses(self, name):
        """The other two states are before and after the thread."""
        return search(self.group(f"steps/{name}")[0], reduce=False).count("states") - 2

    def test_each_kind_of_plain_access_is_seen(self):
        found = {each.name: search(each).invariant for each in self.group("races/")}
        self.assertEqual(found, dict.fromkeys(found, "DATA-RACE"))
        self.assertEqual(len(found), RACES)

    def test_accesses_that_do_not_conflict_pass(self):
        self.assertEqual([search(each).verdict for each in self.group("apart/")], ["pass"] * 3)

    def test_an_increment_is_a_read_and_a_write(self):
        self.assertEqual(self.accesses("read_then_write"), 2)

    def test_repeated_reads_stay_apart_only_without_optimisation(self):
        reads = 2 if self.compiler.optimisation == "-O0" else 1
        self.assertEqual(self.accesses("read_twice"), reads + 1)


class SameVerdicts(Hooks):
    def test_outcomes(self):
        for name, expected in OUTCOMES.items():
            with self.subTest(name):
                self.assertEqual(outcomes(self.group(name)[0], mode="enumerate"), expected)

    def test_faults(self):
        found = {name: search(self.group(name)[0]).invariant for name in FAULTS}
        self.assertEqual(found, {name: invariant for name, (invariant, _) in FAULTS.items()})


class SameOnTheRealCode(SameVerdicts):
    def test_concurrency_ids(self):
        name = "cid/weak-to-cpu"
        self.assertEqual(
            outcomes(cid_scenarios(self.compiler)[name]), outcomes(cid_scenarios()[name])
        )


class SameBugs:
    def test_a_failure_is_found_again_from_the_start(self):
        """That fails if a stray register has made a state depend on how it was reached."""
        bugs = {bug.name: bug for bug in reproduce.known_bugs()}
        for bug in (bugs["join-without-mm"], bugs["task-to-cpu-direct-handover"]):
            with Tree().patched(bug.patch) as tree:
                found = by_name(build_subsystem(tree, bug.subsystem, self.compiler))
            result = search(found[bug.try_first], ignored=bug.ignoring)
            self.assertTrue(bug.shown_by(result), result.detail)


class Gcc(Hooks, unittest.TestCase):
    pass


class GccUnoptimised(SameVerdicts, unittest.TestCase):
    compiler = Compiler("gcc", "-O0")


@needs("clang")
class Clang(SameOnTheRealCode, SameBugs, unittest.TestCase):
    compiler = Compiler("clang")


@needs("clang-19")
class Clang19(Hooks, SameBugs, unittest.TestCase):
    compiler = Compiler("clang-19")


@needs(ARM64, "qemu-aarch64")
class Arm64(SameOnTheRealCode, unittest.TestCase):
    compiler = Compiler(ARM64)
