# SPDX-License-Identifier: GPL-2.0-only
"""Running `schedlab compare` on files in a directory of the test's own."""

import io
import json
import tempfile
import unittest
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path

from schedlab.main import main

# Written by `schedlab bench --quick --json` of version 0.1.0. Only the kernel's name was cut.
STORED_RESULT = Path(__file__).resolve().with_name("result-0.1.0.json")


class CompareCase(unittest.TestCase):
    def setUp(self):
        self.cwd = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def save(self, name, document):
        path = self.cwd / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(document if isinstance(document, bytes) else json.dumps(document).encode())

    def compare(self, *args, status=0):
        out, err = io.StringIO(), io.StringIO()
        with chdir(self.cwd), redirect_stdout(out), redirect_stderr(err):
            self.assertEqual(main(["compare", *args]), status, err.getvalue())
        said, silent = (err, out) if status == 2 else (out, err)
        self.assertEqual(silent.getvalue(), "")
        return said.getvalue()
