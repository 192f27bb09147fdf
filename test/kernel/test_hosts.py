# SPDX-License-Identifier: GPL-2.0-only
"""`kernel measure --host` against mock machines. boot_hosts.py does the same with real boots."""

import io
import os
import shutil
from pathlib import Path
from unittest import mock

from mock_host import IMAGE, PATCHED, STOCK, USUAL, HostCase, write_kernels
from scratch import write
from toy import MAKEFILE, ToyCase

from schedlab.errors import BadInput
from schedlab.linux import source

QUESTIONS = {"identify", "choose", "config", "modules"}
# The command runs in this process. It needs a moment to see the signal.
CTRL_C = f"kill -INT {os.getpid()}; sleep 0.3"


class Planning(HostCase):
    def refused(self, problem, *arguments, **options):
        before = self.box.state()
        with self.assertRaises(BadInput) as caught:
            self.measure(*arguments, **options)
        self.assertIn(problem, f"{caught.exception.problem} {caught.exception.hint}")
        self.assertEqual((self.box.state(), self.box.read("boots")), (before, []))
        self.assertFalse(self.output.exists())

    def test_a_dry_run_only_asks_questions(self):
        plan = self.measure("--dry-run", "--boots=2")
        self.assertEqual(plan["boots"], ["stock-1", "patched-1", "stock-2", "patched-2"])
        self.assertEqual((plan["boot_by"], plan["release"]), ("grub", USUAL))
        self.assertLessEqual(set(self.box.read("steps")), QUESTIONS)
        self.assert_as_before()
        self.assertFalse(self.output.exists())

    def test_nothing_changes_without_a_yes(self):
        with mock.patch("os.isatty", return_value=False):
            self.refused("Give --yes", yes=False)
        with mock.patch("os.isatty", return_value=True), mock.patch("sys.stdin", io.StringIO("\n")):
            self.refused("nothing was changed", yes=False)
        self.assertRegex(self.said, r"(?s)REBOOT 2 times.*Go ahead\?")

    def test_a_boot_that_might_not_be_one_time_is_refused(self):
        self.box.set("fs", "btrfs")
        self.assertEqual(self.measure("--dry-run")["boot_by"], "kexec")
        self.refused("GRUB cannot forget", "--boot-by=grub")
        write(self.box.root, {"sys/kernel/kexec_loaded": "1\n"})
        self.refused("another kernel is loaded")

    def test_a_host_that_might_not_come_back_is_refused(self):
        for name, text, problem in (
            ("sys/kernel/security/lockdown", "none [integrity]", "Secure Boot"),
            ("sys/class/block/dm-0/dm/uuid", "CRYPT-LUKS2-1", "passphrase"),
            ("mock/free/boot/kb", "20000", "/boot has 19 MB free"),
            (".dockerenv", "", "a container"),
            (f"lib/modules/{STOCK}", "", "installed by hand"),
            ("mock/down", "Host key verification failed.", "does not trust"),
        ):
            with self.subTest(problem):
                write(self.box.root, {name: text})
                self.refused(problem, "--boot-by=grub")
                (self.box.root / name).unlink()

    def test_the_wrong_machine_is_refused(self):
        self.refused("are the same machine", "--host", "box", "--host", "me@box")
        self.refused("nowhere: ssh cannot reach", "--host", "box", "--host", "nowhere")
        self.refused("not a host's name", "--host=-oProxyCommand=true")
        self.refused("the same for every host", "--host=a", "--power-cycle=true")
        boot_id = "proc/sys/kernel/random/boot_id"
        write(self.box.root, {boot_id: Path("/", boot_id).read_text()})
        self.refused("it is this machine")

    def test_nonsense_from_a_host_is_refused(self):
        write(self.box.root, {"var/lib/schedlab-measure/owner": "../../elsewhere"})
        self.refused("owner makes no sense", "--undo")
        self.box.set("release", "$(reboot)")
        self.refused("release makes no sense")


