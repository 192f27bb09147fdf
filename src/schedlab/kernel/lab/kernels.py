# SPDX-License-Identifier: GPL-2.0-only
"""The two kernels of a run: what identifies them, and building them for a host."""

import os
import re
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from schedlab import files, git, ui
from schedlab.errors import BadInput
from schedlab.linux import tree

from .. import packaging, user_config
from ..arch import Arch
from ..chosen import stock_and_patched
from .host import RELEASE, Host
from .store import SIDES

# make and the shell expand a config's strings, and some of them name files to build in.
_HARMLESS_VALUE = re.compile(r'[ymn]|-?[0-9]+|0[xX][0-9a-fA-F]+|"[\w ,.:=+-]*"', re.ASCII)


def sides_in(folder: Path) -> dict[str, Path]:
    """The two folders in it that are named after a release, or after their side."""
    found = [path for path in sorted(folder.iterdir()) if path.is_dir()]
    found = [path for path in found if path.name in SIDES or "-schedlab-" in path.name]
    stock = [path for path in found if re.search(r"^stock$|-schedlab-(stock|base)\b", path.name)]
    if len(found) != 2 or len(stock) != 1:
        hint = f"It has: {', '.join(path.name for path in found) or 'none'}"
        raise BadInput(f"{folder} must have a folder for one stock and one patched kernel", hint)
    found.remove(stock[0])
    return dict(zip(SIDES, (*stock, *found), strict=True))


def packaged(folder: Path, arch: Arch) -> dict[str, Path]:
    kernels = sides_in(folder)
    for path in kernels.values():
        is_release = re.fullmatch(RELEASE, path.name) and "-schedlab-" in path.name
        if not (is_release and (path / Path(arch.image).name).is_file()):
            raise BadInput(f"{path} is not a kernel for {arch.name} from `kernel package`")
    return kernels


def _contents(overlay: files.Overlay) -> Iterator[bytes]:
    for name, content in sorted(overlay.items()):
        yield from (os.fsencode(name), content.data if content else b"")


def _tree_state(root: Path) -> Iterator[bytes]:
    if git.is_repository(root):
        yield git.commit(root, "HEAD").encode()
        edits = tree.select(tree=root).changes
        yield from _contents({name: change.after for name, change in edits.items()})
    else:
        for path in sorted(root.rglob("*")):
            yield os.fsencode(f"{path} {path.lstat().st_mtime_ns}")


def identity(options: Namespace) -> Iterator[bytes]:
    """Bytes that change with the kernels, so that an edit never resumes the run from before it."""
    if options.packages:
        for folder in sides_in(options.packages).values():
            for path in sorted(filter(Path.is_file, folder.rglob("*"))):
                yield from (os.fsencode(path.relative_to(folder)), path.read_bytes())
        return
    sides = stock_and_patched(options)
    if len(sides) != len(SIDES):
        raise BadInput("there is only one kernel", "Give --series, --patch or --against.")
    yield options.cc.encode()
    yield files.read_limited(options.config, user_config.MAX_BYTES) if options.config else b""
    for kernel in sides.values():
        yield from (kernel.label.encode(), *_contents(kernel.linux.overlay))
    if options.tree:
        yield from _tree_state(options.tree)
    else:
        yield sides["stock"].cache.directory.name.encode()


def harmless_config(path: Path, arch: Arch) -> str:
    """A host's config, less the strings that could run a command or read a file here."""
    settings = user_config.read(path, arch).settings
    kept = {name: value for name, value in settings.items() if _HARMLESS_VALUE.fullmatch(value)}
    if dropped := sorted(settings.keys() - kept.keys()):
        ui.detail(f"Back at their defaults, as paths or special characters: {', '.join(dropped)}")
    return user_config.UserConfig(path, kept).render()


def read_host(host: Host, options: Namespace) -> dict[str, bytes]:
    """The files that a build starts from."""
    return {name: host.call(name) for name in ("modules", *(() if options.config else ["config"]))}


def build(said: dict[str, bytes], arch: Arch, options: Namespace, target: Path) -> None:
    with files.new_directory(target) as partial:
        files.write(partial, {name: files.Content(data) for name, data in said.items()})
        config = options.config or partial / "config"
        if not options.config:
            config.write_text(harmless_config(config, arch))
        own = {"arch": arch.name, "config": config, "lsmod": partial / "modules"}
        plain = dict.fromkeys(
            ("debug_info", "rpm", "no_stock", "kit_only", "configure_only"), False
        )
        packaging.package(
            Namespace(**vars(options) | own | plain | {"no_deb": True, "output": partial})
        )
