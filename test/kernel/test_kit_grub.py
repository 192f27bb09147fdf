# SPDX-License-Identifier: GPL-2.0-only
"""kit/grub.sh with Debian's GRUB scripts, in a mock root. It sees nothing of the host but /usr."""

import platform
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import mock_root
from mock_host import PATCHED, STOCK, USUAL
from scratch import write

from schedlab.errors import CommandError
from schedlab.kernel import arch, kit
from schedlab.linux import debian

PACKAGES = ["grub-common", "grub2-common", *(["grub-pc-bin"] if arch.X86_64.native else [])]
UUID = "11111111-2222-4333-8444-555555555555"
CMDLINE = f'BOOT_IMAGE=/boot/vmlinuz-{USUAL} root=UUID=1-2 ro "acpi_osi=Windows 2009" a=$b;c -- 3'

# What would look at the host's disks and kernel answers from /mock.
MOCKS = {
    "usr/sbin/grub-probe": """
        target=$(echo "$*" | sed -E 's/.*(--target=|-t )([a-z_]*).*/\\2/')
        cat /mock/$target 2>/dev/null || true""",
    "usr/bin/df": "echo; echo 0 0 0 9999999",
    "usr/bin/grub-mkrelpath": 'echo "$1"',
    "usr/bin/uname": f'[ "$1" = -r ] && cat /mock/release || echo {platform.machine()}',
    "usr/sbin/mkinitramfs": """
        echo "for $3" >"$2"
        test -d /lib/modules/$3/kernel && test -f /boot/config-$3 && ! test -e /mock/full""",
}
FILES = {
    "mock/device": "/dev/sda1\n",
    "mock/fs": "ext2\n",
    "mock/fs_uuid": f"{UUID}\n",
    "mock/release": f"{USUAL}\n",
    "proc/cmdline": f"{CMDLINE}\n",
    "etc/default/grub": "GRUB_DEFAULT=0\nGRUB_TERMINAL=serial\nGRUB_TIMEOUT=0\n",
    f"boot/vmlinuz-{USUAL}": "usual",
    f"lib/modules/{USUAL}/modules.dep": "",
}
MAKE_DISK = f"""
cp -r /usr/lib/grub/i386-pc /boot/grub/ && mkdir /mock/root && cp -r /boot /mock/root/
grub-mkimage -O i386-pc -p '(hd0)/boot/grub' -o /mock/core biosdisk ext2
cat /boot/grub/i386-pc/lnxboot.img /mock/core >/mock/grub
/host/sbin/mke2fs -q -t ext4 -U {UUID} -d /mock/root /mock/disk 16M
"""
QEMU = (
    "timeout 300 qemu-system-x86_64 -nodefaults -nic none -display none -serial stdio "
    "-kernel mock/grub -drive file=mock/disk,format=raw"
)


