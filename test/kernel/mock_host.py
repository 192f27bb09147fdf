# SPDX-License-Identifier: GPL-2.0-only
"""Machines for `kernel measure --host` in mock roots, and an `ssh` that reaches only those.

The kit's scripts run as they are. What would touch a kernel or a boot loader keeps its state in
/mock, where a test can also arrange a mishap.
"""

import io
import json
import os
import shlex
import tarfile
import tempfile
import unittest
import uuid
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from unittest import mock

import mock_root
from scratch import write

from schedlab.kernel import arch, cli, kit

USUAL, STOCK, PATCHED = "6.1.0-9-any", "6.12.5-schedlab-stock", "6.12.5-schedlab-mm-cid+inline"
IMAGE = Path(arch.HOST.image)
MODULES = ("ahci", "ext4", "e1000e")
# All that a host is taken to have, beside the mocks.
TOOLS = """
awk basename cat cksum cp cut date dirname du find flock grep gzip head id ls mkdir mktemp mv paste
printf readlink rm rmdir sed setsid sh sleep sort tail tar timeout tr true wc xargs
"""

# Before a step, `on-STEP` runs here, once. With `flaky`, each kind of step loses its first answer.
SSH = f"""
while [ "$1" != -- ]; do shift; done
root=${{0%/*/*}}/hosts/${{2##*@}} step=${{3##*\\' sh }}
case $step in *tar\\ -x*) step=upload ;; *) step=${{step%% *}} ;; esac
[ -d "$root" ] || {{ echo "Could not resolve hostname $2" >&2; exit 255; }}
echo $step >>"$root/mock/steps"
[ ! -e "$root/mock/on-$step" ] || eval "$(cat "$root/mock/on-$step"; rm "$root/mock/on-$step")"
[ ! -e "$root/mock/down" ] || {{ cat "$root/mock/down" >&2; exit 255; }}
set -- env -i PATH=/usr/sbin:/usr/bin {shlex.join(mock_root.ENTER)} "$root" "$3"
echo 'A login script talks.'
[ -d "$root/mock/flaky" ] && mkdir "$root/mock/flaky/$step" 2>/dev/null || exec "$@"
"$@" >/dev/null
exit 255
"""
GRUB = {
    "reboot": 'echo "next_entry=$1" >>$GRUBENV',
    "editenv": """case $2 in list) sed 1d "$1" ;; unset) sed -i "/^$3=/d" "$1" ;; esac""",
    "probe": "case $1 in *=fs) cat /mock/fs ;; *=device | *=fs_uuid) echo 1 ;; esac",
    "mkrelpath": 'echo "$1"',
    "script-check": "",
}
PACK = 'find /lib/modules/$release -name "*.ko" | grep -vf /mock/unpacked >"$file"'
PROGRAMS = {
    "uname": "case $1 in -r) cat /mock/release ;; -m) cat /mock/arch ;; *) echo mock ;; esac",
    "df": 'echo; echo 0 0 0 $(cat "/mock/free$2/kb" 2>/dev/null || echo 9999999)',
    "findmnt": "echo / ext4 /dev/sda1",
    "lsmod": "echo Module Size Used by; echo e1000e 1 0",
    "modprobe": 'file=/lib/modules/$2/kernel/$5.ko; [ -f "$file" ] && echo "insmod $file"',
    "cpio": "cat",
    "sync": "",
    "kexec": """
        case $2 in --load) release=${3%/*}; echo ${release##*/} ;; esac >/run/loaded
        wc -l </run/loaded >/sys/kernel/kexec_loaded""",
    "systemctl": '[ "$1" != kexec ] || boot $(cat /run/loaded)',
    "reboot": """
        [ "$1" != '0 tryboot' ] ||
            exec boot $(sed -n 's,^os_prefix=schedlab/\\(.*\\)/,\\1,p' /boot/firmware/tryboot.txt)
        next=$(sed -n 's/^next_entry=linux-//p' $GRUBENV | tail -n 1)
        [ -e /mock/never-forgets ] || sed -i 's/^next_entry=.*/next_entry=/' $GRUBENV
        boot $next""",
    "boot": f"""
        echo ${{1:-usual}} >>/mock/boots
        [ -z "$1" ] || [ ! -e /mock/panics-$1 ] || set --
        [ -z "$1" ] || [ ! -e /mock/hangs-$1 ] || echo Connection timed out >/mock/down
        echo ${{1:-{USUAL}}} >/mock/release
        id=/proc/sys/kernel/random/boot_id
        printf '%s-%012d\\n' $(cut -c 1-23 $id) $(grep -c . /mock/boots) >/mock/id
        mv /mock/id $id
        rm -f /run/loaded /run/schedlab-job* /run/schedlab-kexec
        echo 0 >/sys/kernel/kexec_loaded""",
}
FILES = {
    "mock/release": f"{USUAL}\n",
    "mock/fs": "ext2\n",
    "mock/unpacked": "",
    "mock/boots": "",
    "proc/cmdline": "root=/dev/sda1\n",
    "proc/cpuinfo": "",
    "proc/loadavg": "0\n",
    "proc/stat": "cpu0 1\n",
    "run/systemd/system/unit": "",
    "sys/kernel/kexec_loaded": "0\n",
    "sys/devices/disk/sda1/size": "",
    "sys/devices/card/eth0/operstate": "up\n",
    "etc/os-release": 'PRETTY_NAME="Mock"\n',
    "var/lib/other": "",
    f"boot/config-{USUAL}": "CONFIG_SMP=y\n",
    **{f"lib/modules/{USUAL}/kernel/{name}.ko": "" for name in MODULES},
}
LINKS = {
    "sys/class/block/sda1": "../../devices/disk/sda1",
    "sys/class/net/eth0": "../../devices/card/eth0",
    "sys/devices/disk/driver/module": "/sys/module/ahci",
    "sys/devices/card/driver/module": "/sys/module/e1000e",
}
# In place of measure.sh, which takes longer than all the rest.
RESULT = {
    **{"format_version": 1, "kind": "schedlab kernel measure", "complete": True, "boot": "$boot"},
    "kernel": {"release": "$release", "series": "none"},
    "machine": {"cpus": 1, "platform": "hardware", "mitigations": {}, "arch": "any"}
    | dict.fromkeys(("cpu", "board", "governor", "clocksource", "isolated", "parameters"), ""),
    "run": {"kit": "mock", "quick": False, "root": True},
    "tests": [],
    "experiments": [
        {"name": "madvise", "status": "pass", "samples": [{"elapsed_ns": 9, "calls": 1}]}
    ],
}
MEASURE = f"""
read -r boot </proc/sys/kernel/random/boot_id; read -r release </mock/release
[ ! -e /mock/during-$release ] || . /mock/during-$release
cat >"$2" <<EOF
{json.dumps(RESULT)}
EOF
"""


