# SPDX-License-Identifier: GPL-2.0-only
"""`schedlab check` and `reproduce`, as a user runs them."""

import difflib
import json
import re

from commanding import HERE, LIVELOCK, ROOT, SMALL, CommandTest

from schedlab.check import counterexample

CODE_ADDRESS = r"(?<=func = )\w+|(?<=func is )\w+"


class Verdicts(CommandTest):
    def test_the_quick_tier_passes(self):
        document = self.json("check", "--time-limit", "3000", status=0)
        self.assertEqual(document["verdict"], "pass")
        kinds = {(run["scenario"].partition("/")[0], run["memory"]) for run in document["runs"]}
        self.assertEqual(kinds, {(s, m) for s in ("cid", "timer", "tlb") for m in ("sc", "weak")})
        for run in document["runs"]:
            self.assertEqual(
                (run["verdict"], run["invariant"], run["unreached"]), ("pass", None, [])
            )
            self.assertGreater(min(run[key] for key in ("cpus", "states", "transitions")), 0)

    def test_a_search_that_is_cut_short_is_incomplete(self):
        large = ("--scenario", "cid/threads", "--cpus", "4", "--tasks", "6")
        for limit, cause in (
            (("--time-limit", "0.5"), "time"),
            (("--memory-limit", "4"), "memory"),
        ):
            document = self.json("check", *large, *limit, status=3)
            self.assertEqual(document["verdict"], "incomplete")
            self.assertIn(f"{cause} limit", document["runs"][0]["detail"])

    def test_random_runs_never_pass_but_can_fail(self):
        self.assertEqual(
            self.json("check", *SMALL, "--random", "1", status=3)["verdict"], "incomplete"
        )
        random = ("--random", "300", "--cpus", "1", "--patch", LIVELOCK)
        self.assertEqual(
            self.json("check", *SMALL, *random, status=1)["runs"][0]["invariant"], "PROGRESS"
        )

    def test_shards_divide_the_scenarios(self):
        both = (*SMALL, "--scenario", "cid/holes")
        shards = [self.json("check", *both, "--shard", f"{i}/2", status=0) for i in (1, 2)]
        names = sorted(run["scenario"] for shard in shards for run in shard["runs"])
        self.assertEqual(names, ["cid/holes", "cid/one-cpu"])

    def test_deep_searches_wait_for_the_quick_tier_of_every_subsystem(self):
        listed = self.json("check", "--list", status=0)["scenarios"]
        is_deep = {each["name"]: each["tier"] == "deep" for each in listed}
        for shard in ((), ("--shard", "2/3")):
            runs = self.json("check", "--deep", "--time-limit", "0.01", *shard, status=3)["runs"]
            order = [is_deep[run["scenario"]] for run in runs]
            self.assertEqual(set(order), {False, True})
            self.assertEqual(order, sorted(order))

    def test_no_deep_search_begins_by_outgrowing_the_model(self):
        listed = self.json("check", "--list", status=0)["scenarios"]
        deep = [f"--scenario={each['name']}" for each in listed if each["tier"] == "deep"]
        for run in self.json("check", *deep, "--memory-limit", "4", status=3)["runs"]:
            if run["verdict"] != "pass":
                self.assertIn("memory limit", run["detail"], run["scenario"])

    def test_bad_options(self):
        for arguments, message in {
            ("sched",): "no subsystem 'sched'",
            ("--scenario", "cid/none"): "no scenario 'cid/none'",
            ("--cpus", "9"): "from 1 to 8",
            ("--tasks", "-1"): "from 1 to 12",
            ("--random", "nan"): "seconds above 0",
            ("--shard", "0/2"): "from 1 to 2",
            ("--cc", "no-such-cc", "cid"): "cannot find no-such-cc",
            ("--replay", "x.json", "--memory", "sc"): "--replay cannot take --memory",
        }.items():
            self.assertIn(message, self.refused("check", *arguments))

    def test_options_that_would_check_less_than_they_say(self):
        for line, message in {
            "check tlb --scenario cid/round-trip": "but the check is of tlb",
            "check cid tlb --scenario cid/round-trip": "but the check is of cid, tlb",
            "check cid --tour --memory weak": "no scenario of cid fits",
            "check --scenario cid/one-cpu --shard 2/2": "this shard is empty",
            "check --shard 1/2 --shard 2/2": "only once",
            "check --patch a.diff --patch b.diff": "only once",
            "check --replay a.json --replay b.json": "only once",
            "check cid --ignore NOSUCH": "no rule 'NOSUCH'",
            "check cid --ignore pure": "Did you mean PURE?",
            "check cid --ignore NO-WASTE": "no rule 'NO-WASTE'",
            "check --seed 0": "--seed needs --random",
            "check --list --save c.json": "--list cannot take --save",
            "reproduce join-without-mm --shard 2/2": "this shard is empty",
            "reproduce tlb --shard 99/99": "this shard is empty",
            "mutate cid --shard 9999/9999": "this shard is empty",
            "mutate cid --match mm_cid_put --match nosuch": "no mutant fits '--match nosuch'",
            "mutate cid tlb --match mm_cid_put": "no mutant fits 'tlb'",
            "mutate cid --match mm_cid_put: --kind store --kind lock": "fits '--kind lock'",
            "mutate cid --seed 1": "--seed needs --sample",
            "mutate --lines --shard 1/2": "--lines cannot take --shard",
        }.items():
            self.assertIn(message, self.refused(*line.split()))


