#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Package a small patched kernel, take it out of the .deb, boot it and run the kit in it.

It builds a kernel, so CTest does not run it. Usage: test/kernel/boot_package.py [ARCH]
"""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.dont_write_bytecode = True
sys.path.append(str(ROOT / "src"))

from schedlab import layout  # noqa: E402
from schedlab.kernel import arch, busybox, measuring, qemu  # noqa: E402
from schedlab.kernel.kbuild import Build, Toolchain  # noqa: E402
from schedlab.kernel.workspace import Workspace  # noqa: E402
from schedlab.linux import source  # noqa: E402
from schedlab.linux.project import Project  # noqa: E402

ARCH = arch.ARCHES[sys.argv.pop(1)] if len(sys.argv) > 1 else arch.HOST


class Package(unittest.TestCase):
    def test_the_packaged_kernel_boots_and_runs_the_kit(self):
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        project, cache = Project(), source.Cache(source.default_cache())
        build = Build(cache.base(), scratch / "build", Toolchain(ARCH), jobs=2)
        small = Path(__file__).with_name("small.config")
        build.configure("tinyconfig", [small, project.config(ARCH.name)])

        command = [layout.PROGRAM, "kernel", "package", "--json", "--arch", ARCH.name]
        command += ["--config", build.directory / ".config", "--output", scratch / "out put"]
        made = json.loads(subprocess.check_output([*command, "--no-stock", "--time-switch"]))
        patched = made["kernels"]["patched"]
        release, plain = patched["release"], Path(patched["directory"])
        subprocess.run(["dpkg-deb", "--extract", patched["deb"], scratch / "root"], check=True)
        for root in (plain, scratch / "root"):
            self.assertTrue((root / f"lib/modules/{release}/kernel/lib/crc7.ko").is_file())
        self.assertTrue((plain / build.image.name).is_file())

        build.image.parent.mkdir(parents=True, exist_ok=True)
        (scratch / f"root/boot/vmlinuz-{release}").rename(build.image)
        shell = busybox.find(ARCH, cache.root)
        job = measuring.kit_job(Path(made["kit"]), shell, ["--quick", "switch", "madvise"], 600)
        machine = qemu.Machine(ARCH, cpus=2, accelerator="tcg-single")
        kernel = Workspace(project, cache, project.all_series())
        text, passed = measuring.boot_and_measure(kernel, build, machine, job)
        print(text.decode())

        # The kit was told none of this.
        result = json.loads(text)
        self.assertTrue(passed)
        self.assertEqual(result["kernel"]["release"], release)
        self.assertEqual(result["kernel"]["series"], ",".join(project.all_series()))
        self.assertEqual(result["machine"]["platform"], "emulation")
        for sample in result["experiments"][0]["samples"]:
            self.assertAlmostEqual(sample["timed_switches"] / sample["hand_overs"], 1, delta=0.2)
            self.assertGreater(sample["tail_ticks"], sample["empty_ticks"])

        (scratch / "result.json").write_bytes(text)
        compare = [layout.PROGRAM, "compare", scratch / "result.json"]
        self.assertIn("withheld", subprocess.check_output(compare, text=True))


if __name__ == "__main__":
    unittest.main()
