# SPDX-License-Identifier: GPL-2.0-only
"""Carrying out one host's plan, and bringing the host back to its usual kernel whatever happens.

Each step starts from what the host reports, so a first run and a resumed one take the same path.
"""

import shlex
import subprocess
import threading
import time
from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from schedlab import programs, tables, ui
from schedlab.errors import CommandError

from .host import STATE
from .plan import Plan
from .ssh import Lost, Stalled, Untrusted
from .store import Boot

HOST_MARK = "{}"
_POLL_SECONDS = 3
_ATTEMPTS = 10
_POWER_CYCLE_SECONDS = 600
_T = TypeVar("_T")


class Stopped(CommandError):
    """By the user."""


class Missing(CommandError):
    """The host does not answer, and waiting is over."""


@dataclass(frozen=True)
class Signals:
    """From the main thread, which alone sees Ctrl-C."""

    stop: threading.Event = field(default_factory=threading.Event)  # and bring the hosts back
    abandon: threading.Event = field(default_factory=threading.Event)


@dataclass(frozen=True)
class Cargo:
    kit: Path
    kernels: Mapping[str, Path]  # by side
    arguments: Sequence[str]  # of the kit


def _size_kb(path: Path) -> int:
    return sum(
        each.stat().st_size // 1024 + 4 for each in (path, *path.rglob("*")) if each.exists()
    )