class Patches(CommandTest):
    def test_a_patch_as_people_save_it(self):
        text, patch = LIVELOCK.read_text(), self.cwd / "my change.diff"
        before = (ROOT / "src/cid/mm_cid.c").read_bytes()
        for saved in (
            text.replace("\n", "\r\n").encode("utf-8-sig"),
            text.encode("utf-16"),
            text.replace("\n+", "\n\x1b[32m+").rstrip("\n").encode(),
        ):
            patch.write_bytes(saved)
            run = self.json("check", *SMALL, "--patch", patch, status=1)["runs"][0]
            self.assertEqual(run["invariant"], "PROGRESS")
        self.assertEqual((ROOT / "src/cid/mm_cid.c").read_bytes(), before)
        self.assertEqual(len(list(self.cwd.glob("*.counterexample.json"))), 3)

    def test_a_patch_may_lack_its_prefix_but_not_its_folder(self):
        text, patch = LIVELOCK.read_text(), self.cwd / "my.diff"
        patch.write_text(re.sub(r"(?<= )[ab]/src/", "src/", text))
        run = self.json("check", *SMALL, "--patch", patch, status=1)["runs"][0]
        self.assertEqual(run["invariant"], "PROGRESS")
        patch.write_text(text.replace("/src/cid/", "/"))
        self.assertIn("at the top of the tree", self.refused("check", *SMALL, "--patch", patch))

    def test_a_patch_that_is_already_applied(self):
        old, new = "/* SPDX-License-Identifier: none */\n", (ROOT / "src/cid/mm_cid.h").read_text()
        name = "src/cid/mm_cid.h"
        lines = (old + new.partition("\n")[2]).splitlines(True), new.splitlines(True)
        patch = self.cwd / "done.diff"
        patch.write_text("".join(difflib.unified_diff(*lines, f"a/{name}", f"b/{name}")))
        self.assertIn("done.diff is already applied", self.refused("check", "--patch", patch))

    def test_patches_that_cannot_be_checked(self):
        text, patch = LIVELOCK.read_text(), self.cwd / "bad.diff"
        for content, message in {
            "": "bad.diff is empty",
            "no diff": "bad.diff is not a patch",
            text.replace("max(thrs, 1U)", "max(thrs, 2U)"): "src/cid/mm_cid.c",
            text.replace("src/cid/mm_cid.c", "docs/cid.md"): "changes nothing in src/",
            text.replace("+\t\tif (mc->pcpu_thrs)", "+\t\tif (mc->nothing)"): "mm_cid.c:",
        }.items():
            patch.write_text(content)
            self.assertIn(message, self.refused("check", *SMALL, "--patch", patch))
        self.assertIn("No such file", self.refused("check", "--patch", "missing.diff"))


