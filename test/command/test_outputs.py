# SPDX-License-Identifier: GPL-2.0-only
"""An output file never replaces an input, a device or a link, and keeps its mode."""

import contextlib
import os
import stat
import subprocess
import sys

from scratch import ScratchTest

from schedlab import layout, outputs
from schedlab.errors import BadInput


class Outputs(ScratchTest):
    def setUp(self):
        super().setUp()
        self.enterContext(contextlib.chdir(self.tmp))
        self.write({"old": "old"})
        self.old = self.tmp / "old"

    def names(self):
        return sorted(path.name for path in self.tmp.iterdir())

    def test_nothing_changes_before_the_commit(self):
        for name in "old", "new":
            with (output := outputs.Output("--out", name)).draft:
                output.write("new")
                self.assertEqual((self.names(), self.old.read_text()), (["old"], "old"))

    def test_modes(self):
        self.addCleanup(os.umask, os.umask(0o027))
        self.old.chmod(0o604)
        for name, mode in ("old", 0o604), ("new", 0o640):
            outputs.save("--out", name, "new")
            self.assertEqual(stat.S_IMODE((self.tmp / name).stat().st_mode), mode)
        self.assertEqual((self.names(), self.old.read_text()), (["new", "old"], "new"))

    def test_links_stay_links(self):
        (self.tmp / "soft").symlink_to("old")
        (self.tmp / "dangling").symlink_to("made")
        (self.tmp / "hard").hardlink_to(self.old)
        for link, target in ("soft", "old"), ("dangling", "made"), ("hard", "old"):
            outputs.save("--out", link, link)
            self.assertEqual((self.tmp / target).read_text(), link)
            self.assertTrue((self.tmp / link).samefile(target))

    def test_a_fifo_is_written_to(self):
        os.mkfifo("fifo")
        with subprocess.Popen(["cat", "fifo"], stdout=subprocess.PIPE) as reader:
            outputs.save("--out", "fifo", "data")
            self.assertEqual(reader.stdout.read(), b"data")
        self.assertTrue((self.tmp / "fifo").is_fifo())

    def test_a_dash_is_stdout(self):
        code = "from schedlab import outputs as o; o.save('', '-', 'a'); o.save('', './-', 'b')"
        env = {"PYTHONPATH": str(layout.PROJECT / "src")}
        self.assertEqual(subprocess.check_output([sys.executable, "-B", "-c", code], env=env), b"a")
        self.assertEqual((self.tmp / "-").read_text(), "b")

    def test_refusals(self):
        (self.tmp / "soft").symlink_to("old")
        for message, named, inputs in (
            ("--a: 'old' is the input", {"--a": "old"}, [None, self.old]),
            ("--a: 'soft' is the input", {"--a": "soft"}, ["old"]),
            ("--a and --b both write", {"--a": "new", "--b": "./new"}, []),
            ("--a and --b both write", {"--a": "old", "--b": "soft"}, []),
            ("--a and --b both write", {"--a": "-", "--b": "-"}, []),
            (r"cannot write '\.': Is a directory", {"--a": "."}, []),
            ("cannot write 'no/new': No such file", {"--a": "no/new"}, []),
            ("cannot write 'new/': No such file", {"--a": "new/"}, []),
            ("cannot write '': No such file", {"--a": ""}, []),
        ):
            with self.subTest(named), self.assertRaisesRegex(BadInput, message):
                outputs.prepare(named, inputs)
        self.assertEqual((self.names(), self.old.read_text()), (["old", "soft"], "old"))
