# SPDX-License-Identifier: GPL-2.0-only
"""`schedlab mutate`: its lists, its score, and the work that it saves."""

import unittest

from commanding import CommandTest

from schedlab.check import mutants, score
from schedlab.check.reasons import BLIND_SPOT, COST_ONLY, EQUIVALENT, Listed

FATAL = "mm_cid_put: store: clear_bit(cid, mm_cidmask(mm))"


def scored(*cases, population=0):
    entries = [
        score.beside_list({"result": result}, kind and Listed(kind, "why"))
        for result, kind in cases
    ]
    return score.Score(entries, population or len(entries))


class Scores(unittest.TestCase):
    def test_what_each_outcome_does_beside_one_kill(self):
        for case, (figure, status) in {
            ("survived", None): (0.5, 1),
            ("survived", EQUIVALENT): (1, 0),
            ("survived", COST_ONLY): (1, 0),
            ("survived", BLIND_SPOT): (0.5, 0),
            ("killed", EQUIVALENT): (1, 1),
            ("killed", COST_ONLY): (1, 1),
            ("killed", BLIND_SPOT): (1, 1),
            ("noted", EQUIVALENT): (1, 1),
            ("noted", COST_ONLY): (1, 0),
            ("noted", BLIND_SPOT): (0.5, 0),
            ("same code", None): (1, 0),
            ("same code", BLIND_SPOT): (0.5, 0),
            ("incomplete", COST_ONLY): (0.5, 3),
            ("does not build", None): (0.5, 0),
        }.items():
            found = scored(("killed", None), case)
            self.assertEqual((found.as_json()["score"], found.exit_code), (figure, status), case)

    def test_a_policy_rule_never_raises_the_score(self):
        figures = scored(("killed", None), ("survived", None), *[("noted", None)] * 2).as_json()
        self.assertEqual((figures["score"], figures["score_with_noted"]), (0.5, 0.25))

    def test_only_a_sample_has_an_interval(self):
        cases = [("killed", None)] * 8 + [("survived", None)] * 2
        self.assertIsNone(scored(*cases).as_json()["interval"])
        told = scored(*cases, population=500).lines()[1]
        self.assertIn("estimated score: 80.0% (95% interval 49.0% to 94.3%)", told)


class Statements(unittest.TestCase):
    def test_a_mutant_belongs_to_the_whole_of_its_statement(self):
        source = (
            "int f(void)\n{\n\tif (a)\n\t\t/* why */\n\t\tp->x = 1;\n"
            "\tg(h(a),\n\t  b < c && d);\n\tdo {\n\t} while (b > c);\n}\n"
        )
        found = {
            each.code: list(mutants.statement_lines(source, each.edits[0]))
            for each in mutants.mutants_of("f.c", source)
        }
        self.assertEqual(found, {"a": [3], "p->x = 1": [5], "b < c": [6, 7], "b > c": []})


class Command(CommandTest):
    def listing(self, name, key):
        path = self.sources / "sim/check/bugs/cid" / name
        self.addCleanup(path.write_text, path.read_text())
        path.write_text(f"{path.read_text()}\n{key}\n\tIt is said to be harmless.\n")

    def test_a_kill_counts_and_refutes_an_entry(self):
        document = self.json("mutate", "cid", "--match", FATAL, status=0)
        [mutant] = document["mutants"]
        self.assertEqual((mutant["result"], document["score"]), ("killed", 1))
        self.assertIn(mutant["invariant"], ("OWNER", "PROGRESS"))
        self.assertGreater(document["lines_reached"], 200)

        self.listing("cost-only.txt", FATAL)
        output = self.schedlab("mutate", "cid", "--match", FATAL, status=1).stdout
        self.assertIn(f"listed as cost only, but {mutant['invariant']} in", output)
        self.listing("blind-spots.txt", FATAL)
        self.assertIn("is in both", self.refused("mutate", "cid", "--match", FATAL))

    def test_a_sample_is_seeded_and_grows(self):
        def drawn(*arguments):
            document = self.json("mutate", "cid", "--list", "--sample", *arguments, status=0)
            return {each["key"] for each in document["mutants"]}

        self.assertEqual(len(drawn("5")), 5)
        self.assertLess(drawn("5"), drawn("9"))
        self.assertNotEqual(drawn("5"), drawn("5", "--seed", "1"))
