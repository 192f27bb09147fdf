# SPDX-License-Identifier: GPL-2.0-only
"""Finding commands, help, and the tour, in a copy of the layout with stubs for the others."""

import json
import shutil

from support import BUNDLED, CommandTest, copy_command, script


class Layout(CommandTest):
    def setUp(self):
        super().setUp()
        self.prefix = self.tmp / "a prefix"
        self.libexec = self.prefix / "libexec/schedlab"
        self.program = copy_command(self.prefix)
        shutil.copytree(BUNDLED, self.prefix / "share/schedlab/traces")
        self.env["PATH"] = str(self.tmp / "path")


class Dispatch(Layout):
    def test_version(self):
        self.assertRegex(self.text("--version"), r"^schedlab \d+\.\d+\.\d+\n$")

    def test_loads_no_library_from_the_working_directory(self):
        (self.tmp / "libc.so.6").write_text("not a library")
        self.assertIn("schedlab", self.text("--version"))

    def test_help_starts_with_an_example(self):
        for args in ["--help"], ["help"], ["sim", "-h"], ["tour", "--help"]:
            self.assertRegex(self.text(*args), r"^Example: schedlab ")
        self.assertEqual(self.text("help", "sim"), self.text("sim", "--help"))

    def test_arguments_and_status_pass_through(self):
        script(self.tmp / "path/schedlab-extra", 'printf "[%s]" "$@"; exit 3')
        self.assertEqual(self.text("extra", "a b", "", "--json", status=3), "[a b][][--json]")

    def test_libexec_comes_first_even_through_a_link(self):
        script(self.tmp / "path/schedlab-extra", "echo path")
        script(self.libexec / "schedlab-extra", "echo libexec")
        (self.tmp / "link").symlink_to(self.program)
        self.program = self.tmp / "link"
        self.assertEqual(self.text("extra"), "libexec\n")

    def test_help_lists_what_is_present_once(self):
        for path in "path/schedlab-extra", "path/schedlab-bench", self.libexec / "schedlab-bench":
            script(self.tmp / path, "")
        (self.libexec / "schedlab-data").touch()
        listing = self.text("--help")
        self.assertEqual(listing.count("\n  bench "), 1)
        self.assertIn("\n  extra\n", listing)
        self.assertNotIn("data", listing)
        self.assertRegex(listing, r"kernel +not installed")

    def test_missing_and_unknown(self):
        self.assert_refused("Google Benchmark", "bench")
        self.assert_refused("Python", "kernel", "build")
        self.assert_refused("'smi' is not a command", "smi")
        self.assert_refused("unknown option '--cpus'", "--cpus", "4")
        (self.tmp / "trace.txt").touch()
        self.assert_refused("schedlab sim FILE", "trace.txt")


class Tour(Layout):
    def test_bare_command_is_the_tour(self):
        script(self.libexec / "schedlab-bench", 'echo "timed with $*"')
        script(self.libexec / "schedlab-check", 'echo "checked with $*"')
        text = self.text()
        self.assertRegex(text, r"(?s)checked with --tour\n.*pipe-counted-time")
        self.assertEqual(text, self.text("tour"))
        self.assertRegex(
            text, r"(?s)pipe-counted-time.*pool-affinity.*mmap-storm.*timed with --quick\n.*Next"
        )

    def test_json_is_one_object(self):
        script(self.libexec / "schedlab-bench", 'echo "{\\"arguments\\": \\"$*\\"}"')
        result = json.loads(self.text("--json"))
        self.assertEqual(result["format_version"], 1)
        self.assertEqual(result["bench"], {"arguments": "--quick --json"})
        switches = [trace["input"]["events"]["sched_switch"] for trace in result["traces"]]
        self.assertEqual(switches, [4812, 2599, 1118])

    def test_without_bench(self):
        self.assertIn("not installed", self.text("tour"))
        self.assertIsNone(json.loads(self.text("tour", "--json"))["bench"])

    def test_failed_bench_fails_the_tour(self):
        script(self.libexec / "schedlab-bench", "exit 1")
        self.run_command("tour", status=1)
        script(self.libexec / "schedlab-bench", "echo words")
        self.assertIn(b"no JSON object", self.run_command("tour", "--json", status=2).stderr)

    def test_missing_trace(self):
        (self.prefix / "share/schedlab/traces/mmap-storm.txt.zst").unlink()
        self.assert_refused("mmap-storm.txt.zst", "tour", "--json")

    def test_takes_no_file(self):
        self.assert_refused("schedlab sim FILE", "tour", "trace.txt")