class Counterexamples(CommandTest):
    def save(self):
        self.schedlab("check", *SMALL, "--patch", LIVELOCK, "--save", "found.json", status=1)
        return json.loads((self.cwd / "found.json").read_text())

    def write(self, document):
        (self.cwd / "found.json").write_text(json.dumps(document))

    def test_a_failure_tells_its_story_and_replays(self):
        output = self.schedlab("check", *SMALL, "--patch", LIVELOCK, status=1).stdout
        self.assertRegex(output, r"FAIL  PROGRESS: livelock")
        self.assertRegex(output, r"for ever:\n.*cpu_relax\(\) +mm_cid\.c:\d+")
        self.assertIn("T0 holds mm0.mm_cid.lock, mm0.mm_cid.mutex", output)
        self.assertIn("replay: schedlab check --replay cid-one-cpu.counterexample.json", output)
        document = self.json("check", "--replay", "cid-one-cpu.counterexample.json", status=1)
        self.assertEqual(document["runs"][0]["invariant"], "PROGRESS")

    def test_one_that_no_longer_fits_names_the_step_and_keeps_its_story(self):
        saved = self.save()
        saved["steps"][1]["action"] = "exit"
        self.write(saved)
        output = self.schedlab("check", "--replay", "found.json", status=3).stdout
        self.assertRegex(
            output, r"(?s)As it was saved.*cpu_relax.*step 2 \(exit on CPU0\) does not"
        )

    def test_one_whose_bug_is_gone_is_no_pass(self):
        self.write({**self.save(), "patch": None})
        self.assertEqual(
            self.json("check", "--replay", "found.json", status=3)["verdict"], "incomplete"
        )

    def opened(self, path):
        stored = json.loads(path.read_text())
        self.assertEqual(json.loads(counterexample.load(path).as_text()), stored)
        return stored

    def test_one_of_version_0_1_still_fails_though_its_files_have_moved(self):
        path = HERE / "saved/partial-flush-skips-generation.json"
        stored, document = self.opened(path), self.json("check", "--replay", path, status=1)
        self.assertEqual(document["runs"][0]["invariant"], stored["invariant"])
        told = [
            [
                re.sub(CODE_ADDRESS, "", row["text"])
                for row in each["story"]
                # Version 0.1 quoted no changed lines, and showed private variables.
                if not row["detail"] and not re.search(r"^  [-+] |'s stack-", row["text"])
            ]
            for each in (document, stored)
        ]
        self.assertEqual(*told)

    def test_those_that_patch_lines_which_are_gone_keep_their_whole_story(self):
        for name in (
            "counterexample-v1.json",
            "saved/join-without-mm.json",
            "saved/in-place-compares-soft-expiry.json",
        ):
            document = self.json("check", "--replay", HERE / name, status=3)
            self.assertEqual(document["story"], self.opened(HERE / name)["story"])
            self.assertIn("does not apply", document["note"])

    def test_damaged_files(self):
        good = self.save()
        for change, message in (
            ({"format_version": 2}, "format version 2"),
            ({"cpus": 4_000_000_000}, '"cpus" must be'),
            ({"steps": [{**good["steps"][0], "cpu": 7}]}, 'steps[0]: "cpu" must be'),
            ({"kind": None}, "not a counterexample"),
        ):
            self.write({**good, **change})
            self.assertIn(message, self.refused("check", "--replay", "found.json"))
        for content, message in (
            (b"{\n,", "found.json:2"),
            (b"\xff\x00\xfe", "found.json"),
            (b"[" * 10**5, "found.json"),
        ):
            (self.cwd / "found.json").write_bytes(content)
            self.assertIn(message, self.refused("check", "--replay", "found.json"))


class Reproduce(CommandTest):
    def test_each_rule_that_a_known_bug_names_can_be_ignored(self):
        bugs = self.json("reproduce", "--list", status=0)["bugs"]
        rules = {f"--ignore={rule}" for bug in bugs for rule in bug["breaks"]}
        self.assertGreater(len(rules), 30)
        self.schedlab("check", "--list", *rules, status=0)

    def test_bugs_that_linux_shipped_and_a_port_hazard(self):
        for name, invariants in {
            "task-to-cpu-direct-handover": {"PROGRESS"},
            "mode-and-transit-in-two-words": {"PURE"},
            "in-place-compares-soft-expiry": {"queue-sorted"},
            "idle-exit-skips-rearm": {"window-closes"},
            "mm-check-skipped-on-initiating-cpu": {"RIGHT-MM", "GEN-HONEST", "NO-STALE-USE"},
        }.items():
            [bug] = self.json("reproduce", name, "--quick", status=0)["bugs"]
            self.assertEqual((bug["name"], bug["found"]), (name, True))
            self.assertIn(bug["invariant"], invariants)
            self.assertGreater(bug["steps"], 0)

    def test_two_words_need_weak_memory(self):
        patch = ROOT / "sim/check/bugs/cid/mode-and-transit-in-two-words.patch"
        same = ("--patch", patch, "--scenario", "cid/switches/end-of-cpu-mode/2-weak", "--memory")
        self.schedlab("check", *same, "sc", status=0)
        self.assertIn("(stale)", self.schedlab("check", *same, "weak", status=1).stdout)

    def test_a_misspelt_name(self):
        hint = self.refused("reproduce", "task-to-cpu-handover")
        self.assertIn("Did you mean task-to-cpu-direct-handover?", hint)
