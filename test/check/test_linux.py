# SPDX-License-Identifier: GPL-2.0-only
"""Linux's own files under the explorer. A version that has not been fetched is skipped."""

import difflib
import re
import shlex
import unittest

from commanding import CommandTest

from schedlab import files
from schedlab.check import builder, reproduce
from schedlab.check.linux import build
from schedlab.check.sources import Tree
from schedlab.linux import releases, tree

CORE = "kernel/sched/core.c"
LINUX = ("--linux", "7.3")
ON_7_3 = ("check", *LINUX, "--scenario")
JOIN = "\tWARN_ON_ONCE(t->mm_cid.cid != MM_CID_UNSET);\n"
FAILED_EXEC = "failed-exec-returns-without-id"


@unittest.skipUnless(releases.is_fetched("7.3"), "Linux 7.3 has not been fetched")
class Mainline(CommandTest):
    def diff(self, *edits):
        texts = {name: (releases.unpacked("7.3") / name).read_text() for name, _, _ in edits}
        changed = dict(texts)
        for name, old, new in edits:
            self.assertEqual(changed[name].count(old), 1, old)
            changed[name] = changed[name].replace(old, new)
        patch = self.cwd / "change.diff"
        with patch.open("w") as file:
            for name in texts:
                sides = (each[name].splitlines(True) for each in (texts, changed))
                file.writelines(difflib.unified_diff(*sides, f"a/{name}", f"b/{name}"))
        return patch

    def check(self, scenario, old=None, new=None, *, status):
        patch = () if old is None else ("--patch", self.diff((CORE, old, new)))
        return self.json(*ON_7_3, scenario, *patch, status=status)

    def plan(self, *edits):
        """No search gets the time to begin."""
        patch = self.diff(*edits)
        return self.json("check", *LINUX, "--time-limit", "0.000001", "--patch", patch, status=3)

    def test_its_known_bugs_are_named(self):
        found = self.check("cid/cpu-mode", status=0)
        self.assertEqual(found["verdict"], "known")
        self.assertIn({"name": FAILED_EXEC, "invariant": "RANGE"}, found["known"])

    def test_a_cpu_that_missed_a_step_of_the_clock_raises_no_false_alarm(self):
        runs = ("--cpus", "5", "--tasks", "7", "--random", "3", "--seed", "299", "--jobs", "1")
        found = self.json(*ON_7_3, "timer/sequences/tickless/3-sc", *runs, status=3)
        self.assertIn("found nothing", found["runs"][0]["detail"])

    def test_a_known_bug_hides_no_new_one_under_its_rule(self):
        old = "\t\t\tt->mm_cid.cid = mm_get_cid(mm);\n\t\t\t/* Required for execve() */\n"
        new = old.replace("mm_get_cid(mm)", "mm_get_cid(mm) + 2 * (t == current)")
        [run] = self.check("cid/one-cpu", old, new, status=1)["runs"]
        self.assertEqual(run["invariant"], "RANGE")
        self.assertIn(CORE, {row["source"].partition(":")[0] for row in run["story"]})

    def test_what_is_not_modelled_is_named(self):
        for code, name in (
            ("schedule_timeout(1);", "schedule_timeout"),
            ('asm volatile("cli");', "`cli`"),
        ):
            [run] = self.check("cid/holes", JOIN, f"{JOIN}\t{code}\n", status=3)["runs"]
            self.assertIn(name, run["detail"])

    def test_changed_code_that_does_not_run(self):
        new = f"{JOIN}\tif (t->flags & PF_KSWAPD)\n\t\tt->mm_cid.active = 0;\n"
        found = self.check("cid/holes", JOIN, new, status=3)
        self.assertEqual([each["file"] for each in found["unchecked"]], [CORE])

    def test_a_story_quotes_the_change_and_its_printed_line_replays(self):
        line = "t->mm_cid.active = 2;"
        patch = self.diff(
            (CORE, "\tt->mm_cid.active = 0;\n", f"\t{line}\n\tWARN_ON_ONCE(t->mm);\n")
        )
        told = self.schedlab(*ON_7_3, "cid/holes", "--patch", patch, status=1).stdout
        self.assertRegex(told, rf"\+ {re.escape(line)} +{CORE}:\d+")
        self.assertNotRegex(told, "'s stack|clock_update_flags")
        story, printed = re.search(r"(FAIL .*)replay: schedlab ([^\n]*)", told, re.DOTALL).groups()
        self.assertEqual(self.schedlab(*shlex.split(printed), status=1).stdout, story)

    def test_a_known_bug_is_one_command_away(self):
        self.schedlab("reproduce", *LINUX, FAILED_EXEC, "--save", "bug.json", status=0)
        [run] = self.json("check", "--replay", "bug.json", status=1)["runs"]
        self.assertEqual(run["invariant"], "RANGE")

        saved = self.cwd / "bug.json"
        saved.write_text(saved.read_text().replace('"linux": "7.3"', '"tree": "elsewhere"'))
        self.assertIn("--tree elsewhere", self.json("check", "--replay", saved, status=3)["note"])

    def test_the_change_picks_the_subsystems(self):
        for old, picked in (
            ("mm->mm_cid.users++;", {"cid"}),
            ("rq->nr_switches++;", {"cid", "timer", "tlb"}),
        ):
            found = self.plan((CORE, old, old.replace("++", " += 1")))
            self.assertEqual({run["scenario"].partition("/")[0] for run in found["runs"]}, picked)
            self.assertEqual(any("timer, tlb" in note for note in found["notes"]), len(picked) == 1)

    def test_files_that_are_modelled_or_not_compiled(self):
        for name, old, reason in (
            ("kernel/fork.c", "total_forks++;", "a model"),
            ("kernel/sched/loadavg.c", "calc_load_idx++;", "no search compiles"),
        ):
            found = self.plan((name, old, old.replace("++", "--")))
            [missed] = found["unchecked"]
            self.assertEqual((missed["file"], found["runs"]), (name, []))
            self.assertIn(reason, missed["reason"])

    def test_a_subsystem_without_an_adapter(self):
        adapter = self.sources / "src/tree/tlb"
        self.addCleanup(adapter.rename(self.cwd / "aside").rename, adapter)
        [missed] = self.json("check", "tlb", *LINUX, status=3)["unchecked"]
        self.assertIn("no adapter for tlb", missed["reason"])

    def test_only_a_race_that_the_base_lacks_is_noted(self):
        def races(new):
            notes = self.check("cid/weak-to-cpu", JOIN, JOIN + new, status=0)["notes"]
            return [note for note in notes if "data race" in note]

        self.assertEqual(races("\tbarrier();\n"), [])
        added = races("\tWARN_ON_ONCE(cpu_rq(!raw_smp_processor_id())->curr == t);\n")
        self.assertTrue(added)
        for note in added:
            self.assertRegex(note, r"runqueues\.(curr|donor).*sched_mm_cid_fork")

    def test_bisect_skips_what_has_no_verdict(self):
        small = (*ON_7_3, "cid/cpu-mode", "--bisect")
        self.schedlab(*small, status=0)
        self.schedlab(*small, "--strict", status=1)
        self.schedlab(*small, "--time-limit", "0.000001", status=125)
        self.schedlab(*small, "--no-such-option", status=125)
        self.schedlab(*small, "--patch", self.diff((CORE, JOIN, "no C\n")), status=125)

    def test_ktap(self):
        for more, status, last in (
            ((), 0, r"ok \d+ \S+ # XFAIL"),
            (("--strict",), 1, r"not ok \d+ cid/cpu-mode with "),
            (("--time-limit", "0.000001"), 3, r"not ok 1 cid/cpu-mode # ERROR"),
        ):
            printed = self.schedlab(*ON_7_3, "cid/cpu-mode", "--ktap", *more, status=status).stdout
            version, plan, *tests = (line for line in printed.splitlines() if line[0] != "#")
            self.assertEqual((version, plan), ("KTAP version 1", f"1..{len(tests)}"))
            self.assertRegex(tests[-1], f"^{last}")

    def test_a_tree_that_cannot_be_adapted(self):
        text = (releases.unpacked("7.3") / CORE).read_text()
        patch = self.diff((CORE, text, text.replace("move_queued_task", "carry_task")))
        self.assertIn("move_queued_task", self.refused(*ON_7_3, "cid/one-cpu", "--patch", patch))

    def test_every_bug_patch_applies(self):
        linux = tree.select(version="7.3")
        for bug in reproduce.known_bugs(linux):
            with self.subTest(bug.name):
                self.assertTrue(bug.summary and bug.breaks)
                self.assertTrue(bug.patch is None or linux.patched(bug.patch).changes)


@unittest.skipUnless(releases.is_fetched("6.12"), "Linux 6.12 has not been fetched")
class Overlay(unittest.TestCase):
    def test_the_files_of_all_subsystems_compile(self):
        more = ("kernel/time/hrtimer.c", "arch/x86/mm/tlb.c")
        listing = {"src/tree/cid/linux-files.txt": files.Content("\n".join(more).encode())}
        for version in filter(releases.is_fetched, ("6.12", "7.2", "7.3")):
            with self.subTest(version), Tree().copied(listing) as copy:
                program = build.build(copy, tree.select(version=version), "cid", builder.Compiler())
                self.assertLessEqual({CORE, "kernel/smp.c", *more}, program.files)


if __name__ == "__main__":
    unittest.main()
