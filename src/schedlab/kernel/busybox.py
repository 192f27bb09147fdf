# SPDX-License-Identifier: GPL-2.0-only
"""The guest's shell."""

import shutil
from contextlib import suppress
from pathlib import Path

from schedlab import files, ui
from schedlab.errors import BadInput, CommandError
from schedlab.linux import debian

from . import guest
from .arch import Arch


def find(arch: Arch, cache_root: Path) -> Path:
    """The host's if that suits it, or else Debian's, which is fetched once."""
    if own := shutil.which("busybox"):
        with suppress(BadInput):
            guest.check_program(Path(own), arch)
            return Path(own)

    def download(folder: Path) -> None:
        ui.step(f"Downloading busybox-static for {arch.debian}, as the guest's shell")
        try:
            debian.unpack(["busybox-static"], arch.debian, folder)
        except CommandError as error:
            raise BadInput(
                f"cannot download busybox-static for {arch.debian}",
                f"{error.hint}\nGive a static busybox for {arch.name} with --busybox FILE.",
            ) from None

    root = files.made_once(cache_root / f"busybox-static-{arch.name}", download)
    return next(root.glob("**/bin/busybox"))
