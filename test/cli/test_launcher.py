# SPDX-License-Identifier: GPL-2.0-only
"""./run in a tiny project, with real CMake. The package manager and sudo are stubs."""

import os
import re
import shutil
import subprocess
import sys
import unittest

from scratch import script
from support import ROOT, CommandTest, on_terminal

REAL_TOOLS = """awk bash cat chmod cmake cp ctest cut dirname env flock getent grep mkdir ninja
    nproc readlink rm setpriv sh stat tee touch tr true uname"""

PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(tiny NONE)
option(SCHEDLAB_BENCH "" ON)
option(SCHEDLAB_TESTS "" ON)
file(APPEND ${CMAKE_BINARY_DIR}/configured "${SCHEDLAB_BENCH} ${SCHEDLAB_TESTS}\\n")
add_custom_command(OUTPUT bin/schedlab DEPENDS program COMMAND sh ${CMAKE_SOURCE_DIR}/compile
                   COMMAND cp ${CMAKE_SOURCE_DIR}/program bin/schedlab VERBATIM)
add_custom_target(replay_engine DEPENDS bin/schedlab)
set(SCHEDLAB_PYTHON {python} CACHE FILEPATH "")
if(SCHEDLAB_BENCH)
  if(EXISTS ${CMAKE_SOURCE_DIR}/no-bench)
    message(FATAL_ERROR "no benchmarks today")
  endif()
  add_custom_target(schedlab-bench COMMAND touch bench-built DEPENDS bin/schedlab)
endif()
if(SCHEDLAB_TESTS)
  enable_testing()
  add_test(NAME good COMMAND true)
  add_test(NAME bad COMMAND sh -c "exit 1")
  add_test(NAME unit.Suite.Case COMMAND true)
  add_custom_target(for-good COMMAND touch good-built)
  add_custom_target(unit COMMAND touch unit-built)
  add_custom_target(for-the-rest ALL COMMAND touch rest-built)
  file(WRITE ${CMAKE_BINARY_DIR}/unit.cc "TEST(Suite, Case)\\nTEST_F(Suite,\\n Fresh)")
  file(WRITE ${CMAKE_BINARY_DIR}/test-needs.txt
       "good\\tfor-good\\nunit\\tunit\\t${CMAKE_BINARY_DIR}/unit.cc\\n")
