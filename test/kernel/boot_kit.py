#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The kit as root, in a guest with only busybox: Ctrl-C must leave every setting as it was.

It needs the stock guest kernel, so CTest does not run it. Usage: test/kernel/boot_kit.py [ARCH]
"""

import json
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.dont_write_bytecode = True
sys.path.append(str(ROOT / "src"))

from schedlab.kernel import arch, busybox, guest, kit, outcome, qemu  # noqa: E402
from schedlab.kernel.flavours import PLAIN  # noqa: E402
from schedlab.kernel.kbuild import Toolchain  # noqa: E402
from schedlab.kernel.workspace import Workspace  # noqa: E402
from schedlab.linux import source  # noqa: E402
from schedlab.linux.project import Project  # noqa: E402

ARCH = arch.ARCHES[sys.argv.pop(1)] if len(sys.argv) > 1 else arch.HOST

# The guest has no cpufreq and no isolated CPU, so files stand in for both. tracefs is unmounted
# from its usual place, so that the kit has to mount it.
SCRIPT = r"""
export PATH=/bin && /bin/busybox --install -s /bin && cd /tmp && tar -xzf "$0" || exit
cpu=/sys/devices/system/cpu
mkdir -p tracing cpu/cpufreq/policy0
echo powersave >cpu/cpufreq/policy0/scaling_governor
echo performance powersave >cpu/cpufreq/policy0/scaling_available_governors
echo 0 >cpu/isolated
cp $cpu/present $cpu/online cpu/
mount --bind cpu $cpu && mount -t tracefs none tracing && umount /sys/kernel/tracing || exit

state() {
    cat /sys/kernel/debug/sched/features $cpu/cpufreq/*/scaling_governor tracing/kprobe_events
    ls tracing/instances
    cat /proc/mounts
    echo ===
}

# With the hrtick on and the probes set, the load hangs.
mv schedlab-kit/bin/pipe_load .
cat >schedlab-kit/bin/pipe_load <<'END'
#!/bin/sh
grep -q ' HRTICK ' /sys/kernel/debug/sched/features || exec /tmp/pipe_load "$@"
echo >/tmp/hanging
sleep 600
END
chmod +x schedlab-kit/bin/pipe_load
mkfifo hanging

state
{
    read -r _ <hanging
    state
    kill -INT "-$(cat pid)"
} &
setsid sh -c 'echo $$ >pid; exec sh schedlab-kit/measure.sh "$@"' - \
    --quick --samples 1 -o a.json switch timers
echo $? ===
state
pidof sleep count_timers supervise
echo ===
cat a.json
"""


class Interrupt(unittest.TestCase):
    def test_ctrl_c_restores_the_settings_and_keeps_the_finished_experiments(self):
        cache = source.Cache(source.default_cache())
        archive, stock = kit.build(ARCH, cache), Workspace(Project(), cache, ())
        words = ("sh", "-c", SCRIPT, guest.path_inside(archive))
        job = guest.Job(busybox.find(ARCH, cache.root), words, 600, (archive,))
        with stock.build(Toolchain(ARCH), PLAIN, jobs=2) as build:
            build.compile()
            machine = qemu.Machine(ARCH, cpus=2, accelerator="tcg-single")
            done = outcome.judge(stock.boot(build, machine, [job], qemu.ignore))[-1]
        self.assertIs(done.status, outcome.Status.PASS, done.console or done.stage.stderr)

        before, during, code, after, left, text = done.stage.stdout.decode().split("===\n")
        changes = (" HRTICK ", "performance", "device_write", "schedlab_writes", "kernel/tracing")
        for change in changes:
            self.assertNotIn(change, before)
            self.assertIn(change, during)
        self.assertEqual((after, int(code), left), (before, 130, ""))

        result = json.loads(text)
        names = [each["name"] for each in result["experiments"]]
        self.assertEqual(names, ["switch/plain", "switch/ibpb", "timers/hrtick-off"])
        self.assertEqual(result["experiments"][0]["samples"][0]["cpu"], 0)
        self.assertFalse(result["complete"])
        self.assertEqual(result["machine"]["governor"], "performance")
        self.assertEqual(result["machine"]["platform"], "emulation")


if __name__ == "__main__":
    unittest.main()
