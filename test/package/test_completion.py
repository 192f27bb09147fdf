# SPDX-License-Identifier: GPL-2.0-only
"""The bash completion, called as bash calls it, on the commands' real help."""

import re
import unittest

from installing import BUILD, ROOT, run

SCRIPT = """
source "$1"
COMP_WORDS=("${@:2}") COMP_CWORD=$(($# - 2))
_schedlab "$2" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
echo "${COMPREPLY[*]}"
"""
SCHEDLAB = BUILD / "bin/schedlab"


def complete(line):
    completion = ROOT / "src/schedlab/package/completion.bash"
    return run("bash", "-c", SCRIPT, "-", completion, SCHEDLAB, *line.split(" ")).stdout.split()


class Completion(unittest.TestCase):
    def test_choices(self):
        for line, expected in {
            "ch": ["check"],
            "--v": ["--version"],
            "help rep": ["reproduce"],
            "kernel app": ["apply"],
            "kernel test --arch a": ["arm", "arm64"],
            "kernel test --arch = x": ["x86_64"],
            "check ti": ["timer"],
            "check --memory ": ["sc", "weak"],
            "check --deep tl": ["tlb"],
            "reproduce task-to-cpu-direct-h": ["task-to-cpu-direct-handover"],
            "sim --workload ha": ["hackbench"],
            "sim --without in-place,lazy": ["in-place,lazy-rearm"],
        }.items():
            with self.subTest(line):
                self.assertEqual(complete(line), expected)

    def test_leaves_files_to_bash(self):
        for line in (
            "sim ",
            "check --patch ",
            "kernel apply --tree ",
            "record -- make -",
            "no-such x",
        ):
            with self.subTest(line):
                self.assertEqual(complete(line), [])

    def test_offers_the_options_that_argparse_knows(self):
        for command in "check", "inlining", "kernel test":
            usage = run(SCHEDLAB, *command.split(), "--help").stdout.partition("\n\n")[0]
            known = set(re.findall(r"--[\w-]+", usage))
            self.assertEqual(
                set(complete(f"{command} --")) - {"--help", "--jobs"}, known - {"--jobs"}
            )

    def test_offers_the_options_of_sim(self):
        known = re.findall(r"^  (--[\w-]+)", run(SCHEDLAB, "sim", "--help").stdout, re.MULTILINE)
        self.assertLessEqual({"--patch", "--workload", *known}, set(complete("sim --")))
