# SPDX-License-Identifier: GPL-2.0-only
"""One input's replays, each as the object that `sim --json` prints.

Every other form of output is drawn from that object, so that they cannot disagree.
"""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import IO

from schedlab import layout, ui
from schedlab.documents import FORMAT_VERSION, Json
from schedlab.errors import BadInput

from . import counts, figures, rtapp
from .engine import ReplayEngine, text_of
from .settings import Settings

# The build makes these, so that a replay needs no compiler.
BUILT_MODULES = {
    variant: layout.LIBEXEC / f"machine-{variant}.so" for variant in ("baseline", "new")
}


def _bits(chosen: Iterable[str], names: Iterable[str]) -> int:
    return sum(1 << list(names).index(name) for name in chosen)


class Simulation:
    def __init__(self, engine: ReplayEngine, settings: Settings) -> None:
        self._engine, self._settings = engine, settings
        self._name = text_of(settings.path or settings.workload or "")
        self._rt_app: Json | None = None
        self._change: Json | None = None
        # Of the last replay: its sketch, and the errno of each log that could not be written.
        self.sketch: Json = {}
        self.scratch_errors: dict[str, int] = {}

        if settings.path == "-" and sys.stdin is None:
            raise BadInput("<stdin>: it is closed")
        if settings.path is not None:
            self._rt_app = engine.ask("open", path=settings.path).get("rt_app")
        settings.fit_to_input(self._rt_app)
        if self._rt_app and settings.strict:
            rtapp.refuse_remarks(figures.shown_name(self._name), self._rt_app)

    def load(self, modules: Mapping[str, Path], change: Json | None = None) -> None:
        """With a `change` and no module "before", the new code stands for both sides."""
        for variant, module in modules.items():
            self._engine.load(variant, module)
        self._change = change

    def replay(
        self, cpus: int, op_log: IO[bytes] | None = None, span_log: IO[bytes] | None = None
    ) -> Json:
        settings, about = self._settings, self._engine.about
        answer = self._engine.ask(
            "replay",
            workload=settings.workload and list(about["workloads"]).index(settings.workload),
            cpus=cpus,
            seed=settings.seed,
            duration_ns=settings.duration_ns,
            without=_bits(settings.without, about["mechanisms"]),
            premises=_bits(settings.premises, about["premises"]),
            filter=settings.filter,
            verify=settings.verify,
            strict=settings.strict,
            run_times=settings.run_times,
            sketch=op_log is not None,
            op_log=op_log and op_log.fileno(),
            span_log=span_log and span_log.fileno(),
        )
        self.scratch_errors = answer["scratch_errors"]
        self.sketch = answer.get("sketch", {})
        return self._result(answer)

    def _input(self, answer: Json) -> Json:
        given = {"name": self._name, **answer["input"]}
        if self._settings.workload or self._rt_app:
            # A workload has no file, and so only this counterpart of a trace's events.
            events = {"sched_switch": answer["counts"]["new"]["switches"]}
            given |= {"seed": self._settings.seed, "events": events}
        return given

    def _result(self, answer: Json) -> Json:
        columns = {
            variant: counts.derive(raw, answer["has_events"])
            for variant, raw in answer["counts"].items()
        }
        if self._change:
            columns.setdefault("before", columns["new"])
        columns["traced"] = answer["traced"]
        withheld = counts.list_withheld(answer["withheld"], columns)
        result = {
            "format_version": FORMAT_VERSION,
            "input": self._input(answer),
            "without": self._settings.without,
            **({"change": self._change} if self._change else {}),
            **{name: counts.withhold(withheld, name, each) for name, each in columns.items()},
            "withheld": withheld,
            "prediction": self._engine.about["prediction"],
            "assumptions": answer["assumptions"],
            "notices": answer["notices"],
            "verified": self._settings.verify and "violation" not in answer,
            "violation": answer.get("violation"),
        }
        if self._rt_app:
            rtapp.describe(result, self._rt_app, answer["rt_app"])
        return result

    def without_each_mechanism(self, result: Json) -> Json:
        """From the operation log: for those that were on, and had any events to act on."""
        known = self._engine.about["mechanisms"]
        has_events = {name: each["has_events"] for name, each in result["new"].items()}
        found = {}
        for index, (name, about) in enumerate(known.items(), 1):
            if name in result["without"] or not has_events[about["subsystem"]]:
                continue
            ui.progress(f"replaying without {name} ({index} of {len(known)})")
            answer = self._engine.ask("again", without=_bits([*result["without"], name], known))
            if "counts" not in answer:
                raise BadInput(
                    f"the replay without {name} failed",
                    "To see why, run with --without in place of --html.",
                )
            derived = counts.derive(answer["counts"], has_events)
            found[name] = counts.withhold(result["withheld"], "new", derived)
        return found
