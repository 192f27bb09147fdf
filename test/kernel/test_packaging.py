# SPDX-License-Identifier: GPL-2.0-only
"""Where `package` puts a kernel, with a makefile that only pretends to build one."""

import shutil
import subprocess
import tarfile
import unittest
from pathlib import Path
from unittest import mock

from scratch import write
from toy import MAKEFILE, ToyCase

from schedlab.kernel import arch

RELEASE = "6.12.5-schedlab-stock"
IMAGE = Path(arch.HOST.image)
RULES = f"""
olddefconfig {IMAGE.name} dtbs_install: ;
include/config/kernel.release:
\tmkdir -p $(O)/include/config && echo {RELEASE} >$(O)/$@
all:
\tcd $(O) && mkdir -p {IMAGE.parent} && echo new | tee System.map >{IMAGE}
"""


@unittest.skipUnless(shutil.which("make"), "make is not installed")
class PlainDirectory(ToyCase):
    def setUp(self):
        super().setUp()
        write(self.linux, {"Makefile": MAKEFILE + RULES})
        with tarfile.open(self.cache.tarball, "w") as tar:
            tar.add(self.linux, "linux-6.12.5")
        write(self.dir, {"config": "CONFIG_SMP=y\n"})
        self.enterContext(mock.patch("schedlab.kernel.kit.build", return_value=self.dir / "config"))
        self.enterContext(mock.patch("schedlab.kernel.kbuild.Toolchain.require"))
        self.target = self.dir / "out" / RELEASE

    def package(self, config="config"):
        options = ("--series=none", "--no-deb", "--config", self.dir / config)
        self.assertEqual(self.in_cache("package", *options, "-o", self.dir / "out")[0], 0)

    def test_an_earlier_kernel_is_replaced_and_a_link_is_followed(self):
        write(self.dir, {f"far/{IMAGE.name}": "old\n", "far/lib/stale.ko": ""})
        self.target.parent.mkdir()
        self.target.symlink_to("../far")
        self.package()
        self.assertTrue(self.target.is_symlink())
        self.assertEqual((self.target / IMAGE.name).read_text(), "new\n")
        self.assertFalse((self.target / "lib").exists())

    @unittest.skipUnless(shutil.which("rpmbuild"), "rpm is not installed")
    def test_an_rpm_has_the_kernel_and_hands_it_to_the_system(self):
        options = ("--series=none", "--no-deb", "--rpm", "--config", self.dir / "config")
        made = self.in_cache("package", *options, "-o", self.dir / "100% $out")[1]
        query = ["rpm", "--dbpath", self.dir, "-qp", made["kernels"]["stock"]["rpm"]]
        listed = subprocess.check_output([*query, "--dump", "--scripts"], text=True)
        self.assertIn(f"/lib/modules/{RELEASE}/vmlinuz 4 ", listed)
        self.assertIn(f"kernel-install add {RELEASE} /lib/modules/{RELEASE}/vmlinuz", listed)
        self.assertTrue(query[-1].endswith(f".{arch.HOST.uname}.rpm"))

    def test_neither_an_input_nor_a_file_of_the_user_is_lost(self):
        self.package()
        with self.refused("holds an input", self.target):
            self.package(self.target / "config")
        write(self.target, {"notes.txt": "mine"})
        with self.refused("notes.txt would be lost", self.target):
            self.package()
