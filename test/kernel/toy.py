# SPDX-License-Identifier: GPL-2.0-only
"""A project with two tiny series, and a 'kernel' of three files for them to patch."""

import base64
import contextlib
import functools
import io
import json
import tarfile
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from scratch import git, write

from schedlab.errors import BadInput
from schedlab.kernel import cli, models
from schedlab.linux import source
from schedlab.linux.project import Project

MAKEFILE = "VERSION = 6\nPATCHLEVEL = 12\nSUBLEVEL = 5\n"
CORE = "".join(f"line {number}\n" for number in range(1, 21))
MODEL = 'int start(void)\n{\n\treturn say("a /* b */");\n}\n'
ADD_SHARED = """\
diff --git a/kernel/cid.c b/kernel/cid.c
new file mode 100644
--- /dev/null
+++ b/kernel/cid.c
@@ -0,0 +1 @@
+stale
"""


def change_line(number):
    before = "".join(f" line {n}\n" for n in range(number - 3, number))
    after = "".join(f" line {n}\n" for n in range(number + 1, number + 4))
    return (
        "diff --git a/kernel/core.c b/kernel/core.c\n--- a/kernel/core.c\n+++ b/kernel/core.c\n"
        f"@@ -{number - 3},7 +{number - 3},7 @@\n{before}-line {number}\n+new {number}\n{after}"
    )


def mail(subject, diff):
    return (
        f"From {'0' * 40} Mon Sep 17 00:00:00 2001\nFrom: Toy <toy@example.org>\n"
        f"Date: Thu, 1 Jan 2026 00:00:00 +0000\nSubject: [PATCH] {subject}\n\nWhy.\n---\n\n{diff}"
    )


def in_base64(text):
    header, _, body = text.partition("\n\n")
    encoded = base64.encodebytes(body.encode()).decode()
    return f"{header}\nContent-Transfer-Encoding: base64\n\n{encoded}\n"


def snapshot(root):
    paths = (path for path in root.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {str(path.relative_to(root)): path.read_bytes() for path in paths}


def run_git(tree, *arguments):
    return git(tree, *arguments).decode().rstrip("\n")


class ToyCase(unittest.TestCase):
    def setUp(self):
        self.dir = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.messages = self.enterContext(contextlib.redirect_stderr(io.StringIO()))
        self.project = Project(self.dir / "a project")
        write(self.project.root, {"src/cid.c": "first\n", "src/model/start.c": MODEL})
        write(
            self.project.patches_dir,
            {
                "base-version": "6.12.5\n",
                "../shared-files": "src/cid.c kernel/cid.c\n",
                "mm-cid/0001-add.patch": mail("add", ADD_SHARED),
                "mm-cid/0002-hook.patch": mail("hook", change_line(4)),
                "inline/0001-inline.patch": mail("inline", change_line(16)),
            },
        )
        models.record(self.project)
        self.linux = self.dir / "linux"
        write(self.linux, {"Makefile": MAKEFILE, "kernel/core.c": CORE, ".gitignore": "*.o\n/*\n"})
        with tarfile.open(self.dir / "linux.tar", "w") as tar:
            tar.add(self.linux, "linux-6.12.5")
        self.cache = source.Cache(self.dir / "cache", self.dir / "linux.tar")

    def put_under_git(self):
        run_git(self.linux, "init")
        run_git(self.linux, "add", "--force", ".")
        run_git(self.linux, "commit", "-m", "base")

    def command(self, *arguments):
        """Run `schedlab kernel` on the toy project, and return its exit code and its JSON."""
        toy = functools.partial(Project, self.project.root)
        with (
            mock.patch("schedlab.kernel.chosen.Project", toy),
            mock.patch("schedlab.kernel.commands.Project", toy),
            contextlib.redirect_stdout(io.StringIO()) as printed,
        ):
            return cli.main([*map(str, arguments), "--json"]), json.loads(printed.getvalue())

    def in_cache(self, *arguments):
        return self.command(*arguments, "--source", self.cache.tarball, "--cache", self.cache.root)

    @contextlib.contextmanager
    def refused(self, problem, untouched):
        before = snapshot(untouched)
        with self.assertRaisesRegex(BadInput, problem):
            yield
        self.assertEqual(snapshot(untouched), before)
