# SPDX-License-Identifier: GPL-2.0-only
"""The kit's way back from `performance`, on a mock of cpufreq that forgets what Linux forgets."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from scratch import write
from toy import snapshot

SETTINGS = Path(__file__).resolve().parents[2] / "kernel/kit/settings.sh"
DEFAULTS = {
    "ondemand": {"up_threshold": "95", "sampling_rate": "10000"},
    "conservative": {"up_threshold": "80", "down_threshold": "20"},
    "schedutil": {"rate_limit_us": "1000"},
}
PREFERENCE = "energy_performance_preference"

# Each write goes to the test, which plays the driver and answers with the write's status.
SCRIPT = r"""
. "$0"
write_setting() {
    printf '%s\t%s\n' "$1" "$2"
    read -r status <&3
    return "$status"
}
exec 3<&0
set_governors "$1"
write_setting measure now
restore_to ''
"""


def text(path):
    return path.read_text().strip()


class Cpufreq(unittest.TestCase):
    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" cpufreq")))
        self.shared_tunables = False

    def add_policies(self, *governors, **each_has):
        for number, governor in enumerate(governors):
            common = {"scaling_available_governors": f"performance {governor}"}
            values = common | {"scaling_governor": governor} | each_has
            self.tune(f"policy{number}", **values)

    def tune(self, folder, **values):
        write(self.root / folder, {name: f"{value}\n" for name, value in values.items()})

    def governors(self):
        return {text(path) for path in self.root.glob("policy*/scaling_governor")}

    def switch_governor(self, policy, new):
        old, home = text(policy / "scaling_governor"), self.root if self.shared_tunables else policy
        self.tune(policy, scaling_governor=new)
        if not (self.shared_tunables and old in self.governors()):
            shutil.rmtree(home / old, ignore_errors=True)
        if not (home / new).exists():
            self.tune(home / new, **DEFAULTS.get(new, {}))
        if new == "performance" and (policy / PREFERENCE).exists():
            self.tune(policy, **{PREFERENCE: "performance"})
        if (policy / "scaling_setspeed").exists():
            self.tune(policy, scaling_setspeed="3000000" if new == "userspace" else "<unsupported>")

    def refuses(self, path, value):
        if not path.exists():
            return True
        if path.name == PREFERENCE:
            return text(path.with_name("scaling_governor")) == "performance"
        if path.name == "down_threshold":
            return int(value) >= int(text(path.with_name("up_threshold")))
        if path.name == "up_threshold" and path.parent.name == "conservative":
            return int(value) <= int(text(path.with_name("down_threshold")))
        return False

    def store(self, name, value):
        path = Path(name)
        if name == "measure":
            self.assertEqual(self.governors(), {"performance"})
            self.measured = True
        elif self.refuses(path, value):
            return 1
        elif path.name == "scaling_governor":
            self.switch_governor(path.parent, value)
        else:
            path.write_text(f"{value}\n")
        return 0

    def run_kit(self):
        self.measured = False
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen(["sh", "-uc", SCRIPT, SETTINGS, self.root], text=True, **pipes) as sh:
            for line in sh.stdout:
                print(self.store(*line.rstrip("\n").split("\t")), file=sh.stdin, flush=True)
            complaints = sh.stderr.read()
        self.assertTrue(self.measured, complaints)
        return complaints

    def assert_all_comes_back(self):
        before = snapshot(self.root)
        self.assertEqual(self.run_kit(), "")
        self.assertEqual(snapshot(self.root), before)

    def test_the_energy_preference(self):
        self.add_policies("powersave", "powersave", "performance")
        for number, preference in enumerate(("balance_power", "77", "performance")):
            self.tune(f"policy{number}", **{PREFERENCE: preference})
        self.assert_all_comes_back()

    def test_tunables_of_each_policy(self):
        self.add_policies("schedutil", "schedutil", "ondemand")
        self.tune("policy0/schedutil", rate_limit_us=500)
        self.tune("policy1/schedutil", rate_limit_us=2000)
        self.tune("policy2/ondemand", up_threshold=50, sampling_rate=100000)
        self.assert_all_comes_back()

    def test_tunables_that_all_policies_share(self):
        self.shared_tunables = True
        self.add_policies("ondemand", "ondemand", "ondemand")
        self.tune("ondemand", up_threshold=50, sampling_rate=100000)
        self.assert_all_comes_back()

    def test_thresholds_that_bound_each_other(self):
        self.add_policies("conservative", "conservative")
        self.tune("policy0/conservative", up_threshold=15, down_threshold=5)
        self.tune("policy1/conservative", up_threshold=95, down_threshold=85)
        self.assert_all_comes_back()

    def test_a_frequency_set_by_hand(self):
        self.add_policies("userspace", scaling_setspeed=600000)
        self.assert_all_comes_back()

    def test_what_cannot_come_back_is_named(self):
        self.add_policies("schedutil")
        self.tune("policy0/schedutil", rate_limit_us=500, vanishing="1 2")
        self.assertRegex(self.run_kit(), "could not write 1 2 back to .*/schedutil/vanishing\n$")
        self.assertEqual(text(self.root / "policy0/schedutil/rate_limit_us"), "500")