class Visit:
    def __init__(self, plan: Plan, options: Namespace, signals: Signals) -> None:
        self._plan, self._options, self._signals = plan, options, signals
        self._host, self._store, self._status = plan.host, plan.store, plan.found.status
        self._owner = plan.found.status.owner or plan.store.owner
        self._last_known = ""
        self._is_rebooting = self._is_measuring = self._was_cycled = False
        self._host.connection.watch = self._watch

    def _say(self, text: str) -> None:
        self._last_known = f"{text}, at {time.strftime('%H:%M:%S')}"
        ui.say(tables.printable(f"{self._host.name}: {text}"))

    def _watch(self) -> None:
        """A reboot or an install is seen through, since what follows must know how it ended."""
        if self._signals.abandon.is_set():
            raise Missing("it was left as it is", f"Last known: {self._last_known}.")
        if self._is_measuring:
            self._stop_if_asked()

    def _stop_if_asked(self) -> None:
        if self._signals.stop.is_set():
            raise Stopped("stopped")

    # ---- Staying in touch

    def _poll(self, wanted: Callable[[], bool]) -> CommandError | None:
        """Return the last failure if the time runs out."""
        deadline = time.monotonic() + self._options.timeout
        while True:
            is_last = time.monotonic() > deadline
            failure = CommandError("the host answers, but has not rebooted")
            try:
                self._status = self._host.status()
            except (Untrusted, Stopped, Missing):
                raise
            except CommandError as error:
                # Any program can fail while a system goes down.
                failure = error
            else:
                if wanted():
                    return None
            if is_last:
                return failure
            self._signals.abandon.wait(min(_POLL_SECONDS, self._options.timeout / 10))
            self._watch()

    def _power_cycle(self) -> None:
        command = self._options.power_cycle.replace(HOST_MARK, shlex.quote(self._host.name))
        ui.say(tables.printable(f"{self._host.name}: no answer, so running {command}"))
        self._was_cycled = True
        limited = ["timeout", str(_POWER_CYCLE_SECONDS), "sh", "-c", command]
        streams = {"stdin": subprocess.DEVNULL, "stdout": 2}
        with programs.started(limited, start_new_session=True, **streams) as child:
            if child.wait():
                ui.warn(f"--power-cycle failed with exit code {child.returncode}")

    def _await(self, wanted: Callable[[], bool] = lambda: True) -> None:
        """Power is never cut from a host that answers, or that was left on its usual kernel."""
        failure = self._poll(wanted)
        is_dead = isinstance(failure, Lost) and not failure.was_turned_away
        is_ours = self._is_rebooting or self._status.is_test_kernel
        if is_dead and is_ours and self._options.power_cycle:
            self._power_cycle()
            failure = self._poll(wanted)
        if isinstance(failure, Lost):
            advice = "A reset boots its usual kernel." if is_ours else ""
            hint = f"Last known: {self._last_known}.\n{failure.hint}\n{advice}"
            raise Missing("the host has not come back", hint)
        if failure:
            raise failure
        if self._status.owner not in ("", self._owner):
            raise Missing("another run has taken the host")

    def _retried(self, step: Callable[[], _T]) -> _T:
        for _ in range(_ATTEMPTS - 1):
            try:
                return step()
            except Stalled:
                raise
            except Lost:
                ui.say(tables.printable(f"{self._host.name}: the connection dropped"))
                self._await()
        return step()

    def _call(self, *words: str) -> bytes:
        return self._retried(lambda: self._host.call(*words))

    def _restart(self, into: str) -> None:
        old, is_ordered = self._status.boot, False

        def order(tolerated: type[CommandError]) -> None:
            nonlocal is_ordered
            with suppress(tolerated):
                self._host.call("restart", old, into)
                is_ordered = True

        def has_rebooted() -> bool:
            if self._status.boot == old and not is_ordered:
                # This may fail only because the first order, which got no answer, has worked.
                order(CommandError)
            return self._status.boot != old

        order(Lost)
        self._is_rebooting, self._was_cycled = True, False
        self._await(has_rebooted)
        self._is_rebooting = False

    # ---- The steps

    def _install(self, cargo: Cargo) -> None:
        paths = {"kit.tar.gz": cargo.kit} | {path.name: path for path in cargo.kernels.values()}
        paths |= {"workload": self._options.run_program} if self._options.run_program else {}
        self._say("installing the kernels")
        # As much again for the initramfs, while it is made.
        room = 2 * sum(map(_size_kb, paths.values()))
        self._call("claim", self._owner or "", self._plan.method, str(room))
        self._retried(lambda: self._host.upload(paths))
        self._stop_if_asked()
        # The guard leaves half of the time for the way down and the way back.
        guard = max(1, int(self._options.timeout / 2))
        self._call("install", str(guard), " ".join(["oops=panic", *self._options.append]))
        self._await()

    def _came_back(self) -> str:
        cause = "after the power cycle" if self._was_cycled else "by itself"
        return f"The host came back on {self._status.release}, {cause}."

    def _boot(self, boot: Boot, release: str) -> None:
        if self._plan.method == "tryboot":
            self._go_home()
        self._call("choose_next", release)
        self._say(f"boot {boot.number} of {self._options.boots}: rebooting into {release}")
        self._restart("test")
        if self._status.release != release:
            raise CommandError(f"{release} did not come up", self._came_back())
        if self._status.pending:
            raise CommandError("the boot loader did not forget its one-time entry")

    def _finish(self) -> None:
        self._is_measuring = True
        try:
            self._call("finish")
        finally:
            self._is_measuring = False
        self._fetch()

    def _fetch(self) -> None:
        for name in self._call("results").decode(errors="replace").split():
            if (boot := Boot.named(name)) and not self._store.has(boot):
                self._store.keep(boot, self._call("result", boot.name))

    def _measure(self, boot: Boot, cargo: Cargo) -> None:
        booted = self._status
        workload = [f"--run={STATE}/files/workload"] if self._options.run_program else []
        self._call("start", booted.boot, boot.name, *workload, *cargo.arguments)
        self._say(f"measuring {booted.release}")
        self._finish()
        if not self._store.has(boot):
            log = self._call("log").decode(errors="replace")
            if self._status.boot != booted.boot:
                problem = f"{booted.release} went down under the kit"
                raise CommandError(problem, f"{log}\n{self._came_back()}")
            raise CommandError("the kit did not finish", log)

    def _go_home(self) -> None:
        self._await()
        if not self._status.owner:
            return
        self._call("stop")
        try:
            self._fetch()
        finally:
            if self._status.is_test_kernel:
                self._say("rebooting into the usual kernel")
                self._restart("usual")
        if self._status.is_test_kernel:
            raise Missing(f"a plain reboot led to {self._status.release}", "See to it by hand.")

    def _clean(self) -> None:
        self._go_home()
        if self._status.owner:
            self._call("undo")
            self._say(f"running {self._status.release}, with all that was added removed")

    def _boot_all(self, cargo: Cargo) -> None:
        self._await()
        self._stop_if_asked()
        if self._status.installed:
            # An earlier command may have left the kit running.
            self._finish()
        else:
            self._install(cargo)
        for boot in self._store.missing(self._options.boots):
            self._stop_if_asked()
            self._boot(boot, cargo.kernels[boot.side].name)
            self._stop_if_asked()
            self._measure(boot, cargo)

    def _recover(self) -> str:
        """Installed kernels stay for the next try. Half an install is of no use."""
        try:
            self._go_home()
            if not self._status.installed:
                self._clean()
                return "The host is as it was."
        except CommandError as error:
            return f"Then {error.problem}.\n{error.hint}"
        return f"The host runs its usual kernel, {self._status.release}."

    def carry_out(self, cargo: Cargo | None) -> None:
        """With no cargo, only clean the host."""
        self._last_known = f"running {self._status.release}"
        try:
            if cargo:
                self._boot_all(cargo)
        except (Missing, Untrusted):
            raise
        except Exception as error:
            outcome = self._recover()
            if not isinstance(error, CommandError):
                raise
            raise type(error)(error.problem, f"{error.hint}\n{outcome}") from None
        self._clean()
