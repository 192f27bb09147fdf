# SPDX-License-Identifier: GPL-2.0-only
"""Every command that the manual or a --help quotes.

A quick one is run. One that is long, or needs root, QEMU or the reader's own files, is given to
the real parser. A synopsis, or a name in prose, must have only words that the help has.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import quoted

from schedlab import layout
from schedlab.package import manual

HERE = Path(__file__).resolve().parent
ROOT, BUILD, SCHEDLAB = layout.PROJECT, layout.PREFIX, layout.PROGRAM
INCOMPLETE = 3

# The commands that are run, with what cuts each short, and the words that make it too long or tie
# it to the reader's machine or data. Any other is only parsed.
QUICK = {
    "bench": (("--quick", "--seconds=1"), {"--against", "--linux", "--patch", "--pin", "--tree"}),
    "check": (("--time-limit=1",), {"--cc", "--O0", "--random", "--linux", "--tree"}),
    "compare": ((), set()),
    "reproduce": ((), {"--all", "--cc", "--linux", "--memory", "cid", "timer", "tlb"}),
    "sim": ((), {"-", "--against", "--comm", "--from", "--pid", "--sweep", "--to"}),
    "tour": ((), {"--json"}),
}
ALWAYS_QUICK = {"--help", "--list", "--version", "help"}
HARMLESS_DIFF = """\
diff --git a/src/cid/note.txt b/src/cid/note.txt
new file mode 100644
--- /dev/null
+++ b/src/cid/note.txt
@@ -0,0 +1 @@
+a change
"""


class Manual(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.helps = dict(manual.helps(SCHEDLAB))
        cls.results = {}

    def setUp(self):
        """A directory with the files that the manual takes a reader to have."""
        self.added_by_reader = set()
        self.cwd = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.cwd / "build").mkdir()
        for folder in "docs", "sim/check/bugs":
            shutil.copytree(ROOT / folder, self.cwd / folder)
        for name in "trace.txt", "trace.txt.zst":
            shutil.copy(layout.TRACES / "mmap-storm.txt.zst", self.cwd / name)
        (self.cwd / "my.diff").write_text(HARMLESS_DIFF)
        (self.cwd / "CTestTestfile.cmake").write_text(f'subdirs("{BUILD}")\n')

    def call(self, *command):
        return subprocess.run(
            command,
            cwd=self.cwd,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )

    def parse(self, *command):
        done = self.call(*command)
        self.assertEqual(done.returncode, 0, done.stderr)

    def really_run(self, words, stdout):
        if tuple(words) not in self.results:
            self.results[tuple(words)] = self.call(SCHEDLAB, *words)
        done = self.results[tuple(words)]
        if re.search("No such file", done.stderr) and self.lacks_readers_file(words, done.stderr):
            return "parsed"
        # A search is cut short here, and the manual may show a patch that fails one.
        allowed = [0, INCOMPLETE] if words[0] == "check" else [0]
        if words[0] == "check" and "--patch" in words:
            allowed.append(1)
        self.assertIn(done.returncode, allowed, done.stderr)
        self.assertNotIn("Traceback", done.stderr)
        if stdout:
            (self.cwd / stdout).write_text(done.stdout)
        return "run"

    def lacks_readers_file(self, words, message):
        """A path into the checkout is not the reader's to bring."""
        ours = {path.name for path in ROOT.iterdir()} - {"build"}
        named = [word for word in words if f"{word}:" in message]
        return named and not any(word.partition("/")[0] in ours for word in named)

    def look_up(self, words):
        name, rest = "schedlab", [word.strip("[]") for word in words]
        while (
            rest and manual.subcommands(self.helps[name]) and re.fullmatch("[a-z][a-z-]*", rest[0])
        ):
            name += f" {rest.pop(0)}"
            self.assertIn(name, self.helps)
        for option in filter(re.compile("--[a-z]").match, rest):
            self.assertRegex(self.helps[name], rf"{option.partition('=')[0]}(?![\w-])")

    def try_schedlab(self, command, words):
        if words[:1] == ["help"] and command.is_synopsis:
            words = words[1:]
        if command.is_synopsis or (
            command.in_prose and " ".join(["schedlab", *words]) in self.helps
        ):
            self.look_up(words)
            return "looked up"
        words = words or ["tour"]
        if ALWAYS_QUICK & set(words) and not {"--", "--linux"} & set(words):
            return self.really_run(words, command.stdout)
        shorter, slow = QUICK.get(words[0], (None, None))
        given = {word.partition("=")[0] for word in words}
        if slow is None or given & (slow | self.added_by_reader):
            self.parse(sys.executable, "-B", HERE / "parse_only.py", *words)
            return "parsed"
        return self.really_run([*words, *(() if "--replay" in words else shorter)], command.stdout)

    def try_other(self, command):
        """Other programs are not run, but what they are told of this project must exist."""
        presets = json.loads((ROOT / "CMakePresets.json").read_text())["configurePresets"]
        for preset in re.findall(r"--preset[ =](\S+)", str(command)):
            self.assertIn(preset, [each["name"] for each in presets])
        if re.match("(bench|kernel|sim|test|.ci)/", command.words[0]):
            self.assertTrue(os.access(ROOT / command.words[0], os.X_OK))
        return "not ours"

    def attempt(self, command):
        program, *words = (word for word in command.words if word.strip("[]") != "--no-install")
        if program not in quoted.LAUNCHERS:
            return self.try_other(command)
        if program == "./run" and words[:1] == ["test"]:
            pattern = "." if command.is_synopsis or not words[1:] else words[1]
            listed = self.call(os.environ["CTEST"], "-N", "-R", pattern).stdout
            self.assertRegex(listed, "Total Tests: [1-9]")
            return "looked up"
        if program == "./run" and words[:1] == ["fuzz"]:
            given = [word for word in words[1:] if not command.is_synopsis or word.islower()]
            self.parse(ROOT / "test/fuzz/fuzz.sh", *given, "--help")
            return "parsed"
        return self.try_schedlab(command, words)

    def attempt_all(self, where, commands):
        for command in dict.fromkeys(commands):
            with self.subTest(f"{where}: {command}"):
                print(f"{self.attempt(command):10} {where}: {command}", flush=True)

    def test_a_stale_command_fails(self):
        for line in (
            "./run smi trace.txt",
            "./run sim trace.txt --stale",
            "./run sim --workload stale",
            "./run sim FILE [--stale N]",
            "./run bench --against HEAD --stale",
            "./run check --scenario cid/stale",
            "./run check --patch sim/check/bugs/stale.patch",
            "./run reproduce stale",
            "./run test stale-pattern",
            "./run fuzz stale",
            "sudo schedlab record --stale -- true",
            "schedlab record --qemu --stale -- true",
            "true && parallel schedlab mutate --stale {} ::: 1 2",
            "schedlab kernel stale DIR",
            "schedlab kernel test --arch stale",
            "cmake --preset stale",
        ):
            *_, command = quoted.in_markdown(f"Text.\n\n```sh\n{line}  # a remark\n```\n")
            with self.subTest(line), self.assertRaises(AssertionError):
                self.attempt(command)

    def test_each_way_of_quoting_is_found(self):
        page = (
            "Use `./run a\n--b`, not `schedlab_c`.\n\n    schedlab d > e\n\n"
            "```\n$ ./run f \\\n  g\nschedlab: output\n```\n\n```c\nschedlab_h();\n```\n"
        )
        found = [(str(each), each.stdout) for each in quoted.in_markdown(page)]
        self.assertEqual(found, [("./run a --b", None), ("schedlab d", "e"), ("./run f g", None)])

    def test_pages(self):
        for page in ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")):
            text = page.read_text()
            self.added_by_reader = quoted.names_to_add(text)
            self.attempt_all(page.name, quoted.in_markdown(text))

    def test_examples_of_the_help(self):
        for name, text in self.helps.items():
            commands = list(quoted.in_help(text))
            self.assertTrue(commands, f"{name} --help has no example")
            self.attempt_all(f"{name} --help", commands)
