# SPDX-License-Identifier: GPL-2.0-only
"""Shards, and the one verdict that `schedlab check --merge` makes of their results."""

import json
import shlex
import shutil
import subprocess
import unittest

from commanding import LIVELOCK, SMALL, CommandTest

CID = "src/cid/mm_cid.c"
# Only the second shard defers work.
TWO = ("--scenario=cid/deferred-preempted", "--scenario=cid/round-trip")
IN_DEFERRED = (CID, "mc->work_used = true;", "mc->work_used = 1;")


class Merging(CommandTest):
    def shard(self, index, *arguments, status=0, name=None):
        name = name or f"{index}.json"
        self.schedlab("check", *arguments, f"--shard={index}/2", "--result", name, status=status)
        return json.loads((self.cwd / name).read_text())

    def merge(self, *names, status):
        return self.json("check", "--merge", *names, status=status)

    @unittest.skipUnless(shutil.which("parallel"), "needs GNU parallel")
    def test_under_gnu_parallel(self):
        check = shlex.join([str(self.program), "check", *TWO, "--jobs", "1"])
        line = ["parallel", f"{check} --shard {{}}/2 --result {{}}.json", ":::", "1", "2"]
        subprocess.run(line, cwd=self.cwd, capture_output=True, check=True)

        def counts(document):
            return {run["scenario"]: run["states"] for run in document["runs"]}

        whole = self.merge("2.json", "1.json", status=0)
        self.assertEqual(counts(whole), counts(self.json("check", *TWO, status=0)))
        (self.cwd / "1.json").unlink()
        for names in (["2.json"], ["1.json", "2.json"]):
            document = self.merge(*names, status=3)
            self.assertEqual((document["verdict"], document["missing_shards"]), ("incomplete", [1]))
        for form in ((), ("--ktap",)):
            output = self.schedlab("check", *form, "--merge", "2.json", status=3).stdout
            self.assertIn("missing shards: 1", output)

    def test_the_change_is_judged_over_all_shards(self):
        patch = ("--patch", self.diff(IN_DEFERRED))
        self.shard(1, *TWO, *patch, status=3)
        self.shard(2, *TWO, *patch)
        self.assertEqual(self.merge("1.json", "2.json", status=0)["unchecked"], [])

        neither = ("--scenario=cid/holes", "--scenario=cid/round-trip", *patch)
        missed = [self.shard(index, *neither, status=3)["unchecked"] for index in (1, 2)]
        self.assertEqual(self.merge("1.json", "2.json", status=3)["unchecked"], missed[0])

    def test_a_counterexample_survives_and_outranks_a_missing_shard(self):
        self.shard(1, *SMALL, "--patch", LIVELOCK, "--save", "/dev/null", status=1)
        output = self.schedlab("check", "--merge", "1.json", "--save", "c.json", status=1).stdout
        self.assertIn("FAIL  PROGRESS: livelock", output)
        replayed = self.json("check", "--replay", "c.json", status=1)
        self.assertEqual(replayed["runs"][0]["invariant"], "PROGRESS")

    def test_files_that_do_not_belong_together(self):
        self.shard(1, *TWO)
        good = self.shard(2, *TWO)
        self.shard(2, *TWO, "--strict", name="strict.json")
        self.shard(2, *TWO, "--patch", self.diff(IN_DEFERRED), name="patched.json")
        bug = {"name": "old", "invariant": "WARN", "summary": "It was there."}
        for name, text in {
            "cut.json": json.dumps(good, indent=1)[:-40],
            "empty.json": "",
            "other.json": json.dumps({"format_version": 1, "bugs": []}),
            "of3.json": json.dumps(good | {"shard": good["shard"] | {"count": 3}}),
            "odd.json": json.dumps(good | {"runs": [good["runs"][0] | {"verdict": "ok"}]}),
            "short.json": json.dumps(good | {"runs": []}),
            "known.json": json.dumps(good | {"shard": good["shard"] | {"known": [bug]}}),
        }.items():
            (self.cwd / name).write_text(text)
        for names, message in {
            "1.json": "are both shard 1/2",
            "strict.json": "differ in --strict: false and true",
            "patched.json": "are of different code",
            "cut.json": "may be cut short",
            "empty.json": "the file is empty",
            "other.json": "not the result of a shard",
            "of3.json": "shards of 2 and of 3",
            "odd.json": 'runs[0]: "verdict" must be',
            "2.json 3.json": "3.json: no such file",
            "2.json --deep": "--merge cannot take --deep",
            "2.json --save 2.json": "is the input",
        }.items():
            self.assertIn(message, self.refused("check", "--merge", "1.json", *names.split()))
        self.merge("1.json", "short.json", status=3)
        document = self.merge("1.json", "known.json", status=0)
        self.assertEqual((document["verdict"], document["known"][0]["name"]), ("known", "old"))
