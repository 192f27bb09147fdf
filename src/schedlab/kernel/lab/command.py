# SPDX-License-Identifier: GPL-2.0-only
"""Plan for every host, ask, run them side by side, and report."""

import json
import os
import sys
from argparse import Namespace
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from schedlab import files, outputs, programs, reports, tables, ui
from schedlab.errors import BadInput, CommandError, describe
from schedlab.options import refuse

from .. import kit, measuring
from ..chosen import Reply, chosen_kit
from ..measure_results import MeasureResults, has_failures
from . import kernels, plan
from .host import Host
from .plan import Plan
from .ssh import Connection
from .visit import HOST_MARK, Cargo, Signals, Visit

_MAX_WORKLOAD_BYTES = 1 << 30
_ONLY_HOSTS = (
    *("dry_run", "yes", "undo", "power_cycle", "boot_by"),
    *("packages", "config", "ssh_config"),
)
_ONLY_GUESTS = ("qemu", "busybox", "debug")
_ONLY_BUILDS = (
    *("series", "tree", "linux", "patch", "linux_patch"),
    *("against", "config", "time_switch"),
)
_RETURNING = "Bringing the hosts back to their usual kernels. Ctrl-C again leaves them."
_NEXT = "Finished boots are kept. The same command resumes, and with --undo it cleans the host."


def _check(options: Namespace) -> None:
    refuse(options, _ONLY_GUESTS, "does not go with --host")
    if options.extras:
        raise BadInput("--with does not go with --host")
    if options.packages:
        refuse(options, _ONLY_BUILDS, "does not go with --packages, which are built")
    for name in options.hosts:
        if not name or name.startswith("-") or not name.isprintable():
            raise BadInput(f"--host: '{name}' is not a host's name")
    if options.power_cycle and options.hosts[1:] and HOST_MARK not in options.power_cycle:
        hint = f"Write {HOST_MARK} where the host's name belongs."
        raise BadInput("--power-cycle would do the same for every host", hint)
    if options.output.exists() and not options.output.is_dir():
        raise BadInput(f"--output: {options.output} is not a directory")
    programs.require({"ssh": "openssh-client"})


def _settings(options: Namespace) -> bytes:
    """All that must be equal in the boots of one run. Their number may grow."""
    given = [*measuring.script_arguments(options), options.append]
    workload = options.run_program and files.read_limited(options.run_program, _MAX_WORKLOAD_BYTES)
    scripts = [path.read_bytes() for path in kit.measuring_sources()]
    parts = [json.dumps(given).encode(), workload or b"", *scripts]
    return plan.digest([*parts, plan.digest(kernels.identity(options))])


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except CommandError as error:
        raise BadInput(f"{name}: {error.problem}", error.hint) from None


def _plans(options: Namespace) -> list[Plan]:
    settings, plans = b"" if options.undo else _settings(options), []
    for name in options.hosts:
        host = Host(Connection(name, options.ssh_config))
        with _naming(name):
            if options.undo:
                plans.append(plan.to_undo(host, options))
            else:
                plans.append(plan.to_measure(host, options, settings))
    plan.require_distinct(plans)
    return plans


