# SPDX-License-Identifier: GPL-2.0-only
"""A disk with Debian 12, its stock kernel, GRUB and sshd. It is made once, and kept in the cache.

debootstrap needs root, but runs without the rights to mount, to reboot and to load modules. What
needs those, or another architecture, is done by a first boot of the guest.
"""

import hashlib
import shutil
import struct
import subprocess

from schedlab import cache, files, programs, ui
from schedlab.kernel import busybox
from schedlab.linux import source

PACKAGES = (
    "systemd-sysv,udev,kmod,openssh-server,initramfs-tools,zstd,kexec-tools,grub2-common,dosfstools"
)
GRUB = {
    "x86_64": ("grub-pc-bin", "--target=i386-pc /dev/vda"),
    "arm64": ("grub-efi-arm64-bin", "--target=arm64-efi --removable --no-nvram"),
}
POWERLESS = ["setpriv", "--bounding-set=-sys_admin,-sys_boot,-sys_module,-sys_rawio"]
# The type, start and size in MB of the EFI partition, /boot and the root.
PARTITIONS = ((0xEF, 1, 63), (0x83, 64, 256), (0x83, 320, 3776))
ROOT_MODULES = "virtio_pci virtio_blk crc32c_generic ext4"

FILES = {
    "etc/hostname": "guest\n",
    "etc/fstab": "/dev/vda3 / ext4 defaults 0 0\n/dev/vda2 /boot ext4 defaults 0 0\n",
    "etc/initramfs-tools/conf.d/modules": "MODULES=list\nRESUME=none\nFSTYPE=ext4\n",
    "usr/share/initramfs-tools/modules.d/root": ROOT_MODULES.replace(" ", "\n") + "\n",
    "etc/systemd/network/wired.network": "[Match]\nType=ether\n[Network]\nAddress=10.0.2.15/24\n",
    "etc/ssh/sshd_config.d/test.conf": "HostKey /etc/ssh/test_key\nUsePAM no\n",
}
INITRAMFS_INIT = f"""#!/bin/busybox sh
/bin/busybox --install -s /bin && mkdir -p /dev /new && mount -t devtmpfs dev /dev && depmod
modprobe -a {ROOT_MODULES}
while [ ! -e /dev/vda3 ]; do sleep 1; done
mount -t ext4 /dev/vda3 /new && exec switch_root /new /bin/sh -ex /first-boot
"""
FIRST_BOOT = """
export PATH=/usr/sbin:/usr/bin:/sbin:/bin
[ ! -d /debootstrap ] || /debootstrap/debootstrap --second-stage
for each in proc:/proc sysfs:/sys devtmpfs:/dev; do
    mountpoint -q ${{each#*:}} || mount -t ${{each%:*}} none ${{each#*:}}
done
mkfs.ext4 -q /dev/vda2 && mount /dev/vda2 /mnt && mv /boot/* /mnt && umount /mnt && mount /boot
if [ $(uname -m) = aarch64 ]; then
    mkdir /boot/efi && mkfs.vfat /dev/vda1 && mount /dev/vda1 /boot/efi
    echo '/dev/vda1 /boot/efi vfat defaults 0 0' >>/etc/fstab
fi
cat >/etc/default/grub <<EOF
GRUB_TIMEOUT=0
GRUB_TERMINAL=console
GRUB_DISABLE_RECOVERY=true
GRUB_CMDLINE_LINUX="{parameters}"
EOF
grub-install --locales= --fonts= {install}
update-grub
systemctl enable systemd-networkd
systemctl mask apt-daily.timer apt-daily-upgrade.timer dpkg-db-backup.timer e2scrub_all.timer \\
    e2scrub_reap.service fstrim.timer getty.target
rm -f /first-boot /var/cache/apt/archives/*.deb
umount -R /boot && sync && echo The image is "ready".
echo o >/proc/sysrq-trigger && sleep 60
"""


def run(*command, **options):
    return subprocess.run(command, check=True, **options)


def qemu_command(arch, disk, cpus=1):
    """It has no network yet. One thread emulates every CPU, since the kit patches kernel code."""
    # In a large cache, what an earlier boot left of translated code slows writes to its pages.
    emulator = "tcg,thread=single,tb-size=128"
    return [
        *(arch.qemu, "-machine", arch.machine, "-accel", emulator, "-smp", str(cpus)),
        *("-cpu", "qemu64" if arch.name == "x86_64" else arch.cpu, "-m", "1024"),
        *("-nodefaults", "-display", "none", "-device", "virtio-rng-pci"),
        *("-drive", f"if=virtio,format=raw,cache=unsafe,file={disk}"),
    ]


