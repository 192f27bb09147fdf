# SPDX-License-Identifier: GPL-2.0-only
"""A config that --lsmod has cut down can still mount its root and reach its network."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path

from scratch import write

from schedlab import layout
from schedlab.errors import BadInput
from schedlab.kernel import arch, kbuild, module_list
from schedlab.linux import source

MAKEFILES = {
    "fs/ext4/Makefile": "obj-$(CONFIG_EXT4_FS) += ext4.o\next4-y := super.o\n",
    "drivers/net/Kbuild": "obj-$(CONFIG_NIC) += core.o \\\n\tfast-nic.o\n",
    "sound/Makefile": "obj-$(CONFIG_SND) += snd.o\n",
    "crypto/Kconfig": "",
}
MODULAR = {"CONFIG_EXT4_FS": "m", "CONFIG_NIC": "m", "CONFIG_SND": "m"}
EXT4 = "kernel/fs/ext4/ext4.ko"


def lsmod(*loaded, built_in=()):
    lines = ["Module  Size  Used by", *(f"{name}  4096  0" for name in loaded), *built_in]
    return "".join(f"{line}\n" for line in lines)


class Lists(unittest.TestCase):
    def setUp(self):
        self.dir = Path(self.enterContext(tempfile.TemporaryDirectory()))
        write(self.dir, MAKEFILES)
        self.modules = module_list.Modules(self.dir)

    def read(self, text):
        (self.dir / "list").write_bytes(text.encode())
        return module_list.read(self.dir / "list")

    def test_only_a_complete_list_allows_the_full_cut(self):
        own = MODULAR | {"CONFIG_EXT4_FS": "y"}
        complete = lsmod("fast_nic", built_in=[EXT4]) + "old_helper 4096 1 fast_nic\n"
        for text in (complete, "\ufeff" + complete.replace("\n", "\r\n")):
            self.assertIsNone(module_list.doubt(self.read(text), self.modules, own))
        for text, settings, reason in (
            (lsmod("fast_nic", "ext4"), MODULAR, "has no modules.builtin"),
            (complete, MODULAR, "not the target's, which builds in ext4"),
            (lsmod("vendor_nic", built_in=[EXT4]), own, "stand in for vendor_nic"),
        ):
            self.assertIn(reason, module_list.doubt(self.read(text), self.modules, settings))

    def test_what_another_version_renamed_keeps_only_its_folder(self):
        own = MODULAR | {"CONFIG_EXT4_FS": "y"}
        lines = [EXT4, "kernel/sound/snd.ko", "kernel/sound/old/snd-old.ko:"]
        lines += ["kernel/crypto/gone/old-crc.ko.xz: kernel/lib/crc.ko.xz"]
        listed = self.read(lsmod("old_crc", "snd_old", built_in=lines))
        self.assertEqual(listed.built_in, {"ext4", "snd"})
        self.assertIsNone(module_list.doubt(listed, self.modules, own))
        homes = module_list.homes_of_heirs(listed, self.modules, self.dir)
        self.assertEqual(homes, {self.dir / "crypto"})
        for folder in "kernel/drivers/net", "kernel/drivers/staging/a", "updates", "kernel/../..":
            listed = self.read(lsmod("old", built_in=[EXT4, f"{folder}/old.ko:"]))
            self.assertIn("stand in for old", module_list.doubt(listed, self.modules, own))

    def test_a_loaded_file_system_or_network_driver_must_be_built(self):
        listed = self.read(lsmod("ext4", "fast_nic", "snd", "nvidia"))
        module_list.require_essentials(listed, self.modules, MODULAR | {"CONFIG_SND": "n"})
        with self.assertRaisesRegex(BadInput, "would lack ext4, fast_nic, which"):
            module_list.require_essentials(listed, self.modules, {"CONFIG_SND": "m"})
        with self.assertRaisesRegex(BadInput, "would lack zfs"):
            module_list.require_essentials(self.read(lsmod("zfs")), self.modules, MODULAR)

    def test_what_is_no_list_is_refused(self):
        with self.assertRaisesRegex(BadInput, "list:2"):
            self.read(lsmod(built_in=[f"{EXT4} and more"]))
        for text, problem in (("", "list:1"), ("ext4\n", "list:1"), (lsmod() + "ext4", "list:2")):
            with self.assertRaisesRegex(BadInput, problem):
                self.read(text)


NEEDED = ("EXT4_FS", "VFAT_FS", "NLS_CODEPAGE_437", "MMC", "MMC_BLOCK", "MMC_SDHCI", "BCMGENET")
CONFIG = {
    **dict.fromkeys(("MODULES", "NET", "NETDEVICES"), "y"),
    **dict.fromkeys((*NEEDED, "SOUND", "FUSE_FS"), "m"),
}


class OnLinux(unittest.TestCase):
    def modules_left(self, config, text):
        cache = source.Cache(source.default_cache())
        if not (cache.tarball.is_file() and (cache.directory / "base").exists()):
            self.skipTest("Linux is not unpacked: run schedlab kernel apply")
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        lines = "".join(f"CONFIG_{option}={value}\n" for option, value in config.items())
        write(folder, {"config": lines, "list": text})
        command = [layout.PROGRAM, "kernel", "package", "--configure-only", "--series=none"]
        command += ["--config=config", "--lsmod=list", "--json", f"--arch={arch.HOST.name}"]
        done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        path = Path(json.loads(done.stdout)["kernels"]["stock"]["config"])
        settings = kbuild.settings(path.read_text())
        return {option for option in config if settings.get(f"CONFIG_{option}") == "m"}

    def test_what_the_target_may_build_in_stays(self):
        self.assertEqual(self.modules_left(CONFIG, lsmod("fuse")), {*NEEDED, "FUSE_FS"})

    def test_a_complete_list_leaves_only_its_modules_and_their_heirs(self):
        own = CONFIG | {"EXT4_FS": "y", "CRYPTO": "y", "CRYPTO_XTS": "m", "BINFMT_MISC": "m"}
        lines = [EXT4, "kernel/sound/soundcore.ko", "kernel/crypto/renamed.ko:"]
        listed = lsmod("fuse", "renamed", built_in=lines)
        self.assertEqual(self.modules_left(own, listed), {"FUSE_FS", "SOUND", "CRYPTO_XTS"})
