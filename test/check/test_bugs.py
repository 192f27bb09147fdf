# SPDX-License-Identifier: GPL-2.0-only
"""What test/bugs lists must keep fitting the sources."""

import unittest

from schedlab_check import builder, explorer, mutate, reasons, reproduce, sources
from schedlab_check.mutants import mutants_of
from schedlab_support.sources import PROJECT

SAMPLE = """\
static int sample(struct thing *t, int limit)
{
\t/* if (comment < trap) */
\traw_spin_lock_irq(&t->lock);
\tWARN_ON_ONCE(t->count < 0);
\tif (t->count >= limit)
\t\tgoto out;
\tt->count++;
\tsmp_store_release(&t->ready,
\t\t\t  1);
out:
\traw_spin_unlock_irq(&t->lock);
\tsmp_mb();
\treturn 0;
}
"""


class Catalogue(unittest.TestCase):
    def test_every_patch_applies(self):
        bugs = reproduce.known_bugs()
        self.assertGreaterEqual(len(bugs), 40)
        for bug in bugs:
            with self.subTest(bug.name), sources.Tree().patched(bug.patch):
                self.assertTrue(bug.summary and bug.breaks and bug.try_first)

    def test_no_patch_touches_the_checker_or_its_invariants(self):
        for bug in reproduce.known_bugs():
            self.assertNotRegex(bug.patch.text, r"\+\+\+ b/(sim|src/invariants)/", bug.name)

    def test_every_mutant_listed_as_equivalent_exists(self):
        tree = sources.Tree()
        for subsystem in tree.subsystems():
            keys = {mutant.key for mutant in mutate.all_mutants(tree, subsystem)}
            self.assertEqual(set(reasons.read(subsystem, "equivalent")) - keys, set())


class Manual(unittest.TestCase):
    def test_its_scenario_passes(self):
        manual = (PROJECT / "docs/checker.md").read_text()
        with sources.Tree().copied() as tree:
            with (tree.root / "sim/check/scenarios/cid/scenarios.c").open("a") as file:
                file.write(manual.partition("```c\n")[2].partition("```")[0])
            listed = explorer.scenarios(builder.build_subsystem(tree, "cid", builder.Compiler()))
        [scenario] = [each for each in listed if each.name == "cid/fork-and-clone"]
        self.assertEqual(explorer.run(explorer.Search.of(scenario)).verdict, "pass")


class Mutants(unittest.TestCase):
    def test_each_kind_is_found_outside_comments_and_assertions(self):
        self.assertEqual(
            [(mutant.line, mutant.key) for mutant in mutants_of("f.c", SAMPLE)],
            [
                (4, "sample: lock: &t->lock"),
                (6, "sample: guard: t->count >= limit"),
                (6, "sample: comparison: t->count >= limit"),
                (8, "sample: store: t->count++"),
                (9, "sample: barrier: smp_store_release(&t->ready, 1)"),
                (13, "sample: barrier: smp_mb()"),
            ],
        )

    def test_what_each_one_changes(self):
        changed = []
        for mutant in mutants_of("f.c", SAMPLE):
            pairs = zip(SAMPLE.splitlines(), mutant.applied_to(SAMPLE).splitlines(), strict=True)
            changed.append([new.strip() for old, new in pairs if new != old])
        self.assertEqual(
            changed,
            [
                ["local_irq_disable();", "local_irq_enable();"],
                ["if ((t->count >= limit), 0)"],
                ["if (t->count < limit)"],
                [";"],
                ["WRITE_ONCE(*&t->ready,"],
                [";"],
            ],
        )
