# SPDX-License-Identifier: GPL-2.0-only
"""Bytes of any origin, on their way from an engine to a table, a page or a timeline."""

import io
import json
import os
import unittest
from xml.etree import ElementTree

from schedlab import page, perfetto, tables
from schedlab.sim import engine, figures


class Text(unittest.TestCase):
    def test_an_engine_s_utf8_is_kept_and_every_other_byte_escaped(self):
        for sent, text in [
            ("café € 🐧".encode(), "café € 🐧"),
            (b"caf\xe9", r"caf\xe9"),
            (b"\\\\\xe9", r"\\xe9"),
            (b"\xe2\x82", r"\xe2\x82"),  # cut short
            (b"\xc0\x80", r"\xc0\x80"),  # overlong
            (b"\xed\xa0\x80", r"\xed\xa0\x80"),  # a surrogate
            (b"\xf4\x90\x80\x80", r"\xf4\x90\x80\x80"),  # past Unicode
        ]:
            self.assertEqual(engine.decode(b'{"%s": "%s"}' % (sent, sent)), {text: text})

    def test_printable_has_no_controls(self):
        name = os.fsdecode(b"\x1b[2J\r\n\x7f\xc2\x9b\xc2\xa9\xff")
        self.assertEqual(tables.printable(name), r"\x1b[2J\x0d\x0a\x7f\xc2\x9b©\xff")
        self.assertEqual(tables.printable("\ud800"), r"\xed\xa0\x80")

    def test_digits_are_grouped(self):
        shown = [figures.FIGURES[0].text(count) for count in (0, 999, 1000, 2**64 - 1)]
        self.assertEqual(shown, ["0", "999", "1,000", "18,446,744,073,709,551,615"])

    def test_a_table_aligns_by_characters_and_ends_no_line_in_spaces(self):
        lines = tables.aligned([["café", "12,345", "x"], ["a", "7", ""]], "lrl")
        self.assertEqual(lines, ["café  12,345  x", "a          7"])

    def test_only_an_element_is_markup(self):
        name = "<b a='1'>&amp;\""
        inner = page.element("text", name, stroke_width=1.26, class_=name, id=None)
        [text] = ElementTree.fromstring(page.element("svg", inner))
        self.assertEqual((text.text, text.attrib), (name, {"stroke-width": "1.3", "class": name}))

    def test_a_name_in_a_timeline_is_no_template(self):
        name, stream = '100% "%s"', io.BytesIO()
        writer = perfetto.Writer(stream)
        writer.name_group(1, name)
        writer.add_slice(1, 2, 3, 4, name, name)
        stream.write(perfetto.counter_template(1, name, name) % (b"5", b"6", b"dropped"))
        writer.end()
        group, span, counter = json.loads(stream.getvalue())["traceEvents"]
        self.assertEqual((group["args"], span["args"]), ({"name": name}, {"source": name}))
        self.assertEqual((span["name"], counter["name"], counter["args"]), (name, name, {name: 6}))
