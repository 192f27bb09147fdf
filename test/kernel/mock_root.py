# SPDX-License-Identifier: GPL-2.0-only
"""A folder to be root in. It sees nothing of this machine but /usr, which it cannot write.

It has no real /boot, /proc, /sys, /run or disk, and its user namespace has no right to reboot or
to kexec.
"""

import subprocess
import unittest
from pathlib import Path

from scratch import script, write
from toy import snapshot

NAMESPACE = ["unshare", "--map-root-user", "--mount"]
# Then come the folder and a script.
ENTER = [
    *(*NAMESPACE, "sh", "-c"),
    'mount --bind -o ro /usr "$0/host" && mount --bind /dev/null "$0/dev/null" && '
    'exec chroot "$0" /bin/sh -ec "$1"',
]


def require_namespaces():
    if subprocess.run([*NAMESPACE, "true"], capture_output=True, check=False).returncode:
        raise unittest.SkipTest("cannot make a mount namespace")


def write_programs(root, scripts):
    for name, body in scripts.items():
        script(root / name, body)


def lend_programs(root, programs):
    """Links into /host, where this machine's /usr is mounted only inside the namespace."""
    for name in ("host", "tmp", "var/tmp", "lib", "usr/bin"):
        (root / name).mkdir(parents=True, exist_ok=True)
    write(root, {"dev/null": ""})
    (root / "bin").symlink_to("usr/bin")
    for path in (*programs, *Path("/usr/lib").glob("*-linux-*")):
        real = path.resolve()
        link = root / ("usr/bin" if path.parent.name == "bin" else "lib") / path.name
        if real.is_relative_to("/usr") and not link.exists():
            link.symlink_to("/host" / real.relative_to("/usr"))
    (root / "lib64").symlink_to("/host/lib64")


def enter(root, script):
    environment = {"PATH": "/usr/sbin:/usr/bin"}
    command = [*ENTER, root, script]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


def state(root, folders=("boot", "etc", "lib/modules")):
    return [(snapshot(root / name), sorted((root / name).rglob("*"))) for name in folders]
