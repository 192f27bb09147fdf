#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""`kernel measure --host` against a whole Debian in QEMU, with all that can go wrong there.

It builds two kernels from Debian's config and boots them many times, so CTest does not run it.
Other arguments go to unittest: for example `Grub`, or `Kexec.test_from_start_to_comparison`.
"""

import argparse
import json
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from contextlib import ExitStack
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).resolve().parents[2] / "src"))

import debian_guest  # noqa: E402
import debian_image  # noqa: E402

from schedlab import layout, programs  # noqa: E402
from schedlab.kernel import arch  # noqa: E402
from schedlab.kernel.lab import kernels  # noqa: E402

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--arch", choices=debian_image.GRUB, default=arch.HOST.name)
parser.add_argument("--packages", type=Path, help="take these kernels, and build none")
parser.add_argument("--boots", type=int, default=4, help="of each kernel, where nothing goes wrong")
parser.add_argument("--cpus", type=int, default=2)
parser.add_argument("--timeout", type=int, default=600, help="twice what a boot may take")
OPTIONS, REST = parser.parse_known_args()
ARCH = arch.ARCHES[OPTIONS.arch]
INTERRUPTED = 128 + signal.SIGINT
# The test can keep it running, to catch a host in the middle of the kit.
WORKLOAD = "#!/bin/sh\nwhile [ -e /var/tmp/linger ]; do sleep 2; done\n"


class Machine:
    """One guest serves every test, and each must leave it as it was."""

    @classmethod
    def start(cls, stack):
        cls.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        cls.guest = stack.enter_context(debian_guest.running(ARCH, cls.folder, OPTIONS.cpus))
        cls.usual = cls.guest.wait(OPTIONS.timeout)
        cls.guest.shell("systemctl is-system-running --wait", check=False)
        cls.before = cls.guest.fingerprint()
        cls.workload = cls.folder / "my load"
        cls.workload.write_text(WORKLOAD)
        cls.workload.chmod(0o755)


def setUpModule():
    Machine.start(unittest.enterModuleContext(ExitStack()))


class Cases(Machine):
    def setUp(self):
        self.output = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.addCleanup(self.measure, "--undo")

    def measure(self, *arguments, at=None):
        """`at` maps words of a message to what happens when it first shows."""
        command = [layout.PROGRAM, "kernel", "measure", "--json", "--yes", "-o", self.output]
        command += ["--host", debian_guest.NAME, "--ssh-config", self.guest.config]
        command += ["--boot-by", self.method, f"--timeout={OPTIONS.timeout}"]
        command += ["--quick", "--samples=1", "--run", self.workload, "switch", "counters"]
        command += ["--packages", OPTIONS.packages] if OPTIONS.packages else []
        due, self.said = dict(at or {}), ""
        with (
            tempfile.TemporaryFile() as out,
            subprocess.Popen(
                [*command, *arguments], stdout=out, stderr=subprocess.PIPE, text=True
            ) as self.child,
        ):
            for line in self.child.stderr:
                print(time.strftime("%T"), line, end="", flush=True)
                self.said += line
                for words in [words for words in due if words in line]:
                    due.pop(words)()
            self.child.wait()
            out.seek(0)
            self.reply = json.loads(out.read() or "{}")
        if self.child.returncode == 1:
            print(programs.tail(self.guest.console.read_text(errors="replace")), flush=True)
        self.assertEqual(list(due), [], "these never showed")
        return self.child.returncode

    def interrupt(self):
        self.child.send_signal(signal.SIGINT)

    def results(self):
        found = self.output.glob("*/*/boot-*.json")
        return {f"{path.parent.name}/{path.stem}": json.loads(path.read_text()) for path in found}

    def assert_on_usual_kernel(self):
        self.assertEqual(self.guest.shell("uname -r"), self.usual)
        self.assertNotIn("schedlab", self.guest.shell("grub-editenv - list; cat /proc/cmdline"))
        self.assertEqual(self.guest.shell("cat /sys/kernel/kexec_loaded"), "0")

    def assert_as_before(self):
        self.assert_on_usual_kernel()
        self.assertEqual(self.guest.fingerprint() ^ self.before, set())

    def test_from_start_to_comparison(self):
        self.assertEqual(self.measure("--dry-run"), 0)
        self.assertEqual(list(self.output.iterdir()), [])
        self.assertEqual(self.measure(f"--boots={OPTIONS.boots}"), 0)
        results = self.results().values()
        self.assertEqual(len({each["boot"] for each in results}), 2 * OPTIONS.boots)
        releases = [each["kernel"]["release"] for each in sorted(results, key=lambda r: r["date"])]
        self.assertEqual(["-stock" in each for each in releases], [True, False] * OPTIONS.boots)
        for result in results:
            passed = {each["name"] for each in result["experiments"] if each["status"] == "pass"}
            self.assertLessEqual({"switch/plain", "run"}, passed)
        self.assertIn("times are withheld", str(self.reply["hosts"][0]["comparison"]["notes"]))
        self.assert_as_before()

    def test_a_full_boot_partition(self):
        def fill():
            self.guest.shell("fallocate -l $(df -B1 --output=avail /boot | tail -n 1) /boot/full")

        if self.method != "grub":
            self.skipTest("only GRUB's kernels go there")
        self.addCleanup(self.guest.shell, "rm -f /boot/full")
        fill()
        self.assertEqual(self.measure(), 2)
        self.assertIn("/boot has 0 MB free", self.said)
        # Enough for the plan, but not for both kernels.
        self.guest.shell("truncate -s -28M /boot/full && sync")
        self.assertEqual(self.measure(), 1)
        self.assertRegex(self.said, r"(?s)installing.*/boot has \d+ MB free.*is as it was")
        self.guest.shell("rm /boot/full")
        self.assert_as_before()

    # ---- One run meets every mishap in turn, and is resumed after each.

    def resume(self, code, problem, *arguments, at=None):
        kept = self.results()
        self.assertEqual(self.measure("--boots=1", *arguments, at=at), code)
        self.assertIn(problem, self.said)
        self.assertEqual(self.results() | kept, self.results())

    def replace_initramfs(self, data):
        self.guest.shell(f"cat >{self.home}/initrd.img && sync", data)

    def edit_parameters(self, old, new):
        entries = f"{self.home}/entry $(ls /boot/grub/schedlab.cfg 2>/dev/null)"
        self.guest.shell(f"sed -i s/{old}/{new}/ {entries} && sync")

    def drop_the_connection(self):
        waiting = "grep -als 'host.sh.finis[h]' /proc/[0-9]*/cmdline"
        self.guest.shell(f"until {waiting}; do sleep 1; done")
        self.guest.monitor("set_link net off")
        self.assertIn("the connection dropped", self.child.stderr.readline())
        self.guest.monitor("set_link net on")
        self.guest.wait(OPTIONS.timeout)
        self.guest.shell("rm /var/tmp/linger")

    def meet_ctrl_c(self):
        if not OPTIONS.packages:
            self.resume(INTERRUPTED, "interrupted", at={"and its modules": self.interrupt})
        self.resume(INTERRUPTED, "is as it was", at={"installing": self.interrupt})
        self.assert_as_before()
        self.guest.shell("touch /var/tmp/linger")
        self.addCleanup(self.guest.shell, "rm -f /var/tmp/linger")
        for phase in ("rebooting into", "measuring"):
            self.resume(INTERRUPTED, "runs its usual kernel", at={phase: self.interrupt})
            self.assert_on_usual_kernel()
        self.assertEqual(self.results(), {})

    def meet_a_dropped_connection_and_a_panic(self):
        self.replace_initramfs(bytes(4096))
        console = len(self.guest.console.read_bytes())
        self.resume(1, "by itself", at={"measuring": self.drop_the_connection})
        self.assertIn(b"Kernel panic", self.guest.console.read_bytes()[console:])
        self.assertEqual(list(self.results()), ["stock/boot-1"])
        self.assert_on_usual_kernel()

    def meet_a_hang(self):
        folder = self.output / "hang"
        folder.mkdir()
        (folder / "schedlab-guard").symlink_to("init")
        init = "#!/bin/busybox sh\nexec /bin/busybox sleep 1d\n"
        self.replace_initramfs(debian_image.pack_initramfs(ARCH, folder, init))
        self.resume(1, "Last known: boot 1 of 1: rebooting", f"--timeout={OPTIONS.timeout / 4}")
        self.guest.monitor("system_reset")
        self.assertEqual(self.guest.wait(OPTIONS.timeout), self.usual)
        cycle = self.guest.monitor_command("system_reset")
        sooner = f"--timeout={OPTIONS.timeout / 2}"
        self.resume(1, "after the power cycle", sooner, "--power-cycle", cycle)
        self.assert_on_usual_kernel()

    def meet_a_kernel_that_nobody_can_reach(self):
        self.edit_parameters("oops=panic", "systemd.mask=ssh.service")
        self.resume(1, "by itself")
        self.edit_parameters("systemd.mask=ssh.service", "oops=panic")
        self.assert_on_usual_kernel()

    def test_every_mishap(self):
        self.meet_ctrl_c()
        packages = OPTIONS.packages or next(self.output.glob("*/packages"))
        self.home = f"{self.kernels}/{kernels.sides_in(packages)['patched'].name}"
        self.guest.shell(f"cp {self.home}/initrd.img /var/tmp/good")
        self.meet_a_dropped_connection_and_a_panic()
        self.meet_a_hang()
        self.guest.shell(f"mv /var/tmp/good {self.home}/initrd.img")
        self.meet_a_kernel_that_nobody_can_reach()
        self.resume(INTERRUPTED, "added removed", at={"rebooting into the usual": self.interrupt})
        self.assert_as_before()
        self.resume(0, "nothing is left to do")
        self.assertIn("comparison", self.reply["hosts"][0])

    def test_undo_after_the_command_was_killed(self):
        self.assertEqual(self.measure(at={"measuring": lambda: self.child.kill()}), -signal.SIGKILL)
        self.guest.shell("flock /run/schedlab-job true")
        self.assertEqual(self.measure("--undo"), 0)
        self.assertEqual(list(self.results()), ["stock/boot-1"])
        self.assert_as_before()


class Grub(Cases, unittest.TestCase):
    method, kernels = "grub", "/boot/schedlab"


@unittest.skipUnless(ARCH is arch.X86_64, "kexec is tried on x86-64")
class Kexec(Cases, unittest.TestCase):
    method, kernels = "kexec", "/var/lib/schedlab-kernels"


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *REST], verbosity=2)
