# SPDX-License-Identifier: GPL-2.0-only
"""What sim/check/bugs lists must keep fitting the sources."""

import contextlib
import io
import json
import unittest
from dataclasses import replace
from unittest import mock

from schedlab.check import builder, explorer, reasons, reproduce, runner, sources
from schedlab.check.mutants import mutants_of
from schedlab.check.subject import Subject
from schedlab.layout import PROJECT
from schedlab.patches import Patch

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

    def test_every_listed_mutant_exists(self):
        for subsystem in sources.Tree().subsystems():
            keys = {mutant.key for mutant in Subject(subsystem, builder.Compiler()).all_mutants}
            self.assertEqual(set(reasons.listed_mutants(subsystem)) - keys, set())

    def test_an_outdated_patch_does_not_end_the_others(self):
        [bug] = [each for each in reproduce.known_bugs() if each.name == "join-without-mm"]
        text = bug.patch.text.replace("\n-\t", "\n-\tgone ")
        outdated = replace(bug, name="old", patch=Patch("old.patch", text))
        with (
            mock.patch.object(reproduce, "known_bugs", return_value=[outdated, bug]),
            contextlib.redirect_stdout(io.StringIO()) as output,
        ):
            self.assertEqual(reproduce.main(["--all", "--json"]), 1)
        reports = [(r["found"], r["problem"]) for r in json.loads(output.getvalue())["bugs"]]
        self.assertEqual(reports, [(False, "old.patch does not apply"), (True, None)])


class Memory(unittest.TestCase):
    def test_shards_on_one_machine_share_it(self):
        self.enterContext(mock.patch.object(runner, "free_megabytes", return_value=1200))
        self.enterContext(mock.patch.object(runner.building, "jobs", return_value=4))
        for asked, jobs, shards, expected in (
            (None, 1, None, 1200),
            (None, 1, 3, 400),
            (None, 1, 100, 300),
            (None, 4, 100, 1200),
            (500, 1, 3, 500),
            (5000, 1, None, 1200),
        ):
            shard = shards and slice(0, None, shards)
            self.assertEqual(runner.memory_share(asked, jobs, shard), expected)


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

    def test_a_guard_loses_its_lock_and_keeps_interrupts_off(self):
        for before, after in (
            ("guard(mutex)(&of(t)->mutex);", ";"),
            ("guard(raw_spinlock_irqsave)(&t->lock);", "guard(irqsave)();"),
            ("scoped_guard(raw_spinlock_irq, &of(t)->lock) work();", "scoped_guard(irq) work();"),
        ):
            source = f"void sample(void)\n{{\n\t{before}\n}}\n"
            [mutant] = mutants_of("f.c", source)
            self.assertEqual(mutant.applied_to(source), source.replace(before, after))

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
