# SPDX-License-Identifier: GPL-2.0-only
"""A tree of links that looks like a clean Linux tree with some files replaced."""

import os
from pathlib import Path, PurePath

from schedlab import files

# Kbuild refuses O= beside these, and their headers would hide the ones that it makes.
_BUILT_IN_PLACE = (".config", "include/config", "include/generated", "arch/x86/include/generated")
# Their files include "../name.h", which would lead out of the mirror from a linked folder.
_COMPILED = ("kernel/sched", "kernel/time", "arch/x86/mm")


def make(root: Path, overlay: files.Overlay, mirror: Path) -> None:
    """Fill the empty folder `mirror`. Only folders on the way to a difference are real ones."""
    left_out = {*overlay, *_BUILT_IN_PLACE, ".git"}
    real = {str(parent) for name in (*left_out, *_COMPILED) for parent in PurePath(name).parents}
    wholly_real = tuple(f"{name}/" for name in _COMPILED)

    def link(folder: str) -> None:
        for entry in os.scandir(root / folder):
            name = folder + entry.name
            if name in left_out:
                continue
            if entry.is_dir() and (name in real or f"{name}/".startswith(wholly_real)):
                (mirror / name).mkdir()
                link(f"{name}/")
            else:
                (mirror / name).symlink_to(entry.path)

    link("")
    files.write(mirror, overlay)