class Running(HostCase):
    def test_each_way_to_boot_side_by_side(self):
        fedora, old = self.add_host("fedora", family="rpm"), self.add_host("old")
        old.set("fs", "btrfs")
        self.measure("--host", "box", "--host", "fedora", "--host", "old")
        for host, reply in zip((self.box, fedora, old), self.hosts, strict=True):
            self.assertEqual(host.read("boots"), [STOCK, PATCHED, "usual"])
            self.assertIn(PATCHED, reply["comparison"]["conditions"][2])
            self.assertIn("madvise", Path(reply["output"], "cover-letter.txt").read_text())
            self.assert_as_before(host)
        self.assertIn("by kexec", self.said)

    def test_a_raspberry_pi_asks_for_tryboot_from_its_own_kernel(self):
        pi = self.add_host("pi", machine="aarch64")
        write(pi.root, {"sys/firmware/devicetree/base/model": "Raspberry Pi 4 Model B"})
        write(pi.root / "boot/firmware", {"config.txt": "", "cmdline.txt": "root=/dev/sda1\n"})
        pi.before = pi.state()
        write_kernels(self.packages, "Image")
        self.measure("--host", "pi")
        self.assertEqual(pi.read("boots"), [STOCK, "usual", PATCHED, "usual"])
        self.assert_as_before(pi)

    def test_the_real_kit_times_a_workload(self):
        no_linux = source.Cache(Path(), Path("no-such-tarball"))
        self.kit.side_effect = lambda machine, _: self.build_kit(machine, no_linux)
        workload = self.lab / "it's $mine"
        workload.write_text("#!/bin/sh\nuname -r >>/mock/ran\n")
        workload.chmod(0o755)
        reply = self.measure("run", "--run", workload, "--samples=1", "--platform=virtual")
        self.assertEqual([row["name"] for row in reply["comparison"]["comparisons"]], ["run"])
        self.assertEqual(self.box.read("ran"), [STOCK, PATCHED])

    def test_a_kernel_that_would_lose_the_root_or_the_network_never_boots(self):
        self.box.set("unpacked", "ahci\n")
        self.assertIn(f"initramfs of {PATCHED} has no ahci", self.measure(code=1)["hint"])
        self.box.set("unpacked")
        next(self.packages.glob(f"{STOCK}/**/e1000e.ko")).unlink()
        self.assertIn(f"{STOCK} has no e1000e", self.measure(code=1)["hint"])
        self.assertEqual(self.box.read("boots"), [])
        self.assert_as_before()

    def test_a_boot_loader_that_does_not_forget_is_caught(self):
        self.box.set("never-forgets")
        self.assertIn("did not forget", self.measure(code=1)["error"])
        self.assertEqual(self.box.read("boots"), [STOCK, "usual"])


class Resuming(HostCase):
    def test_after_a_panic_only_the_missing_boots_run(self):
        self.box.set(f"panics-{PATCHED}")
        self.assertIn(f"came back on {USUAL}, by itself", self.measure(code=1)["hint"])
        kept = self.results()
        self.assertEqual(list(kept), ["stock/boot-1.json"])
        with self.assertRaisesRegex(BadInput, "another run"):
            self.measure("--samples=2")

        self.box.unset(f"panics-{PATCHED}")
        self.measure("--boots=2")
        self.assertEqual(self.box.read("boots")[2:], [PATCHED, STOCK, PATCHED, "usual"])
        self.assertEqual(self.results() | kept, self.results())
        self.assert_as_before()
        self.assertIn("comparison", self.measure("--boots=2", yes=False))
        self.assertEqual(len(self.box.read("boots")), 6)

    def test_a_hang_is_reported_or_ended_by_the_power_cycle(self):
        self.box.set(f"hangs-{STOCK}")
        hint = self.measure("--timeout=0.2", code=1)["hint"]
        self.assertIn(f"Last known: boot 1 of 1: rebooting into {STOCK}", hint)
        self.box.unset("down")
        cycle = f"test {{}} = root@box && {self.box.reset_command}"
        hint = self.measure("--timeout=0.2", "--power-cycle", cycle, code=1)["hint"]
        self.assertIn("after the power cycle", hint)
        self.measure("--undo")
        self.assert_as_before()

    def test_power_is_not_cut_from_a_usual_kernel_or_a_host_that_answers(self):
        for step, said in (("claim", "timed out"), ("start", "Permission denied")):
            self.box.set(f"on-{step}", f'echo {said} >"$root/mock/down"')
            self.measure("--timeout=0.2", "--power-cycle", f"touch {self.lab}/cut", code=1)
            self.box.unset("down")
            self.assertFalse((self.lab / "cut").exists())

    def test_every_step_survives_a_lost_answer(self):
        self.box.set("on-status", 'mkdir "$root/mock/flaky"')
        self.measure("--timeout=1")
        lost = {path.name for path in (self.box.root / "mock/flaky").iterdir()}
        self.assertLessEqual({"status", "choose_next", "start", "finish", "result"}, lost)
        self.assertEqual(self.box.read("boots"), [STOCK, PATCHED, "usual"])
        self.assertEqual(len(self.results()), 2)
        self.assert_as_before()

    def test_ctrl_c_in_each_phase_leads_to_the_usual_kernel(self):
        self.box.set(f"during-{STOCK}", "exec sleep 60")
        for step in ("upload", "choose_next", "finish"):
            with self.subTest(step):
                self.box.set(f"on-{step}", CTRL_C)
                self.assertRaises(KeyboardInterrupt, self.measure)
                self.assertEqual(self.box.read("release"), [USUAL])
                self.assertEqual((self.box.root / "boot/grub/grubenv").read_text(), "#\n")
        self.box.unset(f"during-{STOCK}")
        self.box.set("on-result", CTRL_C)
        self.assertRaises(KeyboardInterrupt, self.measure)
        self.assertEqual(list(self.results()), ["stock/boot-1.json"])

    def test_undo_rescues_a_finished_result(self):
        self.box.set("on-result", 'echo timed out >"$root/mock/down"')
        self.measure("--timeout=0.2", code=1)
        self.box.unset("down")
        self.assertEqual(self.results(), {})
        self.measure("--undo")
        self.assertEqual(list(self.results()), ["stock/boot-1.json"])
        self.assert_as_before()

    def test_a_result_that_was_cut_short_is_no_boot(self):
        self.box.set(f"during-{STOCK}", """echo '{"complete": false}' >"$2"; echo oh; exit""")
        reply = self.measure(code=1)
        self.assertEqual((reply["error"], reply["hint"][:2]), ("the kit did not finish", "oh"))
        self.assertEqual(list(self.results()), ["stock/boot-1.cut"])


