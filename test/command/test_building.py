# SPDX-License-Identifier: GPL-2.0-only
"""The builder's cache never serves stale code, and does serve what is unchanged."""

import fcntl
import os
import subprocess
import time
from pathlib import Path
from unittest import mock

from scratch import ScratchTest, script

from schedlab import building, cache
from schedlab.errors import BadInput
from schedlab.sources import Tree

MAIN = "#include <value.h>\nint main(void) { return VALUE; }\n"


class CacheTest(ScratchTest):
    def use_cache(self, path):
        self.enterContext(mock.patch.dict(os.environ, XDG_CACHE_HOME=str(path)))
        cache.cache_dir.cache_clear()


class Building(CacheTest):
    def setUp(self):
        super().setUp()
        self.use_cache(self.tmp / "cache")
        self.tree = Tree(self.tmp / "my $tree")
        self.edit({"main.c": MAIN, "first/other.h": "", "second/value.h": "#define VALUE 1\n"})

    def edit(self, contents):
        self.write(contents, self.tree.root / "src")

    def compile(self, tree=None, cc="gcc", flags=()):
        src = (tree or self.tree).root / "src"
        group = building.Group([src / "main.c"], [src / "first", src / "second"], list(flags))
        (made,) = building.compile_groups(tree or self.tree, building.Compiler(cc), [group])
        return made

    def value(self, **options):
        program = building.link(self.tree, building.Compiler(), [self.compile(**options)])
        return subprocess.run([program], check=False).returncode

    def wrapper(self, body):
        return str(script(self.tmp / "cc", body))

    def test_a_header_behind_a_header_in_a_new_folder(self):
        self.edit({"second/value.h": '#include "a b/a.h"\n', "second/a b/a.h": "#define VALUE 2\n"})
        self.assertEqual(self.value(), 2)
        self.edit({"second/a b/a.h": '#include "b.def"\n', "second/a b/b.def": "#define VALUE 3\n"})
        self.assertEqual(self.value(), 3)
        self.edit({"second/a b/b.def": "#define VALUE 4\n"})
        self.assertEqual(self.value(), 4)
        self.assertIn("src/second/a b/b.def", self.compile().inputs)

    def test_a_new_header_that_hides_an_old_one(self):
        self.assertEqual(self.value(), 1)
        self.edit({"first/value.h": "#define VALUE 2\n"})
        self.assertEqual(self.value(), 2)
        (self.tree.root / "src/first/value.h").unlink()
        self.assertEqual(self.value(), 1)

    def test_a_new_file_that_hides_nothing_needs_no_compiler(self):
        first = self.compile()
        self.edit({"first/new.h": "", "new.c": ""})
        with mock.patch.object(building, "_run") as run:
            self.assertEqual(self.compile(), first)
        run.assert_not_called()

    def test_files_that_a_power_cut_left_empty_are_made_again(self):
        for pattern in "*.o", "*":
            self.assertEqual(self.value(), 1)
            for path in cache.cache_dir().glob(pattern):
                path.write_bytes(b"")
            self.assertTrue(self.compile().path.read_bytes())
        self.assertEqual(self.value(), 1)

    def test_a_system_header(self):
        self.edit({"second/value.h": "#include <system.h>\n"})
        for value in 2, 3:
            self.write({"usr/system.h": f"#define VALUE {value}\n"})
            self.assertEqual(self.value(flags=["-isystem", str(self.tmp / "usr")]), value)

    def test_a_changed_compiler(self):
        self.edit({"second/value.h": ""})
        for value in 2, 30:
            self.assertEqual(self.value(cc=self.wrapper(f'exec gcc -DVALUE={value} "$@"')), value)

    def test_an_edit_while_it_compiles(self):
        once = self.tmp / "once"
        edit = f"[ -e {once} ] || {{ sleep .1; echo '#define VALUE 2' >src/second/value.h; }}"
        cc = self.wrapper(f'gcc "$@" || exit; case "$*" in *-MD*) {edit}; : >{once}; esac')
        self.assertEqual([self.value(cc=cc), self.value(cc=cc)], [1, 2])

    def test_a_copy_needs_no_compiler(self):
        first = self.compile()
        self.edit({"first/.other.h.swp": ""})
        with self.tree.copied() as copy, mock.patch.object(building, "_run") as run:
            self.assertEqual(self.compile(copy), first)
        run.assert_not_called()


class Pruning(CacheTest):
    def setUp(self):
        super().setUp()
        self.use_cache(self.tmp / "cache")
        self.enterContext(mock.patch.object(cache, "CACHE_BYTES", 250))
        self.entries = [self.dated(cache.cache_dir() / f"{hours}", hours) for hours in (1, 2, 3, 4)]

    def dated(self, path, hours_ago):
        path.write_bytes(bytes(100))
        os.utime(path, (0, time.time() - 3600 * hours_ago))
        return path

    def kept(self):
        cache.prune()
        return [int(path.name) for path in self.entries if path.exists()]

    def test_what_was_used_last_is_kept(self):
        self.assertTrue(cache.has(self.entries[3]))
        self.assertEqual(self.kept(), [1, 4])

    def test_a_running_command_keeps_what_it_may_have_used(self):
        mark = self.dated(cache.home() / "running/other", 3.5)
        with mark.open() as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            self.assertEqual(self.kept(), [1, 2, 3])
        self.assertEqual(self.kept(), [1, 2])
        self.assertFalse(mark.exists())

    def test_a_long_command_lets_go_of_earlier_jobs(self):
        (own,) = (cache.home() / "running").iterdir()
        self.dated(own, 5)
        self.assertEqual(self.kept(), [1, 2, 3, 4])
        with cache.next_job():
            self.assertEqual(self.kept(), [1, 2])


class Place(CacheTest):
    def test_a_relative_path_is_ignored(self):
        self.use_cache("relative")
        self.assertEqual(cache.home(), Path.home() / ".cache/schedlab")

    def test_an_unusable_one_is_named(self):
        self.write({"file": ""})
        self.use_cache(self.tmp / "file")
        with self.assertRaisesRegex(BadInput, f"cannot write to the cache {self.tmp}/file/"):
            cache.cached(["key"], "", Path.touch)
