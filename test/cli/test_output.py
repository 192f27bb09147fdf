# SPDX-License-Identifier: GPL-2.0-only
"""--html, --perfetto, --sweep and --csv."""

import csv
import os
import re
import resource
import subprocess
from html.parser import HTMLParser

from support import BUNDLED, SMALL_TRACE, CommandTest, switch, timer_start
from trace_events import read_tracks

POOLS = ("--workload=pools", "--cpus=4")
HOSTILE = "<script>&\"'\\"
HOSTILE_TRACE = SMALL_TRACE.replace(b"comm=task", b"comm=" + HOSTILE.encode() + b"\xff")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.texts.append(data)

    def of_class(self, name):
        return [attrs for _, attrs in self.tags if attrs.get("class") == name]

    def after(self, text, count, start=0):
        at = self.texts.index(text, start) + 1
        return self.texts[at : at + count]


class Html(CommandTest):
    def page(self, *args, **options):
        return self.sim(*args, "--html=p.html", **options), Page(self.tmp / "p.html")

    def test_drawing_changes_no_count_and_savings_are_those_of_without(self):
        piped = (BUNDLED / "pipe-counted-time.txt.zst").read_bytes()
        joined = (timer_start(1, 10**9 + 9000, 1) + switch(0, 5, 5000) + switch(5, 0, 9000)) * 2
        for args, stdin in (POOLS, b""), (["-"], piped), (["-"], joined):
            result, _ = self.page(*args, "--perfetto=p.json", stdin=stdin)
            mechanisms = result.pop("mechanisms")
            self.assertEqual(result, self.sim(*args, stdin=stdin))
            for name in "lazy-rearm", "in-place", "cid-keep-transit":
                without = self.sim(*args, "--without", name, stdin=stdin)
                self.assertEqual(mechanisms[name], without["new"])

    def test_the_page_agrees_with_the_json(self):
        result, page = self.page(BUNDLED / "pipe-counted-time.txt.zst")
        writes = [result[each]["timer"]["clockevent_programs"] for each in ("baseline", "new")]
        self.assertEqual(page.after("device writes", 2), [f"{count:,}" for count in writes])
        eager = result["mechanisms"]["lazy-rearm"]["timer"]["clockevent_programs"]
        saving = page.after("device writes", 3, page.texts.index("lazy-rearm"))
        self.assertEqual(saving, [f"{n:,}" for n in (eager, writes[1], eager - writes[1])])
        self.assertLessEqual(set(result["assumptions"]), set(page.texts))
        for name, count in zip(("plot old", "plot new"), writes, strict=True):
            *steps, floor = map(int, re.findall(r"V(\d+)", page.of_class(name)[0]["d"]))
            self.assertEqual(sum(floor - step for step in steps), count)

    def test_each_mode_change_is_marked(self):
        result, page = self.page(*POOLS)
        marks = [int(attrs.get("data-count", 0)) for attrs in page.of_class("change")]
        self.assertEqual(sum(marks), result["new"]["cid"]["mode_changes"])
        self.assertGreater(sum(marks), 0)

    def test_names_stay_text_and_nothing_is_fetched(self):
        (self.tmp / "<b>").write_bytes(HOSTILE_TRACE)
        _, page = self.page("<b>")
        self.assertLessEqual({HOSTILE + "\\xff (10)", "<b>"}, set(page.texts))
        for tag, attrs in page.tags:
            self.assertNotIn(tag, ("script", "link", "img", "iframe"))
            self.assertFalse({"src", "href"} & set(attrs))
        self.assertNotRegex("".join(page.texts), r"url\(|@import")

    def test_the_size_does_not_follow_the_length(self):
        sizes = []
        for seconds in 2, 16:
            busy = b'{"tasks": {"a": {"instance": 3, "run": 300, "sleep": 200}}}'
            self.page("-", "--cpus=2", f"--duration={seconds}", stdin=busy)
            sizes.append((self.tmp / "p.html").stat().st_size)
        self.assertLess(sizes[1], 1.5 * sizes[0])


class Perfetto(CommandTest):
    def tracks(self, *args, **options):
        return self.sim(*args, "--perfetto=p.json", **options), read_tracks(self.tmp / "p.json")

    def test_a_small_trace(self):
        trace = HOSTILE_TRACE + timer_start(1, 10**9 + 504000, 4)
        _, tracks = self.tracks("-", "--assume=own-mm", stdin=trace)
        first, second = f"{HOSTILE}\\xff (10)", f"{HOSTILE}\\xff (11)"
        self.assertEqual(tracks["CPUs", "CPU 0"], [(0, 1000, first), (1000, 2000, second)])
        self.assertEqual(tracks[f"CIDs of {first}", "CID 0, new"][0][2], first)
        self.assertEqual(tracks[f"CIDs of {first}", "CID 0, Linux 6.12"][0][2], "CPU 0")
        for variant in "Linux 6.12", "new":
            armed = tracks["Timer devices", f"CPU 0 armed expiry, {variant}"]
            self.assertEqual(armed[-1], (3000, 500000))

    def test_owners_follow_the_mode(self):
        result, tracks = self.tracks(*POOLS)
        modes = tracks["CIDs of pools (0)", "mode, new"]
        self.assertEqual(2 * len(modes), result["new"]["cid"]["mode_changes"])
        self.assertEqual(sum(group == "CPUs" for group, _ in tracks), 4)
        for cid in range(result["new"]["cid"]["highest_id"] + 1):
            for start, end, owner in tracks["CIDs of pools (0)", f"CID {cid}, new"]:
                in_cpu_mode = any(begin <= start and end <= until for begin, until, _ in modes)
                self.assertTrue(in_cpu_mode or not owner.startswith("CPU"), (cid, start))

    def test_a_second_recording_follows_the_first(self):
        _, tracks = self.tracks("-", stdin=(switch(0, 5, 1000) + switch(5, 0, 9000)) * 2)
        ms = 1000000
        self.assertEqual([s[:2] for s in tracks["CPUs", "CPU 0"]], [(0, 8 * ms), (8 * ms, 16 * ms)])