def write(root, contents):
    files.write(root, {name: files.Content(text.encode()) for name, text in contents.items()})


def pack_initramfs(arch, folder, init):
    """Of `folder`, with busybox and this /init."""
    shell = files.read(busybox.find(arch, source.default_cache()))
    files.write(folder, {"bin/busybox": shell, "init": files.Content(init.encode(), True)})
    return programs.output(["sh", "-c", "find . | cpio --quiet -o -H newc"], cwd=folder)


def _mirror():
    listed = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
    return programs.output(listed).decode().split()[0]


def _add_keys(folder, root):
    for name in ("user_key", "host_key"):
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", folder / name)
    (folder / "known_hosts").write_text(f"guest {(folder / 'host_key.pub').read_text()}")
    write(root, {"root/.ssh/authorized_keys": (folder / "user_key.pub").read_text()})
    shutil.move(folder / "host_key", root / "etc/ssh/test_key")


def _first_kernel(arch, root, scratch):
    """The stock kernel, with just enough to mount the root. Returns QEMU's options."""
    [package] = root.glob("var/cache/apt/archives/linux-image-[0-9]*.deb")
    tree = scratch / "initramfs"
    tree.mkdir()
    names = ("virtio*", "ext4", "jbd2", "mbcache", "crc16", "crc32c_generic")
    wanted = ["./boot/vmlinuz-*", *(f"*/{name}.ko" for name in names)]
    unpack = 'dpkg-deb --fsys-tarfile "$0" | tar -x --wildcards "$@"'
    # tar fails for what is built in. Anything else that is missing stops the boot.
    subprocess.run(["sh", "-c", unpack, package, *wanted], cwd=tree, check=False)
    next(tree.glob("boot/vmlinuz-*")).rename(scratch / "vmlinuz")
    (scratch / "initrd").write_bytes(pack_initramfs(arch, tree, INITRAMFS_INIT))
    return ["-kernel", scratch / "vmlinuz", "-initrd", scratch / "initrd"]


def _make_disk(disk, root):
    table = b"".join(
        struct.pack("<4xB3xII", kind, start << 11, size << 11) for kind, start, size in PARTITIONS
    )
    _, start, size = PARTITIONS[-1]
    with disk.open("wb") as file:
        file.write(bytes(446) + table.ljust(64, b"\0") + b"\x55\xaa")
        file.truncate((start + size) << 20)
    run("mkfs.ext4", "-q", "-F", "-d", root, "-E", f"offset={start << 20}", disk, f"{size}M")


def _make(arch, folder):
    scratch = folder / "scratch"
    root, (loader, install) = scratch / "root", GRUB[arch.name]
    root.mkdir(parents=True)
    include = f"--include={PACKAGES},{loader},linux-image-{arch.debian}"
    options = ["--foreign", "--variant=minbase", f"--arch={arch.debian}", include]
    run(*POWERLESS, "debootstrap", *options, "bookworm", root, _mirror())
    parameters = " ".join([f"console={arch.console}", "quiet", *arch.emulation_arguments])
    write(root, FILES)
    write(root, {"first-boot": FIRST_BOOT.format(parameters=parameters, install=install)})
    _add_keys(folder, root)
    kernel = _first_kernel(arch, root, scratch)
    if arch.native:
        run(*POWERLESS, "chroot", root, "/debootstrap/debootstrap", "--second-stage")
    _make_disk(folder / "disk", root)

    kernel += ["-append", f"{parameters} panic=-1", "-no-reboot", "-serial", "stdio"]
    console = programs.output(["timeout", "2h", *qemu_command(arch, folder / "disk"), *kernel])
    if b"The image is ready." not in console:
        raise RuntimeError(programs.tail(console.decode(errors="replace")))
    shutil.rmtree(scratch)


def find(arch):
    """The folder with `disk`, the `user_key` of its root and a `known_hosts`."""
    recipe = hashlib.sha256(
        repr((PACKAGES, GRUB, PARTITIONS, FILES, FIRST_BOOT)).encode()
    ).hexdigest()[:12]
    folder = cache.home() / "lab" / f"debian-{arch.name}-{recipe}"
    if not folder.exists():
        programs.require({"debootstrap": "debootstrap", "cpio": "cpio", "mkfs.ext4": "e2fsprogs"})
        ui.step(f"Making {folder}")
        with files.new_directory(folder) as partial:
            _make(arch, partial)
    return folder
