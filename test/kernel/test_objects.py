# SPDX-License-Identifier: GPL-2.0-only
"""Finding the objects that a configuration builds from a C file."""

import shutil
import tempfile
import unittest
from pathlib import Path

from scratch import write

from schedlab.kernel import arch
from schedlab.kernel.kbuild import Build, Toolchain
from schedlab.kernel.objects import Objects

MAKEFILES = {
    "build/.config": "CONFIG_ON=y\nCONFIG_MODULE=m\n# CONFIG_OFF is not set\n",
    "kernel/Makefile": "obj-y := core.o \\\n\tunit.o\nobj-$(CONFIG_OFF) += off.o\n"
    "ifdef CONFIG_OFF\nobj-y += guarded.o\nendif\n",
    "kernel/unit.c": '#include "part.c"\n',
    "arch/x86/Makefile": "$(error this one is for the top level)\n",
    "arch/x86/Kbuild": "obj-$(CONFIG_MODULE) += kvm/\nobj-$(CONFIG_OFF) += xen/\n",
    "arch/x86/kvm/Makefile": "intel-y += vmx/vmx.o\namd-y += svm.o\n"
    "obj-$(CONFIG_MODULE) += intel.o\nobj-$(CONFIG_OFF) += amd.o\n",
    "arch/x86/xen/Makefile": "obj-y += pv.o\n",
    "arch/arm64/Kbuild": "obj-y += entry.o\n",
}
OBJECTS = {
    "kernel/core.c": ["kernel/core.o"],
    "kernel/part.c": ["kernel/unit.o"],
    "kernel/off.c": [],
    "kernel/guarded.c": [],
    "arch/x86/kvm/vmx/vmx.c": ["arch/x86/kvm/vmx/vmx.o"],
    "arch/x86/kvm/svm.c": [],
    "arch/x86/xen/pv.c": [],
    "arch/arm64/entry.c": [],
}


@unittest.skipUnless(shutil.which("make"), "make is not installed")
class Lists(unittest.TestCase):
    def test_objects(self):
        tree = Path(self.enterContext(tempfile.TemporaryDirectory()))
        write(tree, MAKEFILES | dict.fromkeys(OBJECTS, ""))
        objects = Objects(Build(tree, tree / "build", Toolchain(arch.X86_64), 1))
        self.assertEqual({name: objects.of(name) for name in OBJECTS}, OBJECTS)
        self.assertEqual(objects.of("kernel/removed.c"), [])
