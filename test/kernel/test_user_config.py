# SPDX-License-Identifier: GPL-2.0-only
"""Configs as people have them, and the kernels that `package` makes of them."""

import gzip
import lzma
import tempfile
import unittest
from pathlib import Path

from schedlab.errors import BadInput
from schedlab.kernel import arch, kit, user_config
from schedlab.linux import patching, source
from schedlab.linux.project import Project
from schedlab.linux.tree import Linux
from schedlab.patches import Patch

DISTRIBUTION = """\
# Linux/x86 6.1.0 Kernel Configuration
CONFIG_X86_64=y
CONFIG_X86=y
CONFIG_LOCALVERSION="-theirs"
CONFIG_KERNEL_ZSTD=y
CONFIG_MODULE_SIG=y
# CONFIG_MODULE_SIG_ALL is not set
CONFIG_MODULE_SIG_KEY="certs/signing_key.pem"
CONFIG_SYSTEM_TRUSTED_KEYS="debian/certs/debian-uefi-certs.pem"
CONFIG_SYSTEM_REVOCATION_KEYS="/no/such/revoked.pem"
CONFIG_INITRAMFS_SOURCE="/"
CONFIG_DEBUG_INFO=y
# CONFIG_DEBUG_INFO_NONE is not set
CONFIG_DEBUG_INFO_BTF=y
"""


class Configs(unittest.TestCase):
    def read(self, data, target=arch.X86_64):
        path = Path(self.enterContext(tempfile.TemporaryDirectory())) / "config"
        path.write_bytes(data)
        return user_config.read(path, target)

    def test_every_way_of_saving_reads_alike(self):
        plain = DISTRIBUTION.encode()
        marked = b"\xef\xbb\xbf" + plain.replace(b"\n", b"\r\n")
        wide = DISTRIBUTION.encode("utf-16")
        for data in (gzip.compress(plain), lzma.compress(plain), marked, wide, plain.rstrip()):
            self.assertEqual(self.read(data).render(), DISTRIBUTION.partition("\n")[2])

    def test_what_is_no_config_is_refused(self):
        for data, problem in (
            (b"", "sets no option"),
            (b"CONFIG_SMP=y\n<html>\n", "config:2: not a line"),
            (b'CONFIG_LSM="landl', "config:1: not a line"),
            (gzip.compress(DISTRIBUTION.encode())[:40], "cut short"),
            (b"CONFIG_ARM64=y\n", "for arm64, and --arch is x86_64"),
            (b"CONFIG_X86=y\n", "for i386"),
        ):
            with self.assertRaisesRegex(BadInput, problem):
                self.read(data)

    def test_only_what_would_stop_a_build_changes(self):
        config = user_config.adapt(self.read(DISTRIBUTION.encode()), keep_debug_info=False)
        self.assertEqual(
            user_config.unnamed(config).render().split(),
            [
                *("CONFIG_X86_64=y", "CONFIG_X86=y", 'CONFIG_LOCALVERSION=""'),
                *("CONFIG_KERNEL_ZSTD=y", "CONFIG_MODULE_SIG=y", "CONFIG_MODULE_SIG_ALL=y"),
                *('CONFIG_MODULE_SIG_KEY="certs/signing_key.pem"', 'CONFIG_INITRAMFS_SOURCE="/"'),
                *("CONFIG_DEBUG_INFO_NONE=y", "#", "CONFIG_LOCALVERSION_AUTO", "is", "not", "set"),
            ],
        )
        self.assertEqual(len(config.changes), 4)
        self.assertEqual(sorted(user_config.tools(config.settings)), ["openssl", "zstd"])

    def test_kept_debug_information_needs_pahole(self):
        config = user_config.adapt(self.read(DISTRIBUTION.encode()), keep_debug_info=True)
        self.assertIn("pahole", user_config.tools(config.settings))


class TimeSwitch(unittest.TestCase):
    def test_it_applies_to_the_stock_kernel_and_on_each_series(self):
        cache, project = source.Cache(source.default_cache()), Project()
        if not (cache.tarball.is_file() and (cache.directory / "base").exists()):
            self.skipTest("Linux is not unpacked: run schedlab kernel apply")
        timing = Patch.read(kit.TIME_SWITCH_PATCH)
        for series in ((), *map(project.select, project.all_series()), project.all_series()):
            linux = Linux(cache.base(), patching.result(cache.base(), project.patches(series)))
            patched = linux.patched(timing).overlay
            self.assertIn(b"return timed_finish_task_switch", patched["kernel/sched/core.c"].data)