class ManyThreads(CommandTest):
    def trace(self, threads):
        """One process, whose threads each run twice."""
        running = [0] * 8
        for step in range(2 * threads):
            cpu, tid = step % 8, 100 + step % threads
            line = switch(running[cpu], tid, step, cpu)
            yield line.replace(b"  [", b" (    100) [" if running[cpu] else b" (-------) [")
            running[cpu] = tid

    def cpu_seconds(self, *args):
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        self.sim(*args)
        return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before

    def test_drawing_costs_a_few_replays_and_not_one_for_each_thread(self):
        (self.tmp / "trace").write_bytes(b"".join(self.trace(40_000)))
        drawn = self.cpu_seconds("trace", "--html=p.html", "--perfetto=p.json")
        self.assertLess(drawn, 15 * self.cpu_seconds("trace"))


class Sweep(CommandTest):
    def test_runs_are_the_single_runs_in_every_form(self):
        rt_app = b'{"tasks": {"a": {"instance": 6, "loop": 9, "run": 4000, "sleep": 9}}}'
        for source, stdin in ("--workload=pools", b""), ("-", rt_app):
            args = (source, "--sweep", "cpus=2,5")
            runs = self.sim(*args, "--csv=s.csv", stdin=stdin)["runs"]
            self.assertEqual(runs, [self.sim(source, f"--cpus={n}", stdin=stdin) for n in (2, 5)])

            text = (self.tmp / "s.csv").read_text()
            self.assertEqual(self.text("sim", *args, "--csv", "-", stdin=stdin), text)
            table = self.text("sim", *args, stdin=stdin)
            for row, run in zip(csv.DictReader(text.splitlines()), runs, strict=True):
                old, new = (run[v]["timer"]["clockevent_programs"] for v in ("baseline", "new"))
                self.assertEqual(int(row["cpus"]), run["input"]["cpus"])
                self.assertEqual(int(row["baseline.timer.clockevent_programs"]), old)
                self.assertEqual(int(row["new.timer.clockevent_programs"]), new)
                self.assertRegex(table, rf" {row['cpus']} +{old:,} +{new:,} ")

    def test_bad_usage(self):
        cases = {"seed=1": "cpus=LIST", "cpus=": "not ''", "cpus=8,": "not ''", "cpus=2,2": "twice"}
        for value, message in {**cases, "cpus=1025": "1 to 1024"}.items():
            self.assert_refused(message, "sim", "--workload=pools", "--sweep", value)
        self.assert_refused("both set", "sim", *POOLS, "--sweep=cpus=2")
        self.assert_refused("one run", "sim", "--workload=pools", "--sweep=cpus=2", "--html=p")
        self.assert_refused("only for", "sim", "-", "--sweep=cpus=2", stdin=SMALL_TRACE)


class Files(CommandTest):
    def setUp(self):
        super().setUp()
        self.before = {"trace": SMALL_TRACE, "bad": b"\0", "old": b"precious"}
        for name, data in self.before.items():
            (self.tmp / name).write_bytes(data)

    def assert_untouched(self):
        found = {path.name: path.read_bytes() for path in self.tmp.iterdir() if path.is_file()}
        self.assertEqual(found, self.before)

    def test_the_input_is_safe_under_any_name(self):
        (self.tmp / "d").mkdir()
        (self.tmp / "d/soft").symlink_to("../trace")
        os.link(self.tmp / "trace", self.tmp / "d/hard")
        for option in "--html", "--perfetto", "--csv":
            for name in "trace", "d/../trace", "d/soft", "d/hard":
                self.assert_refused("is the input", "sim", "trace", option, name)
        with (self.tmp / "trace").open("rb") as stdin:
            argv = [self.program, "sim", "-", "--html=trace"]
            done = subprocess.run(argv, stdin=stdin, cwd=self.tmp, capture_output=True)
        self.assertIn(b"is the input", done.stderr)
        self.assert_untouched()

    def test_a_failure_writes_nothing(self):
        self.assert_refused("bad:", "sim", "bad", "--html=old", "--perfetto=new")
        self.assert_refused("No such file", "sim", "trace", "--html=old", "--csv=no/such")
        self.assert_refused("Is a directory", "sim", "trace", "--perfetto=.")
        self.assert_refused("both write", "sim", "trace", "--html=new", "--csv=./new")
        self.assert_refused("both write", "sim", "trace", "--csv=-", "--json")
        self.assert_refused("No space", "sim", "trace", "--html=/dev/full")
        done = subprocess.run(
            [self.program, "sim", *POOLS, "--perfetto=old"],
            cwd=self.tmp,
            capture_output=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999)),
        )
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"--perfetto: cannot write 'old'", done.stderr)
        self.assert_untouched()

    def test_a_link_and_a_mode_survive(self):
        (self.tmp / "link").symlink_to("old")
        (self.tmp / "old").chmod(0o640)
        self.sim("trace", "--html=link")
        self.assertTrue((self.tmp / "old").read_text().endswith("</html>\n"))
        self.assertEqual((self.tmp / "old").stat().st_mode & 0o777, 0o640)
