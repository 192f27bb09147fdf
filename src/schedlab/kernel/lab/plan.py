# SPDX-License-Identifier: GPL-2.0-only
"""What is to happen on a host. Making a plan changes nothing, there or here."""

import hashlib
import itertools
import json
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from schedlab import tables
from schedlab.errors import BadInput

from ..arch import ARCHES, Arch
from ..kbuild import Toolchain
from . import kernels
from .host import STATE, Host, Identity
from .store import Boot, Store

DEFAULT_BOOTS = 4
DEFAULT_TIMEOUT = 1200

_OWN_BOOT = Path("/proc/sys/kernel/random/boot_id")
_METHODS = {
    "grub": ("GRUB's one-time entry", "/boot/schedlab, with a line in GRUB's custom.cfg"),
    "kexec": ("kexec", "/var/lib/schedlab-kernels"),
    "tryboot": (
        "tryboot, each time from the usual kernel",
        "/boot/firmware/schedlab, with a tryboot.txt",
    ),
}


@dataclass(frozen=True)
class Plan:
    host: Host
    found: Identity
    store: Store
    method: str = ""
    boots: list[Boot] = field(default_factory=list)  # none, if it is only to be cleaned
    to_build: dict[str, bytes] = field(default_factory=dict)  # its config and modules

    @property
    def arch(self) -> Arch:
        for arch in ARCHES.values():
            if arch.uname == self.found.arch:
                return arch
        raise BadInput(f"no kernel can be built for '{self.found.arch}'")

    @property
    def changes_host(self) -> bool:
        return bool(self.boots or self.found.status.owner)


def digest(parts: Iterable[bytes]) -> bytes:
    total = hashlib.sha256()
    for part in parts:
        total.update(hashlib.sha256(part).digest())
    return total.digest()


def _identify(host: Host) -> Identity:
    found = host.identify()
    if found.status.boot == _OWN_BOOT.read_text().strip():
        raise BadInput("it is this machine, or a container on it", "Run this from another one.")
    if found.status.is_test_kernel and not found.status.owner:
        raise BadInput(f"it runs {found.status.release}", "Boot its usual kernel first.")
    return found


def to_measure(host: Host, options: Namespace, settings: bytes) -> Plan:
    found = _identify(host)
    name = digest([settings, json.dumps(found.machine).encode()]).hex()[:8]
    store = Store(options.output, host.name, name)
    if found.status.owner and found.status.owner != store.owner:
        raise BadInput(
            "it has the kernels of another run",
            "Resume that with its own command and sources, or clean the host with --undo.",
        )
    if not (boots := store.missing(options.boots)):
        return Plan(host, found, store, found.method)
    if found.status.installed and options.boot_by not in (None, found.method):
        raise BadInput(f"this run boots by {found.method}", "To change that, --undo first.")
    method = found.method if found.status.installed else host.choose_method(options.boot_by)
    plan = Plan(host, found, store, method, boots)
    if options.packages:
        kernels.packaged(options.packages, plan.arch)
    elif not store.packages.exists():
        if found.status.installed:
            raise BadInput(f"{store.packages} is gone", "Clean the host with --undo.")
        Toolchain(plan.arch, options.cc).require()
        plan.to_build.update(kernels.read_host(host, options))
    return plan


def to_undo(host: Host, options: Namespace) -> Plan:
    found = _identify(host)
    return Plan(host, found, Store(options.output, host.name, found.status.owner[:8]), found.method)


def require_distinct(plans: list[Plan]) -> None:
    for a, b in itertools.combinations(plans, 2):
        if a.found.status.boot == b.found.status.boot or (a.store.path == b.store.path and a.boots):
            raise BadInput(f"{a.host.name} and {b.host.name} are the same machine")


def steps(plan: Plan, options: Namespace) -> list[str]:
    status = plan.found.status
    if not plan.changes_host:
        return ["nothing is left to do"]
    if not plan.boots:
        back = ["reboot into the usual kernel"] if status.is_test_kernel else []
        fetch = f"fetch finished results into {plan.store.path}"
        return [fetch, *back, f"remove the test kernels and {STATE}"]
    how, where = _METHODS[plan.method]
    config = options.config or "its config"
    build = f"build both kernels here, from {config}, cut down to its modules"
    install = f"add them to {where}; their modules to /lib/modules; the kit to {STATE}"
    workload = f" and {options.run_program}" if options.run_program else ""
    times = tables.amount(len(plan.boots), "time")
    late = f"after {options.timeout:.0f} s without an answer, "
    return [
        *([build] if plan.to_build else []),
        *([] if status.installed else [install]),
        f"REBOOT {times}, by {how}, and run the kit{workload} as root",
        late + (f"run: {options.power_cycle}" if options.power_cycle else "give up"),
        f"keep the results in {plan.store.path}",
        "reboot into the usual kernel, and remove all that was added",
    ]


def as_json(plan: Plan, options: Namespace) -> dict[str, object]:
    found = plan.found
    data: dict[str, object] = {"host": plan.host.name, "arch": found.arch, "system": found.system}
    data |= {"release": found.status.release, "boot_by": plan.method or None}
    return data | {"boots": [boot.name for boot in plan.boots], "steps": steps(plan, options)}


def as_text(plan: Plan, options: Namespace) -> str:
    found = plan.found
    title = f"{plan.host.name}: {found.system}, {found.arch}, Linux {found.status.release}"
    lines = tables.wrapped(steps(plan, options), 100, "  - ", "    ")
    return "\n".join([tables.printable(title), *lines])