def _ask() -> None:
    if not os.isatty(0):
        raise BadInput("nothing was changed: there is no terminal to ask on", "Give --yes.")
    print("Go ahead? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise BadInput("nothing was changed")


def _cargo(each: Plan, options: Namespace) -> Cargo | None:
    if not each.boots:
        return None
    each.store.create()
    if each.to_build and not each.store.packages.exists():
        kernels.build(each.to_build, each.arch, options, each.store.packages)
    archive = chosen_kit(options, each.arch)
    built = kernels.packaged(options.packages or each.store.packages, each.arch)
    return Cargo(archive, built, measuring.script_arguments(options))


def _problem(name: str, visit: Future[None]) -> CommandError | None:
    error = visit.exception()
    if isinstance(error, OSError):
        error = CommandError(f"on this machine: {describe(error)}")
    if isinstance(error, CommandError):
        ui.error(name, error.problem, f"{error.hint}\n{_NEXT}")
        return error
    visit.result()
    return None


def _wait(visits: Collection[Future[None]]) -> None:
    """In turns: a signal that another thread has caught would not wake this one."""
    while wait(visits, timeout=0.1).not_done:
        pass


def _visit_all(plans: Sequence[Plan], options: Namespace) -> dict[str, CommandError | None]:
    """The builds take turns in this thread. A host starts as soon as its own is done."""
    signals, visits = Signals(), dict[str, Future[None]]()
    with ExitStack() as locks, ThreadPoolExecutor(len(options.hosts)) as pool:
        try:
            for each in plans:
                if each.boots:
                    locks.enter_context(closing(files.Lock(each.store.path).take()))
                try:
                    cargo = _cargo(each, options)
                except CommandError as error:
                    visits[each.host.name] = Future()
                    visits[each.host.name].set_exception(error)
                else:
                    visit = Visit(each, options, signals)
                    visits[each.host.name] = pool.submit(visit.carry_out, cargo)
            _wait(visits.values())
        except BaseException:
            signals.stop.set()
            with suppress(KeyboardInterrupt):
                if visits:
                    ui.say(_RETURNING)
                _wait(visits.values())
            signals.abandon.set()
            for name, visit_made in visits.items():
                _problem(name, visit_made)
            raise
    return {name: _problem(name, each) for name, each in visits.items()}


def _comparison(each: Plan) -> tuple[dict[str, object], str]:
    sides, kind = each.store.sides(), MeasureResults()
    report = kind.compare(*sides)
    unlike = reports.machine_differences(kind, [result for side in sides for result in side])
    report = replace(report, notes=[*reports.warnings(unlike), *report.notes])
    letter = reports.cover_letter(report)
    outputs.save("--output", each.store.path / "cover-letter.txt", f"{letter}\n")
    verdict = "fail" if any(map(has_failures, sides)) else "pass"
    data = {"verdict": verdict, "comparison": reports.as_json(kind, sides, report)}
    title = tables.printable(f"{each.host.name}: {each.store.path}")
    return dict(data), f"{title}\n{reports.plain(report)}\n\nFor a cover letter:\n\n{letter}"


def _on_hosts(options: Namespace) -> Reply:
    options.output = options.output or Path("measurements")
    options.boots = options.boots or plan.DEFAULT_BOOTS
    options.timeout = options.timeout or plan.DEFAULT_TIMEOUT
    _check(options)
    plans = _plans(options)
    shown = "\n".join(plan.as_text(each, options) for each in plans)
    if options.dry_run:
        return Reply({"hosts": [plan.as_json(each, options) for each in plans]}, shown)
    ui.say(shown)
    changing = [each for each in plans if each.changes_host]
    if changing and not options.yes:
        _ask()
    problems = _visit_all(changing, options)

    hosts, texts = [], []
    for each in plans:
        data: dict[str, object] = {"host": each.host.name, "verdict": "pass"}
        data |= {} if options.undo else {"output": str(each.store.path)}
        if problem := problems.get(each.host.name):
            data |= {"verdict": "fail", "error": problem.problem, "hint": problem.hint.strip()}
        if not options.undo and not each.store.missing(options.boots):
            comparison, text = _comparison(each)
            data = comparison | data if problem else data | comparison
            texts.append(text)
        hosts.append(data)
    failed = any(data["verdict"] == "fail" for data in hosts)
    summary = {"verdict": "fail" if failed else "pass", "hosts": hosts}
    return Reply(dict(summary), "\n\n".join(texts), int(failed))


def measure(options: Namespace) -> Reply:
    """All forms of `kernel measure`."""
    if options.run_program and not (
        options.run_program.is_file() and os.access(options.run_program, os.X_OK)
    ):
        raise BadInput(f"--run: {options.run_program} is not an executable file")
    if options.hosts:
        return _on_hosts(options)
    refuse(options, _ONLY_HOSTS, "needs --host")
    return measuring.measure(options)