endif()
""".replace("{python}", sys.executable)

SIM = "gcc libc6-dev cmake ninja-build pkg-config libjson-c-dev libzstd-dev zlib1g-dev"
SIM += " liblzma-dev libtracecmd-dev libtraceevent-dev libtracefs-dev python3 git"
BENCH = "g++ libbenchmark-dev libhwloc-dev python3-pyelftools"


class Launcher(CommandTest):
    def setUp(self):
        super().setUp()
        self.checkout = self.tmp / "my checkout"
        self.build = self.checkout / "build/release"
        self.program = self.checkout / "run"
        self.bin = self.tmp / "bin"
        self.env = {"PATH": str(self.bin), "STATE": str(self.tmp)}

        script(self.checkout / "program", 'echo "$PWD"; printf "[%s]" "$@"; cat')
        script(self.checkout / "compile", "cat; echo noise; echo once >>compiled")
        (self.checkout / "CMakeLists.txt").write_text(PROJECT)
        (self.checkout / "kernel").mkdir()
        (self.checkout / "kernel/packages.txt").write_text(
            "# a comment\ncommon flex\nx86_64 gcc-x\narm64 gcc-a\narm gcc-b\nmatrix sparse\n"
            "arm64-guest qemu-a\narm-guest qemu-a\npackage kmod\ndeb rsync\nsource xz\nkit ccache\n"
        )
        (self.checkout / "test/support").mkdir(parents=True)
        for name in "run", "CMakePresets.json", "test/support/needed_targets.py":
            shutil.copy(ROOT / name, self.checkout / name)

        self.set_user(0)
        # Whichever packages the launcher names, they are among its words.
        self.set_installed(" ".join(re.findall(r"\w[\w+.-]*", self.program.read_text())))
        script(self.bin / "dpkg-query", 'cat "$STATE/installed"')
        script(self.bin / "sudo", 'echo "sudo $1" >>"$STATE/calls"; "$@"')
        self.set_apt("")
        for name in REAL_TOOLS.split():
            (self.bin / name).symlink_to(shutil.which(name))

    def set_user(self, uid):
        script(self.bin / "id", f"echo {uid}")

    def set_installed(self, packages, others=""):
        lines = "".join(f"installed {name}  \n" for name in packages.split())
        (self.tmp / "installed").write_text(lines + others)

    def set_apt(self, then):
        script(self.bin / "apt-get", f'cat; shift 2; echo "$*" >>"$STATE/calls"; {then}')

    def calls(self):
        path = self.tmp / "calls"
        lines = path.read_text().splitlines() if path.exists() else []
        return [" ".join(word for word in line.split() if word[0] != "-") for line in lines]

    def missing(self, *args):
        message = self.assert_refused("apt-get install", "--no-install", *args)
        return message.splitlines()[0].removeprefix("run: missing packages: ")


class Building(Launcher):
    def test_passes_everything_through_quietly(self):
        output = self.text("sim", "-", "a b", "", stdin=b"a trace")
        self.assertEqual(output, f"{self.tmp}\n[sim][-][a b][]a trace")
        self.assertEqual(self.calls(), [])

    def test_through_a_link(self):
        (self.tmp / "link").symlink_to("my checkout/run")
        self.program = self.tmp / "link"
        self.assertIn("[sim]", self.text("sim"))

    def test_exit_code_is_the_commands(self):
        script(self.checkout / "program", "exit 3")
        self.text("sim", status=3)

    def test_options_only_ever_go_on(self):
        self.text("sim")
        self.assertFalse((self.build / "bench-built").exists())
        for args in [], ["sim"], ["test", "good"], ["bench"], ["sim"]:
            self.text(*args)
        self.assertTrue((self.build / "bench-built").exists())
        self.assertEqual((self.build / "configured").read_text(), "OFF OFF\nON OFF\nON ON\n")
        self.assertEqual((self.build / "compiled").read_text(), "once\n")

    def test_failed_build_shows_why_and_runs_nothing(self):
        self.text("sim")
        script(self.checkout / "compile", "echo syntax error; exit 1")
        (self.build / "bin/schedlab").unlink()
        self.assert_refused("syntax error", "sim")

    def test_failed_option_does_not_stick(self):
        (self.checkout / "no-bench").touch()
        self.text("sim")
        self.assert_refused("no benchmarks today", "bench")
        self.text("sim")

    def test_moved_checkout(self):
        self.text("sim")
        self.program = self.checkout.rename(self.tmp / "elsewhere") / "run"
        self.assertIn("[sim]", self.text("sim"))

    def test_several_at_once(self):
        options = {"env": self.env, "stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
        runs = [subprocess.Popen([self.program, "sim"], **options) for _ in range(4)]
        self.assertEqual([run.wait() for run in runs], [0] * 4)
        self.assertEqual((self.build / "configured").read_text(), "OFF OFF\n")
        self.assertEqual((self.build / "compiled").read_text(), "once\n")

    def test_ctest(self):
        self.assertIn("0 tests failed out of 1", self.text("test", "good"))
        self.run_command("test", status=1)
        self.assert_refused("no test matches 'absent'", "test", "absent")
        self.assert_refused("one pattern", "test", "good", "bad")

    def test_only_what_the_tests_need_is_built(self):
        for pattern, status, built in (
            ("good", 0, ["good"]),
            ("Suite.Case", 0, ["unit"]),
            ("good|Fresh", 0, ["good", "unit"]),
            ("bad", 1, ["rest"]),
        ):
            self.run_command("test", pattern, status=status)
            marks = sorted(self.build.glob("*-built"))
            self.assertEqual([mark.name.removesuffix("-built") for mark in marks], built)
            for mark in marks:
                mark.unlink()

    def test_help_builds_nothing(self):
        self.assertRegex(self.text("--help"), "^Example: ")
        self.assertRegex(self.text("test", "--help"), "^Example: ")
        self.assertFalse(self.build.exists())

    @unittest.skipUnless(os.geteuid() == 0, "only root can become another user")
    def test_sudo_leaves_nothing_to_root(self):
        nobody = 65534
        self.tmp.chmod(0o755)
        for path in self.checkout, *self.checkout.rglob("*"):
            os.chown(path, nobody, nobody)
        self.env |= {"SUDO_UID": str(nobody), "SUDO_GID": str(nobody)}
        self.text("test", "good")
        self.text("sim")
        self.assertEqual({path.lstat().st_uid for path in self.checkout.rglob("*")}, {nobody})


class Installing(Launcher):
    def setUp(self):
        super().setUp()
        self.set_installed(SIM.replace("libzstd-dev", ""), "config-files libzstd-dev  \n")

    def test_each_command_asks_for_its_own(self):
        self.assertEqual(self.missing("sim"), "libzstd-dev")
        self.assertEqual(self.missing("bench", "--help"), f"libzstd-dev {BENCH}")
        self.assertIn(f"{BENCH} libboost-dev", self.missing("bench"))
        self.assertNotIn("linux-source", self.missing())
        self.assertIn(BENCH, self.missing())
        self.assertNotIn("libgtest-dev", self.missing())
        self.assertIn("libgtest-dev", self.missing("test"))
        self.assertEqual(self.calls(), [])

    def test_build_tools_too(self):
        self.set_installed("")
        for name in "cmake", "ninja":
            (self.bin / name).unlink()
        self.assertEqual(self.missing("sim"), SIM)

    def test_kernel_packages_follow_the_architecture(self):
        self.set_installed(SIM, "installed compiler other (= 1), gcc-a \n")
        for command, packages in (
            ("boot --arch arm64", "flex qemu-a"),
            ("boot --arch=arm", "flex gcc-b qemu-a"),
            ("boot --arch=vax", ""),
            ("boot --help", ""),
            ("apply", "xz"),
            ("matrix --arch=arm64", "flex sparse"),
            ("package --arch=arm", "flex gcc-b kmod rsync"),
            ("package --no-deb --arch=arm", "flex gcc-b kmod"),
            ("package --arch=arm --configure-only", "flex gcc-b"),
            ("measure --arch=arm --host box", "flex gcc-b kmod"),
            ("package --arch=arm --kit-only", "gcc-b xz ccache"),
        ):
            missing = self.missing("kernel", *command.split()).split()
            self.assertEqual([n for n in missing if "python3" not in n], packages.split(), command)

    def test_as_root(self):
        done = self.run_command("sim", stdin=b"a trace")
        self.assertEqual(self.calls(), ["install libzstd-dev"])
        self.assertEqual(done.stdout.decode(), f"{self.tmp}\n[sim]a trace")

    def test_through_sudo(self):
        self.set_user(1000)
        self.run_command("sim")
        self.assertEqual(self.calls(), ["sudo true", "sudo env", "install libzstd-dev"])
        (self.bin / "sudo").unlink()
        self.assert_refused("without root or sudo", "sim")

    def test_updates_the_lists_when_needed(self):
        self.set_apt('grep -q update "$STATE/calls"')
        self.run_command("sim")
        self.assertEqual(self.calls(), ["install libzstd-dev", "update", "install libzstd-dev"])

    def test_goes_on_without_a_kernel_source_that_apt_does_not_offer(self):
        (self.checkout / "kernel/packages.txt").write_text("common linux-source-6.12 flex\n")
        self.set_installed(f"{SIM} {BENCH}")
        script(self.bin / "apt-cache", "true")
        self.assertIn("linux-source-6.12 ", self.missing("inlining", "--kernel"))
        script(self.bin / "apt-cache", '[ "$2" = linux-source ]')
        self.assertNotIn("linux-source", self.missing("inlining", "--kernel"))

    def test_learns_that_from_the_update(self):
        (self.checkout / "kernel/packages.txt").write_text("common linux-source-6.12 flex\n")
        self.set_installed(f"{SIM} {BENCH}")
        script(self.bin / "apt-cache", '[ "$2" = linux-source ] && grep update "$STATE/calls"')
        self.set_apt('case "$*" in *linux-source*) exit 100; esac')
        self.run_command("inlining", "--kernel")
        first, update, second = self.calls()
        self.assertIn(" linux-source-6.12 ", first)
        self.assertEqual((update, second), ("update", first.replace(" linux-source-6.12", "")))

    def test_bench_needs_a_kernels_tools_only_for_a_tree(self):
        self.set_installed(f"{SIM} {BENCH}")
        self.assertEqual(self.missing("bench"), "libboost-dev")
        for command in "bench", "inlining":
            self.assertIn("flex bison", self.missing(command, "--linux", "7.3"))

    def test_failed_install(self):
        self.set_apt("echo no network; exit 100")
        self.assert_refused("no network", "sim")

    def test_asks_on_a_terminal(self):
        script(self.checkout / "program", "")
        status, output = on_terminal([self.program, "sim"], self.env, typed=b"n\n")
        self.assertEqual((status, self.calls()), (2, []))
        self.assertIn(b"[Y/n]", output)
        status, _ = on_terminal([self.program, "sim"], self.env, typed=b"\n")
        self.assertEqual((status, self.calls()), (0, ["install libzstd-dev"]))

    def test_another_system(self):
        (self.bin / "dpkg-query").unlink()
        for name in "cc", "python3", "git":
            script(self.bin / name, "")
        script(self.bin / "pkg-config", '[ "$2" != json-c ]')
        self.assert_refused("missing packages: libjson-c-dev\n", "sim")
        script(self.bin / "pkg-config", "")
        self.text("sim")
        self.assertEqual(self.calls(), [])
