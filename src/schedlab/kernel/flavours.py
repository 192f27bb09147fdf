# SPDX-License-Identifier: GPL-2.0-only
"""What the options add to the guest's kernel."""

from dataclasses import dataclass

ISOLATION = "isolation"
# Each is a file in kernel/configs.
EXTRAS = (ISOLATION, "preempt-rt")


@dataclass(frozen=True)
class Flavour:
    extras: tuple[str, ...] = ()
    debug: bool = False
    debug_info: bool = False

    @property
    def configs(self) -> list[str]:
        """In the order of merging."""
        return [*self.extras, *["debug"] * self.debug, *["debug-info"] * self.debug_info]

    @property
    def suffix(self) -> str:
        """Each has a build of its own."""
        last = ["debug"] if self.debug else ["gdb"] if self.debug_info else []
        return "".join(f"-{name}" for name in (*self.extras, *last))


PLAIN = Flavour()
