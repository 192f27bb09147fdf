# SPDX-License-Identifier: GPL-2.0-only
"""The page of --html, as Chromium lays it out."""

import html
import json
import os
import re
import shutil
import subprocess
import unittest

from support import CommandTest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--allow-file-access-from-files",
    "--window-size=1200,900",
    "--dump-dom",
]

NAME = "<script>document.title='owned'</script>"
TASK = {"instance": 6, "loop": 20, "run": 3000, "sleep": 500}

# The page allows no script of its own, so another one looks at it through a frame.
PROBE = """<iframe src=page.html width=1100 height=800></iframe><pre></pre><script>
onload = () => {
    const view = frames[0], page = view.document;
    const all = selector => [...page.querySelectorAll(selector)];
    const drawn = selector => all(selector).filter(each => {
        const box = each.getBoundingClientRect();
        return box.width + box.height > 0 && box.left >= 0 && box.right <= view.innerWidth;
    });
    document.querySelector("pre").textContent = JSON.stringify({
        title: page.title,
        text: page.body.innerText,
        scripts: page.scripts.length,
        fetched: view.performance.getEntriesByType("resource").length,
        overflows: page.documentElement.scrollWidth > view.innerWidth,
        colours: [...new Set(drawn("#cids path").map(each => view.getComputedStyle(each).fill))],
        changes: drawn("#cids line").reduce((sum, each) => sum + +each.dataset.count, 0),
        plots: drawn("#device path").length,
    });
};
</script>"""


@unittest.skipUnless(CHROMIUM, "chromium is not installed")
class Browser(CommandTest):
    def look(self):
        (self.tmp / "probe.html").write_text(PROBE)
        argv = [CHROMIUM, *FLAGS, f"--user-data-dir={self.tmp}/profile"]
        argv += ["--no-sandbox"] if os.geteuid() == 0 else []
        argv.append((self.tmp / "probe.html").as_uri())
        done = subprocess.run(argv, capture_output=True, text=True, timeout=300)
        found = re.search(r"<pre>(.+)</pre>", done.stdout, re.DOTALL)
        self.assertTrue(found, done.stderr)
        return json.loads(html.unescape(found[1]))

    def test_everything_is_drawn_and_a_name_is_only_text(self):
        workload = json.dumps({"tasks": {NAME: TASK}}).encode()
        result = self.sim("-", "--cpus=4", "--html=page.html", stdin=workload)
        seen = self.look()

        self.assertEqual(seen["title"], "<stdin>: schedlab sim")
        self.assertIn(NAME, seen["text"])
        self.assertIn(result["assumptions"][0], seen["text"])
        self.assertEqual((seen["scripts"], seen["fetched"], seen["overflows"]), (0, 0, False))
        self.assertGreaterEqual(len(seen["colours"]), 4)
        self.assertEqual(seen["changes"], result["new"]["cid"]["mode_changes"])
        self.assertEqual(seen["changes"], 2)
        self.assertEqual(seen["plots"], 2)
