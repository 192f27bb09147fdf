# SPDX-License-Identifier: GPL-2.0-only
"""That disk as a running machine. Only its ssh is forwarded, on 127.0.0.1, and nothing gets out."""

import os
import shlex
import socket
import subprocess
import time
from contextlib import contextmanager

import debian_image

NAME = "guest"
FIRMWARE = {"x86_64": [], "arm64": ["-bios", "/usr/share/qemu-efi-aarch64/QEMU_EFI.fd"]}
SSH_CONFIG = """\
Host {name}
    HostName 127.0.0.1
    Port {port}
    User root
    HostKeyAlias guest
    IdentityFile "{image}/user_key"
    IdentitiesOnly yes
    IdentityAgent none
    UserKnownHostsFile "{image}/known_hosts"
    GlobalKnownHostsFile /dev/null
    StrictHostKeyChecking yes
    UpdateHostKeys no
    KexAlgorithms curve25519-sha256
"""
# The modules are many, so their times stand for their contents.
FINGERPRINT = """
find /boot /etc /lib/modules/ -printf '%p %y %m %U:%G %l\\n' | sort
find /lib/modules/ /boot/vmlinuz* /boot/initrd* -type f -printf '%p %s %T@\\n' | sort
find /boot /etc -type f ! -name 'vmlinuz*' ! -name 'initrd*' -exec cksum {} + | sort
find /var/lib /var/tmp -maxdepth 1 -name 'schedlab*'
"""


class Guest:
    def __init__(self, folder):
        self.config, self.console = folder / "ssh_config", folder / "console.log"
        self._monitor = folder / "monitor.in"

    def shell(self, script, stdin=b"", check=True):
        command = ["ssh", "-F", self.config, "-oBatchMode=yes", "-oConnectTimeout=30", NAME, script]
        done = subprocess.run(command, input=stdin, capture_output=True, check=False)
        if check and done.returncode:
            raise RuntimeError(f"{script}: {done.stderr.decode()}")
        return done.stdout.decode().strip()

    def wait(self, seconds):
        """Return the release that it runs."""
        deadline = time.monotonic() + seconds
        while not (release := self.shell("uname -r", check=False)):
            if time.monotonic() > deadline:
                raise TimeoutError(self.console.read_text(errors="replace")[-2000:])
            time.sleep(3)
        return release

    def fingerprint(self):
        return set(self.shell(FINGERPRINT).splitlines())

    def monitor_command(self, words):
        """For a shell on this machine."""
        return f"echo {words} >{shlex.quote(str(self._monitor))}"

    def monitor(self, words):
        self._monitor.write_text(f"{words}\n")


@contextmanager
def running(arch, folder, cpus):
    """What it writes to its disk lasts over its reboots, and no longer."""
    image, guest = debian_image.find(arch), Guest(folder)
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    guest.config.write_text(SSH_CONFIG.format(name=NAME, port=port, image=image))
    for end in ("in", "out"):
        os.mkfifo(folder / f"monitor.{end}")
    command = [
        *debian_image.qemu_command(arch, image / "disk", cpus),
        *("-snapshot", *FIRMWARE[arch.name], "-serial", f"file:{guest.console}"),
        *("-monitor", f"pipe:{folder}/monitor", "-device", "virtio-net-pci,netdev=net,romfile="),
        *("-netdev", f"user,id=net,restrict=on,ipv6=off,hostfwd=tcp:127.0.0.1:{port}-10.0.2.15:22"),
    ]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as qemu:
        try:
            yield guest
        finally:
            qemu.terminate()
