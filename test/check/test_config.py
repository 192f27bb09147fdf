# SPDX-License-Identifier: GPL-2.0-only
"""src/env/linux/autoconf.h must stay the configuration of the kernel that the project boots."""

import re
import subprocess
import unittest

from schedlab.kernel import kbuild
from schedlab.layout import PROJECT
from schedlab.linux import source
from schedlab.linux.project import Project, label

HEADERS = PROJECT / "src/env/linux"
LISTED = (HEADERS / "autoconf.h").read_text()
# These say which tools built the kernel, and what they can do.
OF_THE_TOOLS = re.compile(
    r"CONFIG_(CC_(?!OPTIMIZE)|AS_|L?LD_|GCC|CLANG|RUST|PAHOLE|TOOLS_"
    r"|HAVE_KCSAN_COMPILER|INIT_STACK|USE_X86_SEG_SUPPORT)"
)


def defines(text):
    found = re.findall(r"^#define (CONFIG_\w+)\s+(.*)", text, re.MULTILINE)
    return {name: value for name, value in found if not OF_THE_TOOLS.match(name)}


def release(text):
    return re.search(r"6\.12\.\d+", text)[0]


class Config(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.project = Project(PROJECT)
        self.series = self.project.all_series()

    def assert_agrees_with(self, config):
        listed = defines(LISTED)
        for name, value in kbuild.settings(config).items():
            if not OF_THE_TOOLS.match(name):
                expected = {"y": "1", "n": None, "m": None}.get(value, value)
                self.assertEqual(listed.get(name), expected, name)
                self.assertEqual(f"{name}_MODULE" in listed and value == "m", value == "m", name)

    def test_it_has_what_the_fragments_ask_for(self):
        fragments = [self.project.config("common"), self.project.config("x86_64")]
        fragments += self.project.series_configs(self.series, "common")
        self.assert_agrees_with("\n".join(path.read_text() for path in fragments))

    def test_it_is_what_the_latest_build_has(self):
        pattern = f"*/{label(self.series)}/build-x86_64-gcc/include/generated/autoconf.h"
        built = sorted(source.default_cache().glob(pattern), key=lambda path: path.stat().st_mtime)
        if not built:
            self.skipTest("needs `schedlab kernel build --arch x86_64`")
        text = built[-1].read_text()
        listed, real = defines(LISTED), defines(text)
        if release(text) != release(LISTED):
            # Another point release has a few other symbols.
            known = kbuild.settings((built[-1].parents[2] / ".config").read_text())
            listed = {name: value for name, value in listed.items() if name in known}
            real = {name: value for name, value in real.items() if name in listed}
        self.assertEqual(listed, real, f"Copy these lines from {built[-1]}")

    def test_the_macros_that_read_it(self):
        for condition in (
            "IS_ENABLED(CONFIG_SMP) && IS_BUILTIN(CONFIG_SMP) && IS_REACHABLE(CONFIG_SMP)",
            "IS_ENABLED(CONFIG_SCF_TORTURE_TEST) && IS_MODULE(CONFIG_SCF_TORTURE_TEST)",
            "!IS_REACHABLE(CONFIG_SCF_TORTURE_TEST) && !IS_MODULE(CONFIG_SMP)",
            "!IS_ENABLED(CONFIG_PREEMPT_RT) && !IS_ENABLED(CONFIG_HZ) && CONFIG_HZ == 250",
        ):
            code = f'#if !({condition})\n#error\n#endif\n_Static_assert({condition}, "");\n'
            command = ["gcc", "-fsyntax-only", "-include", HEADERS / "kconfig.h", "-xc", "-"]
            self.assertEqual(subprocess.run(command, input=code, text=True).returncode, 0)