RULES = f"""
olddefconfig localmodconfig {IMAGE.name} dtbs_install: ;
RELEASE = 6.12.5$(LOCALVERSION)
include/config/kernel.release:
\tmkdir -p $(O)/include/config && echo $(RELEASE) >$(O)/$@
all:
\tcd $(O) && mkdir -p {IMAGE.parent} && echo new | tee System.map >{IMAGE}
modules_install:
\tmkdir -p $(INSTALL_MOD_PATH)/lib/modules/$(RELEASE)/kernel
\tcd $(INSTALL_MOD_PATH)/lib/modules/$(RELEASE)/kernel && touch ahci.ko ext4.ko e1000e.ko
"""


class Building(HostCase, ToyCase):
    def setUp(self):
        super().setUp()
        if not shutil.which("make"):
            self.skipTest("make is not installed")
        write(self.linux, {"Makefile": MAKEFILE + RULES})
        self.put_under_git()
        self.enterContext(mock.patch("schedlab.kernel.kbuild.Toolchain.require"))
        self.enterContext(mock.patch("schedlab.kernel.user_config.tools", return_value={}))

    def test_both_kernels_come_from_the_hosts_config_and_an_edit_starts_a_new_run(self):
        lines = ("MODULES=y", 'LSM="a,b"', 'X="$(shell false)"', 'INITRAMFS_SOURCE="/etc"')
        write(self.box.root, {f"boot/config-{USUAL}": "".join(f"CONFIG_{x}\n" for x in lines)})
        write(self.linux, {"kernel/core.c": "edited\n"})
        words = self.words("--tree", self.linux, "--cache", self.cache.root, "--yes")
        code, reply = self.command(*words)
        self.assertEqual(code, 0, self.messages.getvalue())
        releases = ["6.12.5-schedlab-base", "6.12.5-schedlab-tree.edited"]
        self.assertEqual(self.box.read("boots"), [*releases, "usual"])
        config = Path(reply["hosts"][0]["output"], "packages", releases[1], "config").read_text()
        self.assertIn('CONFIG_LSM="a,b"', config)
        self.assertNotRegex(config, "shell|/etc")

        self.assertEqual(self.command(*words, "--dry-run")[1]["hosts"][0]["boots"], [])
        write(self.linux, {"kernel/core.c": "edited again\n"})
        self.assertEqual(len(self.command(*words, "--dry-run")[1]["hosts"][0]["boots"]), 2)
