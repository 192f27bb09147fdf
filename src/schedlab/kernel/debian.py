# SPDX-License-Identifier: GPL-2.0-only
"""A static busybox for the guest, which has no shell of its own."""

import shutil
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from schedlab import files, programs, ui
from schedlab.errors import BadInput, CommandError

from . import guest
from .arch import Arch

_PACKAGE = "busybox-static"


def _download(arch: Arch) -> bytes:
    """With apt's sources and keys, but with lists of its own: no root, and nothing is installed.

    Installing the package would replace the host's busybox, and it serves one architecture only.
    """
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / "lists/partial").mkdir(parents=True)
        (scratch / "status").touch()
        settings = {
            "APT::Architecture": arch.debian,
            "APT::Architectures": arch.debian,
            "Acquire::Languages": "none",
            "Dir::Cache": scratch,
            "Dir::State::Lists": scratch / "lists",
            "Dir::State::Status": scratch / "status",
        }
        # The system's hooks would act on its own lists. A file can clear them, and -o cannot.
        lines = [f"#clear APT::Update::{hook};" for hook in ("Pre-Invoke", "Post-Invoke")]
        lines += ["#clear APT::Update::Post-Invoke-Success;", "#clear APT::Architectures;"]
        lines += [f'{key} "{value}";' for key, value in settings.items()]
        (scratch / "apt.conf").write_text("\n".join(lines) + "\n")
        apt: list[str | Path] = ["apt-get", "--config-file", scratch / "apt.conf"]
        # One source that is broken, or lacks the architecture, need not stop the download.
        with suppress(CommandError):
            programs.output([*apt, "update"])
        programs.output([*apt, "download", _PACKAGE], cwd=scratch)
        programs.output(["dpkg-deb", "--extract", *scratch.glob("*.deb"), scratch / "root"])
        return next(scratch.glob("root/**/bin/busybox")).read_bytes()


def find(arch: Arch, cache_root: Path) -> Path:
    """The host's if that suits the guest, or else Debian's, which is fetched once."""
    if own := shutil.which("busybox"):
        with suppress(BadInput):
            guest.check_program(Path(own), arch)
            return Path(own)

    path = cache_root / f"busybox-{arch.name}/busybox"
    with closing(files.Lock(path.parent).take()):
        if not path.exists():
            ui.step(f"Downloading {_PACKAGE} for {arch.debian}, as the guest's shell")
            try:
                files.write(path.parent, {path.name: files.Content(_download(arch), True)})
            except (CommandError, FileNotFoundError) as error:
                cause = error.hint if isinstance(error, CommandError) else str(error)
                raise BadInput(
                    f"cannot download {_PACKAGE} for {arch.debian}",
                    f"{cause}\nGive a static busybox for {arch.name} with --busybox FILE.",
                ) from None
    return path