class Grub(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        mock_root.require_namespaces()
        cls.template = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        try:
            debian.unpack(PACKAGES, arch.HOST.debian, cls.template)
        except CommandError as error:
            raise unittest.SkipTest(error.problem) from None
        shutil.rmtree(cls.template / "usr/share/locale")
        for name in ("05_debian_theme", "20_linux_xen", "30_os-prober", "30_uefi-firmware"):
            (cls.template / "etc/grub.d" / name).unlink()
        write(cls.template, FILES)
        mock_root.write_programs(cls.template, MOCKS)
        for release in (STOCK, PATCHED):
            made = (Path(arch.HOST.image).name, "config", f"lib/modules/{release}/kernel/a.ko")
            write(cls.template / "packages" / release, dict.fromkeys(made, release))
        for name in ("grub.sh", "kernels.sh"):
            shutil.copy(kit.SOURCES / name, cls.template)
        mock_root.lend_programs(cls.template, Path("/usr/bin").iterdir())
        (cls.template / "boot/grub").mkdir()
        mock_root.enter(cls.template, "update-grub; grub-editenv - create").check_returncode()

    def setUp(self):
        # Each test has its own copy of the folders that may change.
        self.root = self.template
        kept = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name in ("boot", "etc", "lib/modules", "mock"):
            shutil.copytree(self.root / name, kept / name, symlinks=True)
            self.addCleanup(shutil.move, kept / name, self.root / name)
            self.addCleanup(shutil.rmtree, self.root / name)

    def shell(self, script):
        done = mock_root.enter(self.root, script)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def refused(self, arguments, problem):
        before = mock_root.state(self.root)
        done = mock_root.enter(self.root, f"sh grub.sh {arguments}")
        self.assertNotEqual(done.returncode, 0)
        self.assertIn(problem, done.stderr)
        self.assertEqual(mock_root.state(self.root), before)

    def add_both(self):
        for release in (STOCK, PATCHED):
            self.shell(f"sh grub.sh add packages/{release} isolcpus=3")

    def read(self, name):
        return (self.root / "boot/grub" / name).read_text()

    def test_only_the_test_entries_have_the_parameters(self):
        usual = self.read("grub.cfg")
        self.add_both()
        self.shell("sh grub.sh next stock")
        self.assertEqual(self.shell("grub-editenv - list"), f"next_entry=linux-{STOCK}\n")
        self.assertEqual(self.read("custom.cfg"), "source $prefix/schedlab.cfg\n")
        self.assertEqual(self.read("grub.cfg"), usual)
        entries = self.read("schedlab.cfg")
        self.assertEqual(re.findall("--id 'linux-(.*)'", entries), [PATCHED, STOCK])
        image, *words = shlex.split(re.findall("if linux (.*); then", entries)[1])
        self.assertEqual(Path(self.root, image.lstrip("/")).read_text(), STOCK)
        usual_words = ["root=UUID=1-2", "ro", "acpi_osi=Windows 2009", "a=$b;c"]
        self.assertEqual(words, [*usual_words, "panic=10", "isolcpus=3", "--", "3"])

    def test_a_later_security_kernel_becomes_the_default(self):
        self.add_both()
        self.shell("echo newer >/boot/vmlinuz-6.1.0-10-any; update-grub")
        config = self.read("grub.cfg")
        self.assertIn('set default="0"', config)
        self.assertIn("vmlinuz-6.1.0-10-any", re.findall(r"\tlinux\t.*", config)[0])
        self.assertNotRegex(config, "schedlab|isolcpus|panic")
        self.shell("sh grub.sh next inline")
        self.assertEqual(self.shell("grub-editenv - list"), f"next_entry=linux-{PATCHED}\n")

    def test_one_step_undoes_everything(self):
        for own in ({}, {"custom.cfg": "menuentry mine { true; }\n"}):
            write(self.root / "boot/grub", own)
            before = mock_root.state(self.root)
            self.add_both()
            self.shell("sh grub.sh next stock; sh grub.sh undo; sh grub.sh undo")
            self.assertEqual(mock_root.state(self.root), before)

    def test_a_grub_that_cannot_forget_is_refused_before_any_change(self):
        for name, value in (("abstraction", "lvm"), ("abstraction", "diskfilter"), ("fs", "btrfs")):
            with self.subTest(value):
                write(self.root / "mock", {"abstraction": "", "fs": "ext2"} | {name: value})
                self.refused(f"add packages/{STOCK}", f"/boot/grub is on {value}")

    def test_a_failed_step_takes_the_earlier_ones_back(self):
        self.shell(f"sh grub.sh add packages/{STOCK}; touch /mock/full")
        self.refused(f"add packages/{PATCHED}", "was not added")
        self.refused("next inline", "no kernel that was added")

    def test_what_is_not_ours_is_left_alone(self):
        self.refused("add packages", "not a kernel from")
        self.shell(f"mkdir /lib/modules/{STOCK}")
        self.refused(f"add packages/{STOCK}", "exists already")
        self.shell(f"sh grub.sh add packages/{PATCHED}; grub-reboot 1")
        self.refused("next inline", "another entry is set")
        self.shell("sh grub.sh undo")
        self.assertEqual(self.shell("grub-editenv - list"), "next_entry=1\n")
        self.assertEqual(self.shell("ls /lib/modules").split(), [USUAL, STOCK])

    def test_the_parameters_never_come_from_a_test_kernel(self):
        write(self.root, {"mock/release": STOCK})
        self.refused(f"add packages/{PATCHED}", "boot the usual kernel first")

    @unittest.skipUnless(arch.X86_64.native and shutil.which(arch.X86_64.qemu), "no QEMU for x86")
    def test_grub_tries_the_entry_once_and_then_the_usual_one(self):
        self.add_both()
        self.shell(f"sh grub.sh next stock; {MAKE_DISK}")
        booted = []
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
        with subprocess.Popen(QEMU.split(), cwd=self.root, **streams) as qemu:
            # The mock kernel cannot be loaded, so its entry has to reboot.
            while len(booted) < 2 and (line := qemu.stdout.readline()):
                booted += re.findall("Booting `(.*)'", line.decode(errors="replace"))
            qemu.terminate()
        self.assertEqual(booted, [STOCK, "GNU/Linux"])
