# SPDX-License-Identifier: GPL-2.0-only
"""The library as an embedder meets it: its symbols, its headers and the manual's example."""

import re
import subprocess
import unittest
from os import environ
from pathlib import Path

HEADERS = sorted((Path(__file__).resolve().parents[2] / "include/schedlab").glob("*.h"))


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def code_of(header):
    return re.sub(r"/\*.*?\*/", "", header.read_text(), flags=re.DOTALL)


class Packaging(unittest.TestCase):
    def test_exports_exactly_what_the_headers_declare(self):
        declared = {name for h in HEADERS for name in re.findall(r"(schedlab_\w+)\(", code_of(h))}
        symbols = output(environ["NM"], "--dynamic", "--defined-only", environ["LIBRARY"])
        self.assertIn("schedlab_version", declared)
        self.assertEqual({line.split()[-1] for line in symbols.splitlines()}, declared)

    @unittest.skipIf(environ["SANITIZE"], "sanitizers add their run-time libraries")
    def test_needs_only_libc(self):
        dynamic = output(environ["READELF"], "--dynamic", environ["LIBRARY"])
        needed = re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic)
        self.assertEqual([name for name in needed if not name.startswith("ld-")], ["libc.so.6"])

    def test_each_header_compiles_alone(self):
        strict = ["-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only"]
        for header in HEADERS:
            with self.subTest(header.name):
                output(environ["CC"], "-xc", "-std=c99", *strict, header)
                output(environ["CXX"], "-xc++", "-std=c++11", *strict, header)

    def test_headers_keep_to_their_prefix(self):
        for header in HEADERS:
            code = code_of(header)
            names = re.findall(r"(?:#define|struct|enum|typedef) (\w+)", code)
            self.assertEqual([n for n in names if not n.lower().startswith("schedlab_")], [])
            self.assertLessEqual(
                set(re.findall(r"#include (.*)", code)), {"<stddef.h>", "<stdint.h>"}
            )

    def test_the_example_prints_what_the_manual_says(self):
        printed = output(*environ["EMULATOR"].split(), environ["EXAMPLE"])
        self.assertEqual(printed, Path(environ["EXAMPLE_OUTPUT"]).read_text())


if __name__ == "__main__":
    unittest.main()
