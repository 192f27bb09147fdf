# SPDX-License-Identifier: GPL-2.0-only
"""--html: the counts, the charts and what each mechanism saved, on one page."""

from collections.abc import Callable, Iterator, Sequence

from schedlab import page
from schedlab.documents import Json
from schedlab.page import Markup, element, join

from . import counts, figures
from .charts import VARIANT_CLASSES, Charts, note, swatch
from .engine import code_name
from .figures import FIGURES, Figure, Shown


def _section(title: str, *content: str, id: str | None = None) -> Markup:
    return element("section", element("h2", title), *content, id=id)


def _list(title: str, texts: Sequence[str]) -> str:
    items = (element("li", text) for text in texts)
    return _section(title, element("ul", *items)) if texts else ""


def _violation(violation: Json | None) -> str:
    if not violation:
        return ""
    what = f"Violation: {violation['invariant']} in {code_name(violation['variant'])}"
    where = f"At operation {violation['operation']}, where the counts end: {violation['detail']}"
    return element("section", element("h2", what), element("p", where), class_="violation")


def _heading_row(titles: Sequence[str]) -> Markup:
    return element("tr", element("td"), *(element("th", title) for title in titles), element("td"))


def _group_row(columns: int, *title: str) -> Markup:
    return element("tr", element("th", *title, colspan=columns), class_="group")


def _row(figure: Figure, cells: Sequence[Markup], bars: dict[str, float]) -> Markup:
    """`bars` has a length for each colour."""
    longest = max(bars.values(), default=0)
    drawn = (
        element("i", class_=colour, style=f"width:{length / longest:.1%}")
        for colour, length in bars.items()
        if longest
    )
    return element("tr", element("th", figure.label), *cells, element("td", *drawn, class_="bars"))


def _count_row(result: Json, figure: Figure) -> Markup:
    cells = [element("td", text) for text in figures.cells(result, figure)]
    bars = {
        VARIANT_CLASSES[variant]: figure.value(result[variant]) or 0
        for variant in figures.variants(result)
        if not figure.is_withheld(result, variant)
    }
    return _row(figure, cells, bars)


def _comparison(result: Json) -> Markup:
    titles = figures.headings(result)
    for index, variant in enumerate(figures.variants(result)):
        titles[index] = join(swatch(VARIANT_CLASSES[variant]), titles[index])
    rows = [_heading_row(titles)]
    for title, shown in figures.sections([result], Shown.IN_FULL, "input"):
        rows.append(_group_row(len(titles) + 2, title))
        rows += [_count_row(result, figure) for figure in shown]
    change = note(figures.change_note(result)) if "change" in result else ""
    table = element("table", *rows)
    return _section("Old beside new", table, change, note(result["prediction"]), id="counts")


def _savings(result: Json, mechanism: str) -> Iterator[Markup]:
    """Shares and quotients only repeat the counts."""
    if mechanism not in result["mechanisms"]:
        return
    for figure in FIGURES:
        off, on = figure.value(result["mechanisms"][mechanism]), figure.value(result["new"])
        if isinstance(off, int) and isinstance(on, int) and off != on:
            cells = [element("td", figure.text(count)) for count in (off, on)]
            change = element(
                "td", figure.text(abs(on - off)), class_="saved" if on < off else "cost"
            )
            yield _row(figure, [*cells, change], {"without": off, "new": on})


def _mechanisms(result: Json, known: Json) -> str:
    if "mechanisms" not in result:
        return ""
    rows: list[Markup] = []
    idle: list[str] = []
    for name, about in known.items():
        if savings := list(_savings(result, name)):
            title = element("code", name), " ", element("span", about["help"])
            rows += [_group_row(5, *title), *savings]
        else:
            idle += [", ", element("code", name, title=about["help"])]
    titles = join(swatch("without"), "without it"), join(swatch("new"), "with it"), "change"
    reasons = "its counts withheld, or " if result["withheld"] else "or "
    return _section(
        "What each mechanism saved",
        note(
            "The new code, replayed with one mechanism off at a time. "
            "Mechanisms overlap, so the savings do not add up."
        ),
        element("table", _heading_row(titles), *rows) if rows else "",
        note(f"No effect on these counts, {reasons}switched off: ", *idle[1:], ".") if idle else "",
        id="mechanisms",
    )


def _chart(
    result: Json,
    has_events: bool,
    can_draw: Callable[[Json, str], bool],
    draw: Callable[[Sequence[str]], Markup],
) -> Markup:
    variants = [each for each in figures.VARIANT_TITLES if can_draw(result, each)]
    if not variants:
        return note("Withheld, as the counts are.")
    return draw(variants) if has_events else note("The input has no such events.")


def render(result: Json, sketch: Json, mechanisms: Json) -> str:
    name = figures.input_name(result).rpartition("/")[2]
    charts = Charts(sketch)
    ids = _chart(result, bool(sketch["all_processes"]), counts.can_draw_ids, charts.ids)
    has_timers = result["new"]["timer"]["has_events"]
    writes = _chart(result, has_timers, counts.can_draw_device, charts.device_writes)
    about = "Linux 6.12 beside the new code. These are a simulator's counts, not times."
    size = figures.input_size(result)
    return page.document(
        f"{name}: schedlab sim",
        element("header", element("h1", name), element("p", size), element("p", about)),
        _violation(result["violation"]),
        _list("The new code ran without", result["without"]),
        _comparison(result),
        _list("Withheld", figures.withheld_notes(result)),
        _section("Who owned which CID", ids, id="cids"),
        _section("Device writes over time", writes, id="device"),
        _section("Who ran where", charts.cpus(), id="cpus"),
        _mechanisms(result, mechanisms),
        _list("Assumptions", result["assumptions"]),
        _list(figures.notices_title(result), result["notices"]),
    )
