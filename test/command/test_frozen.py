# SPDX-License-Identifier: GPL-2.0-only
"""No edit to the new code reaches the model of Linux 6.12."""

import re
from unittest import mock

from scratch import ScratchTest, git

from schedlab import building, layout
from schedlab.errors import BadInput
from schedlab.sources import FROZEN_LIST, Tree

BASELINE = [f"model/linux-6.12/{name}" for name in ("cid", "timer", "tlb")]
SHARED = "src/model/common/tlb/switch_mm.c"


class Frozen(ScratchTest):
    def test_it_compiles_nothing_of_the_new_code(self):
        with Tree().frozen() as tree:
            group = building.machine(tree, ["env", "env/sim", "env/rbtree", *BASELINE], [])
            objects = building.compile_groups(tree, building.Compiler(), [group])
        own = {name for each in objects for name in each.inputs if name.startswith("src/")}
        self.assertIn(SHARED, own)
        allowed = re.compile("src/(env|model/common|model/linux-6.12)/")
        self.assertEqual([name for name in own if not allowed.match(name)], [])

    def checkout(self):
        self.write({SHARED: "as in 6.12\n"})
        git(self.tmp, "init", "-q")
        git(self.tmp, "add", "-A")
        self.write({FROZEN_LIST: git(self.tmp, "ls-files", "--stage", "src/model/common")})
        self.enterContext(mock.patch.multiple(layout, PROJECT=self.tmp, DATA=self.tmp / "data"))
        self.write({SHARED: "edited\n", "src/model/common/tlb/added.c": ""})

    def assert_as_before(self):
        with Tree(self.tmp).frozen() as tree:
            found = {tree.relative(p): p.read_text() for p in tree.root.glob("src/model/c*/*/*")}
        self.assertEqual(found, {SHARED: "as in 6.12\n"})

    def test_an_edit_to_a_shared_file_is_taken_back_even_once_committed(self):
        self.checkout()
        git(self.tmp, "commit", "-qam", "edit")
        self.assert_as_before()

    def test_an_install_needs_no_repository(self):
        self.checkout()
        self.assert_as_before()
        (self.tmp / ".git").rename(self.tmp / "gone")
        self.assert_as_before()

    def test_without_the_old_version_it_refuses(self):
        self.checkout()
        (self.tmp / ".git").rename(self.tmp / "gone")
        with self.assertRaisesRegex(BadInput, f"{SHARED} has changed"):
            self.assert_as_before()