class MockHost:
    def __init__(self, root, family="debian", machine=arch.HOST.uname):
        self.root = root
        grub = "grub" if family == "debian" else "grub2"
        programs = PROGRAMS | {f"{grub}-{name}": text for name, text in GRUB.items()}
        if family == "debian":
            programs |= {"mkinitramfs": f"file=$2 release=$3; {PACK}", "lsinitramfs": 'cat "$1"'}
        else:
            programs |= {"dracut": f"file=$2 release=$3; {PACK}", "lsinitrd": 'cat "$1"'}
        prefix = f"GRUBENV=/boot/{grub}/grubenv\n"
        scripts = {f"usr/sbin/{name}": prefix + text for name, text in programs.items()}
        mock_root.write_programs(root, scripts)
        write(root, FILES | {"mock/arch": f"{machine}\n", "etc/machine-id": root.name})
        write(root, {"proc/sys/kernel/random/boot_id": f"{uuid.uuid4()}\n"})
        config = "save_env next_entry\nsource $prefix/custom.cfg\n"
        write(root / "boot" / grub, {"grub.cfg": config, "grubenv": "#\n"})
        for name, target in LINKS.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).symlink_to(target)
        write(root, {f"sys/module/{name}/initstate": "" for name in MODULES})
        mock_root.lend_programs(root, [Path("/usr/bin", name) for name in TOOLS.split()])
        self.before = self.state()

    def state(self):
        return mock_root.state(self.root, ("boot", "etc", "lib/modules", "var"))

    def set(self, name, text=""):
        write(self.root / "mock", {name: text})

    def unset(self, name):
        (self.root / "mock" / name).unlink()

    def read(self, name):
        return (self.root / "mock" / name).read_text().split()

    @property
    def reset_command(self):
        enter = shlex.join([*mock_root.ENTER, str(self.root), "rm /mock/down; reboot"])
        return f"PATH=/usr/sbin:/usr/bin {enter}"


def write_kernels(folder, image=IMAGE.name):
    for release in (STOCK, PATCHED):
        modules = [f"lib/modules/{release}/kernel/{name}.ko" for name in MODULES]
        names = (image, "config", "dtbs/broadcom/bcm2711-rpi-4-b.dtb", *modules)
        write(folder / release, dict.fromkeys(names, release))


class HostCase(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        mock_root.require_namespaces()

    def setUp(self):
        super().setUp()
        self.lab = Path(self.enterContext(tempfile.TemporaryDirectory()))
        mock_root.write_programs(self.lab, {"bin/ssh": SSH})
        self.enterContext(mock.patch.dict(os.environ, PATH=f"{self.lab}/bin:{os.environ['PATH']}"))
        self.packages, self.output = self.lab / "packages", self.lab / "out put"
        write_kernels(self.packages)
        self.box = self.add_host("box")

        folder = self.lab / kit.DIRECTORY
        write(folder, {path.name: path.read_text() for path in kit.SOURCES.glob("*.sh")})
        write(folder, {"measure.sh": MEASURE, "bin/guard": ""})
        with tarfile.open(self.lab / "kit", "w:gz", compresslevel=1) as tar:
            tar.add(folder, folder.name)
        self.build_kit = kit.build
        self.kit = self.enterContext(mock.patch.object(kit, "build", return_value=self.lab / "kit"))

    def add_host(self, name, **kind):
        return MockHost(self.lab / "hosts" / name, **kind)

    def words(self, *arguments):
        hosts = () if "--host" in arguments else ("--host", "root@box")
        return ["measure", "-o", self.output, "--boots=1", *hosts, *arguments]

    def measure(self, *arguments, code=0, yes=True):
        """Return the JSON of the first host."""
        words = self.words("--json", "--packages", self.packages, *["--yes"] * yes, *arguments)
        with redirect_stdout(io.StringIO()) as printed, redirect_stderr(io.StringIO()) as said:
            try:
                returned = cli.main(list(map(str, words)))
            finally:
                self.said = said.getvalue()
        self.assertEqual(returned, code, self.said)
        self.hosts = json.loads(printed.getvalue())["hosts"]
        return self.hosts[0]

    def results(self):
        found = sorted(self.output.glob("*/*/boot-*"))
        return {f"{path.parent.name}/{path.name}": path.read_bytes() for path in found}

    def assert_as_before(self, host=None):
        host = host or self.box
        self.assertEqual(host.read("release"), [USUAL])
        self.assertEqual(host.state(), host.before)
