# SPDX-License-Identifier: GPL-2.0-only
"""The description of the machine, from made-up topologies and a made-up /sys."""

import os
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from schedlab import host
from schedlab.host import Conditions, Host


def hybrid(kinds):
    """hwloc's XML for four cores. `kinds` has a mask, a rank and a core type for each kind."""

    def sets(mask):
        return (
            f'cpuset="{mask:#x}" complete_cpuset="{mask:#x}" nodeset="0x1" complete_nodeset="0x1"'
        )

    lines = ['<?xml version="1.0" encoding="UTF-8"?>', '<topology version="2.0">']
    lines += [f'<object type="Machine" os_index="0" {sets(15)}>']
    lines += [f'<object type="NUMANode" os_index="0" {sets(15)}/>']
    for cpu in range(4):
        lines += [f'<object type="Core" os_index="{cpu}" {sets(1 << cpu)}>']
        lines += [f'<object type="PU" os_index="{cpu}" {sets(1 << cpu)}/>', "</object>"]
    lines.append("</object>")
    for mask, rank, name in kinds:
        lines += [f'<cpukind cpuset="{mask:#x}" forced_efficiency="{rank}">']
        lines += [f'<info name="CoreType" value="{name}"/>'] if name else []
        lines.append("</cpukind>")
    return "\n".join([*lines, "</topology>", ""])


class Case(unittest.TestCase):
    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text + "\n")
        return path


class Placement(Case):
    def described(self, *pins, **variables):
        with mock.patch.dict(os.environ, variables):
            return Host.read(pins).as_json()

    def test_there_is_a_pair_at_each_distance(self):
        large = "package:2 l3:2 core:2 pu:2"
        machine = self.described(HWLOC_SYNTHETIC=large)
        self.assertEqual(machine["pinned"], [15, 14, 13, 11, 7])
        self.assertEqual(list(machine["pairs"]), list(host.DISTANCES))
        self.assertNotIn("cpu_kind", machine)
        self.assertEqual(self.described(0, 9, HWLOC_SYNTHETIC=large)["pairs"], {"other-package": 9})

    def test_the_fastest_kind_of_core_is_chosen(self):
        for kinds, pinned, name in (
            (((0x3, 1, "IntelCore"), (0xC, 0, "IntelAtom")), [1, 0], "IntelCore"),
            (((0x3, 0, ""), (0xC, 1, "")), [3, 2], "kind 2 of 2"),
            (((0x2, 2, ""), (0x1, 1, ""), (0xC, 0, "")), [1, 0], "kind 3 of 3"),
        ):
            with self.subTest(name):
                machine = self.described(HWLOC_XMLFILE=str(self.write("t.xml", hybrid(kinds))))
                self.assertEqual((machine["pinned"], machine["cpu_kind"]), (pinned, name))

    def test_the_kind_is_that_of_the_cpu_that_was_asked_for(self):
        file = self.write("t.xml", hybrid(((0x3, 1, "IntelCore"), (0xC, 0, "IntelAtom"))))
        self.assertEqual(self.described(3, HWLOC_XMLFILE=str(file))["cpu_kind"], "IntelAtom")

    def test_each_kind_has_its_pmu(self):
        def add(name, number, cpus):
            self.write(f"sys/bus/event_source/devices/{name}/type", number)
            self.write(f"sys/bus/event_source/devices/{name}/cpus", cpus)

        add("cpu_core", "4", "0-11,20")
        self.assertEqual(host.pmu_of(0, self.root), 0)
        add("cpu_atom", "10", "12-19")
        add("cpu_offline", "11", "")
        found = [host.pmu_of(cpu, self.root) for cpu in (0, 11, 12, 19, 20, 21)]
        self.assertEqual(found, [4, 4, 10, 10, 4, 0])


class State(Case):
    def having(self, name, text):
        """Add a file, and read the conditions of CPU 3."""
        self.write(name.replace("CPU", "sys/devices/system/cpu"), text)
        return Conditions.read(3, self.root)

    def test_frequency_scaling_is_the_governor_or_boost(self):
        for name, text, varies in (
            ("cpu0/cpufreq/scaling_governor", "powersave", False),
            ("cpu3/cpufreq/scaling_governor", "schedutil", True),
            ("cpu3/cpufreq/scaling_governor", "performance", False),
            ("intel_pstate/no_turbo", "0", True),
            ("intel_pstate/no_turbo", "1", False),
            ("cpufreq/boost", "1", True),
        ):
            self.assertEqual(self.having(f"CPU/{name}", text).frequency_may_vary, varies, name)

    def test_mitigations_are_sorted(self):
        self.having("CPU/vulnerabilities/spectre_v2", "Mitigation: Retpolines")
        found = self.having("CPU/vulnerabilities/mds", "Not affected").mitigations
        expected = [("mds", "Not affected"), ("spectre_v2", "Mitigation: Retpolines")]
        self.assertEqual(list(found.items()), expected)

    def test_platform(self):
        found = self.having("proc/loadavg", "2.50 1.00 0.10 1/90 1234")
        self.assertEqual((found.load, found.platform), (2.5, host.HARDWARE))
        found = self.having("proc/cpuinfo", "processor: 0\nflags: fpu hypervisor lm")
        self.assertEqual(found.platform, host.VIRTUAL)
        self.assertEqual(self.having("proc/sys/kernel/arch", "alpha").platform, host.EMULATION)
