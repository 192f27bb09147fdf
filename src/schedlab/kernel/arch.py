# SPDX-License-Identifier: GPL-2.0-only
"""What differs between the target architectures."""

import platform
from dataclasses import dataclass


@dataclass(frozen=True)
class Arch:
    name: str  # Linux's ARCH
    triplet: str
    debian: str  # Debian's name for it
    uname: str
    elf_machine: str
    image: str  # in the build directory
    qemu: str
    qemu_package: str
    machine: str
    cpu: str
    console: str
    serial_bus: str
    max_cpus: int
    emulation_arguments: tuple[str, ...] = ()  # for the kernel, unless the hardware runs it
    sibling_options: str = ""  # for the emulated CPU, so that the kernel sees its threads

    @property
    def native(self) -> bool:
        return platform.machine() == self.uname

    @property
    def cross_compile(self) -> str:
        return "" if self.native else f"{self.triplet}-"

    @property
    def gcc(self) -> str:
        return f"{self.cross_compile}gcc"

    def package_of(self, compiler: str) -> str:
        """The Debian package of gcc, gcc-13, clang and so on, for this target."""
        if self.native or not compiler.startswith("gcc"):
            return compiler
        return f"{compiler}-{self.triplet.replace('_', '-')}"

    @property
    def libc_package(self) -> str:
        return "libc6-dev" if self.native else f"libc6-dev-{self.debian}-cross"


X86_64 = Arch(
    name="x86_64",
    triplet="x86_64-linux-gnu",
    debian="amd64",
    uname="x86_64",
    elf_machine="EM_X86_64",
    image="arch/x86/boot/bzImage",
    qemu="qemu-system-x86_64",
    qemu_package="qemu-system-x86",
    # The older "pc" routes PCI interrupts in an AML loop, which times out under KASAN.
    machine="q35",
    cpu="max",
    console="ttyS0",
    serial_bus="virtio-serial-pci",
    max_cpus=32,
    # The emulated TSCs agree, but a stalled host fails the kernel's checks of them and of the PIT.
    emulation_arguments=("tsc=reliable", "no_timer_check"),
    # AMD's way to list them is not emulated.
    sibling_options=",vendor=GenuineIntel",
)
ARM64 = Arch(
    name="arm64",
    triplet="aarch64-linux-gnu",
    debian="arm64",
    uname="aarch64",
    elf_machine="EM_AARCH64",
    image="arch/arm64/boot/Image",
    qemu="qemu-system-aarch64",
    qemu_package="qemu-system-arm",
    machine="virt",
    cpu="cortex-a72",
    console="ttyAMA0",
    serial_bus="virtio-serial-device",
    max_cpus=8,  # the limit of its interrupt controller, a GICv2
)
ARM = Arch(
    name="arm",
    triplet="arm-linux-gnueabihf",
    debian="armhf",
    uname="armv7l",
    elf_machine="EM_ARM",
    image="arch/arm/boot/zImage",
    qemu="qemu-system-arm",
    qemu_package="qemu-system-arm",
    machine="virt",
    cpu="cortex-a15",
    console="ttyAMA0",
    serial_bus="virtio-serial-device",
    max_cpus=8,
)
ARCHES = {arch.name: arch for arch in (X86_64, ARM64, ARM)}
HOST = ARM64 if ARM64.native else X86_64
