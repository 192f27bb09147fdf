# SPDX-License-Identifier: GPL-2.0-only
import json
from xml.etree import ElementTree

from comparing import STORED_RESULT, CompareCase

MACHINE = {"cpu": "Example 9", "cpus": 8, "compiler": "gcc 12", "mitigations": {"mds": "off"}}
SAME = "no measurable difference"


def row(name, speedup, spread=0.01, **more):
    bounds = {"ci_low": speedup * (1 - spread), "ci_high": speedup * (1 + spread)}
    return {"name": name, "against": "linux-6.12", "speedup": speedup, **bounds, **more}


def result(*rows, **machine):
    return {"format_version": 1, "machine": MACHINE | machine, "comparisons": list(rows)}


class Compare(CompareCase):
    def setUp(self):
        super().setUp()
        self.save("a.json", result(row("x", 2)))

    def verdicts(self, *args):
        rows = json.loads(self.compare(*args, "--json"))["comparisons"]
        return {each["name"]: (round(each["speedup"], 2), each["verdict"]) for each in rows}

    def test_verdicts(self):
        noisy = {"control": {"speedup": 1, "ci_low": 0.7, "ci_high": 1.1}}
        names = "gain", "loss", "slight", "wide", "noisy", "gone"
        self.save("a.json", result(*(row(name, 2) for name in names)))
        changed = row("gain", 3), row("loss", 1), row("slight", 2.06), row("wide", 2.4, 0.3)
        self.save("b.json", result(*changed, row("noisy", 2.4, **noisy), row("new", 1)))
        self.assertEqual(
            self.verdicts("a.json", "b.json"),
            {
                **{"gain": (1.5, "faster"), "loss": (0.5, "slower"), "slight": (1.03, SAME)},
                **{"wide": (1.2, SAME), "noisy": (1.2, SAME)},
            },
        )
        table = self.compare("a.json", "b.json", "--fail-if-slower", status=1)
        self.assertRegex(table, r"gain +linux-6.12 +- +- +2.00x +3.00x +1.50x +1.48-1.52 +faster")
        self.assertIn("Only in A: gone vs linux-6.12.", table)
        self.assertIn("Only in B: new vs linux-6.12.", table)
        self.compare("a.json", "a.json", "--fail-if-slower")

    def test_a_filter_chooses_rows(self):
        self.save("a.json", result(row("x/8", 2), row("x/big", 3)))
        self.assertEqual(
            list(self.verdicts("a.json", "--filter", "/[[:digit:]] vs linux")), ["x/8"]
        )
        self.assertIn("matches no row", self.compare("a.json", "--filter", "y", status=2))

    def test_a_slower_machine_is_not_slower_code(self):
        self.save("a.json", result(row("x", 2, ns=10, against_ns=20)))
        self.save("b.json", result(row("x", 2, ns=15, against_ns=30)))
        self.assertEqual(self.verdicts("a.json", "b.json"), {"x": (1, SAME)})
        self.assertIn("The peer's own time changed", self.compare("a.json", "b.json"))
        # Load does not slow two arms quite alike.
        self.save("b.json", result(row("x", 1.6, ns=18.75, against_ns=30)))
        self.assertEqual(self.verdicts("a.json", "b.json"), {"x": (0.8, SAME)})

    def test_with_enough_runs_the_run_is_the_sample(self):
        for i, scattered in enumerate((1, 2, 3, 4)):
            self.save(f"a/{i}.json", result(row("x", 2 + i / 1000), row("y", scattered)))
            self.save(f"b/{i}.json", result(row("x", 2.06 + i / 1000), row("y", scattered * 1.5)))
        found = self.verdicts("a", "b")
        self.assertEqual(found, {"x": (1.03, "faster"), "y": (1.5, SAME)})
        self.assertEqual(self.verdicts(*(f"a/{i}.json" for i in range(4)), "--vs", "b"), found)
        self.assertIn("the same run as", self.compare("a", "a/1.json", "--vs", "b", status=2))

    def test_unlike_machines_need_force(self):
        for change in (
            {"cpu": "Other"},
            {"cpu_kind": "IntelCore"},
            {"compiler": "clang 14"},
            {"mitigations": {"mds": "on"}},
        ):
            self.save("b.json", result(row("x", 2), **change))
            self.assertIn("--force", self.compare("a.json", "b.json", status=2))
            self.assertIn("the results differ in", self.compare("a.json", "b.json", "--force"))
        self.save("b.json", result(row("x", 2), platform="emulation"))
        self.assertIn("an emulator", self.compare("a.json", "b.json", "--force", status=2))

    def test_runs_of_other_code_are_not_pooled(self):
        for name, linux, series in ("a", "7.3.1", []), ("b", "6.12.5", []), ("c", "7.3.1", ["tlb"]):
            self.save(f"{name}/1.json", result(row("x", 2)) | {"linux": linux, "series": series})
        self.assertIn("Linux: '7.3.1' in a/1.json", self.compare("a", "b", status=2))
        self.compare("a", "c")
        (self.cwd / "c/1.json").rename(self.cwd / "a/2.json")
        self.assertIn("are of different series", self.compare("a", status=2))

    def test_the_kind_of_core_is_shown_and_compared(self):
        self.save("a.json", result(row("x", 2), cpu_kind="IntelCore"))
        self.save("b.json", result(row("x", 3), cpu_kind="IntelCore"))
        self.assertIn("A: Example 9, IntelCore, 8 CPUs", self.compare("a.json", "b.json"))
        self.save("b.json", result(row("x", 3), cpu_kind="IntelAtom"))
        self.assertIn("cpu_kind: 'IntelCore' in a.json", self.compare("a.json", "b.json", status=2))

    def test_a_result_of_version_0_1_opens_whole(self):
        saved = json.loads(STORED_RESULT.read_text())
        shown = json.loads(self.compare(str(STORED_RESULT), "--json"))
        keys = "name", "against", "speedup", "ci_low", "ci_high", "verdict"
        self.assertEqual(len(saved["comparisons"]), 14)
        self.assertEqual(
            [[each[key] for key in keys] for each in shown["comparisons"]],
            [[each[key] for key in keys] for each in saved["comparisons"]],
        )
        self.assertEqual(shown["notes"], [n for n in saved["notes"] if n.startswith("Warning")])
        self.assertIn(saved["machine"]["flags"], shown["conditions"][0])
        table = self.compare(str(STORED_RESULT))
        self.assertRegex(
            table, r"hrtick/64 +linux-6.12 +15.3 +5.73 +2.74x .*75% in place.* 1.5x: met"
        )

    def test_files_as_people_save_them(self):
        text = json.dumps(result(row("x", 3)), indent=1).replace("\n", "\r\n")
        for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32"):
            self.save("b.json", text.encode(encoding))
            self.assertEqual(self.verdicts("a.json", "b.json"), {"x": (1.5, "faster")})

    def test_bad_files(self):
        good = json.dumps(result(row("x", 2)), indent=1).encode()
        for content, message in (
            (b"", "b.json: the file is empty"),
            (good[:-40], "cut short"),
            (good + good, "one result"),
            (b"run: building\n" + good, "b.json:1: not JSON"),
            (b"\x89PNG\xff", "b.json: not plain JSON"),
            (b"[]", "expected a JSON object"),
            ({"format_version": 1, "verdict": "pass"}, "not a result that can be compared"),
            (result(row("x", 2)) | {"format_version": 2}, "format version 2"),
            (result(), "measured nothing"),
            (result(row("y", 2)), "no benchmark and peer in common"),
            (result(row("x", 2), row("x", 3)), "comparisons[1]: a second result"),
            (result(row("x", 2) | {"ci_low": 3}), '"speedup" must be between'),
            *(
                (result(row("x", 2) | {"speedup": bad}), '"speedup" must be a number')
                for bad in (0, "2", None, True, float("nan"), 10**400)
            ),
        ):
            with self.subTest(message):
                self.save("b.json", content)
                self.assertIn(message, self.compare("a.json", "b.json", status=2))
        self.assertIn("c.json: No such file", self.compare("a.json", "c.json", status=2))

    def test_names_stay_text(self):
        self.save("a.json", result(row("<b>&|\x1b[2J\ud800", 2)))
        self.assertIn(r"<b>&|\x1b[2J\xed\xa0\x80", self.compare("a.json", "--plot", "p.svg"))
        self.assertIn(r"| \<b\>\&\|\\x1b\[2J", self.compare("a.json", "--markdown"))
        texts = [each.text for each in ElementTree.parse(self.cwd / "p.svg").iter()]
        self.assertIn(r"<b>&|\x1b[2J\xed\xa0\x80 vs linux-6.12", texts)

    def test_the_plot_is_logarithmic(self):
        self.save("a.json", result(row("x", 0.5), row("y", 1), row("z", 4)))
        self.compare("a.json", "--plot", "p.svg")
        dots = ElementTree.parse(self.cwd / "p.svg").findall("{*}circle")
        half, one, four = (float(dot.get("cx")) for dot in dots)
        self.assertAlmostEqual((four - one) / (one - half), 2, places=2)

    def test_a_page_changes_only_between_its_markers(self):
        page = self.cwd / "page.md"
        page.write_text("before\n")
        self.compare("a.json", "--plot", "p.svg", "--into", "page.md", status=2)
        self.compare("a.json", "--plot", "a.json", status=2)
        self.assertEqual({path.name for path in self.cwd.iterdir()}, {"a.json", "page.md"})

        page.write_text("before\n<!-- schedlab compare: bench -->\nstale\n<!-- end -->\nafter\n")
        table = self.compare("a.json", "--markdown", "--into", "page.md")
        expected = f"before\n<!-- schedlab compare: bench -->\n{table}<!-- end -->\nafter\n"
        self.assertEqual(page.read_text(), expected)

    def test_a_plot_follows_a_link_and_never_replaces_an_input(self):
        (self.cwd / "link.svg").symlink_to("plot.svg")
        self.compare("a.json", "--plot", "link.svg")
        self.assertTrue((self.cwd / "link.svg").is_symlink())
        self.assertIn("<svg", (self.cwd / "plot.svg").read_text())
        (self.cwd / "input.svg").symlink_to("a.json")
        self.assertIn("is the input", self.compare("a.json", "--plot", "input.svg", status=2))
