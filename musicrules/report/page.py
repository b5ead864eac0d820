"""The report: one HTML file with every picture, sound and script inside it."""

import base64
import hashlib
from collections.abc import Callable, Mapping
from pathlib import PurePath

from musicrules import __version__
from musicrules.errors import some
from musicrules.files.atomic import PathLike
from musicrules.learn.core import figures, layout
from musicrules.progress import track
from musicrules.report import browsing, effects, provenance, statistics, trust
from musicrules.report.examples import Examples
from musicrules.report.excerpts import Excerpt
from musicrules.report.findings import Finding, findings_in
from musicrules.report.glossary import Glossary
from musicrules.report.lists import pack_lists
from musicrules.report.markup import template
from musicrules.report.originals import WHERE_NOW
from musicrules.report.subject import Sheet, Subject, several
from musicrules.wording.phrases import listed

MAX_EXCERPTS = 240
MAX_FINDINGS, MAX_DETAILED = 500, 120
"""The findings that are shown, and those that get pictures and lists."""
MAX_BYTES = 9_000_000
_LEADING, _MOST_LEADING = 6, 24
_FULLY_SHOWN = 12  # of a ranked list, which is long; the others get one example each
_SCRIPTS = ("player.js", "saving.js", "lists.js", "reading.js")


def report_html(
    subject: Subject, finders: Mapping[Sheet, Examples], count: int, rule_file: PathLike | None
) -> str:
    """Write the page, with up to ``count`` hits and as many misses for each finding."""
    every, run = findings_in(subject), subject.learned.run
    findings, detailed = every[:MAX_FINDINGS], every[:MAX_DETAILED]
    lists = pack_lists(subject, detailed)
    notices = _omissions(every, lists.share)
    script = "".join(template(name).render() + "\n" for name in _SCRIPTS)
    curves, all_curves = browsing.work_curves(subject.sheets)
    variants = _variants(subject.main, finders.get(subject.main))
    contents = {
        "curves": curves,
        "all_curves": all_curves,
        "variants": variants,
        "subject": subject,
        "findings": findings,
        "leading": _leading(findings),
        "charts": {f: effects.effect_chart(f, subject.labels) for f in detailed},
        "breakdowns": {f: effects.breakdowns(f, (run and run.group) or None) for f in detailed},
        "lists": lists,
        "totals": statistics.totals(subject, every),
        "table_2": statistics.table_2(subject, findings),
        "overview": statistics.overview(subject, findings),
        "distributions": statistics.distributions(subject, findings),
        "method": provenance.method(subject),
        "credits": provenance.credits_of(subject.main),
        "inputs": provenance.inputs(subject, rule_file),
        "recipe": provenance.recipe(subject),
        "glossary": Glossary(subject.rules, is_comparison=subject.is_comparison),
        "script": script,
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "version": __version__,
    } | {"trust": trust, "figures": figures, "layout": layout, "several": several}
    page = template("report.html")
    if finders and findings:
        room = MAX_BYTES - len(page.render(contents, glyphs={}, notices=notices).encode())
        notices += _illustrate(findings, finders, count, room)
    shown = [*(f.hits + f.misses for f in findings), *(excerpts for _, excerpts in variants)]
    drawings = (excerpt.drawing for excerpts in shown for excerpt in excerpts)
    glyphs = {name: path for drawing in drawings for name, path in drawing.glyphs.items()}
    return page.render(contents, glyphs=glyphs, notices=notices)


def source_notices(examples: Examples, name: Callable[[str], str] = str) -> list[str]:
    """Say which source files could not be used, spelling their paths through ``name``."""
    notices = []
    if not examples.files:
        notices.append("The table does not name its source files, so there are no excerpts.")
    if examples.moved:
        notices.append(
            f"{len(examples.moved):,} of the {len(examples.files):,} source files "
            f"{'have' if len(examples.moved) > 1 else 'has'} moved since the table was made "
            f"({some([name(path) for path in examples.moved])}), so excerpts are missing or come "
            f"from the others. To have them all, {WHERE_NOW}."
        )
    if examples.problems:
        causes = [f"{name(path)} ({cause})" for path, cause in examples.problems.items()]
        notices.append(f"No excerpt could be taken from {some(causes)}.")
    return notices


def _leading(findings: list[Finding]) -> list[Finding]:
    """The strongest, and each class's or compared group's first."""
    firsts = {f.topic: f for f in findings[::-1] if f.task or f.rule.group}
    chosen = sorted(firsts.values(), key=findings.index)[:_MOST_LEADING]
    chosen += [f for f in findings if f not in chosen][: max(_LEADING - len(chosen), 0)]
    return sorted(chosen, key=findings.index)


def _variants(sheet: Sheet, finder: Examples | None) -> list[tuple[int, list[Excerpt]]]:
    if finder is None or sheet.is_played:
        return []
    families = browsing.variant_families(sheet)
    shown = [(len(rows), finder.among(rows, browsing.MAX_VARIANTS)) for rows in families]
    return [(size, excerpts) for size, excerpts in shown if len(excerpts) > 1]


def _omissions(findings: list[Finding], share_listed: float) -> list[str]:
    notices = []
    if lacking := [f.rule.kind or f.rule.target for f in findings if not f.sheet]:
        notices.append(
            f"No table of {listed(list(dict.fromkeys(lacking)), 'or')} was given, so "
            f"{len(lacking):,} of the findings come without pictures and examples."
        )
    if share_listed < 1:
        notices.append(
            f"To keep this file small, its lists hold a random {share_listed:.0%} of the rows. "
            "The command predict gives them all."
        )
    if len(findings) > MAX_FINDINGS:
        notices.append(f"Of {len(findings):,} findings, the first {MAX_FINDINGS} are shown.")
    if len(findings) > MAX_DETAILED:
        notices.append(f"The first {MAX_DETAILED} findings have pictures and lists.")
    return notices


def _illustrate(
    findings: list[Finding], finders: Mapping[Sheet, Examples], count: int, room: int
) -> list[str]:
    """Give the findings their excerpts, the strongest first, while there are ``room`` bytes."""
    musical = [(f, finders[f.sheet]) for f in findings if f.sheet and f.sheet in finders]
    leading = _leading(findings)
    musical.sort(key=lambda pair: pair[0] not in leading)
    left, done = MAX_EXCERPTS, 0
    for finding, finder in track(musical, "Engraving"):
        is_minor = "rank" in finding.rule.figures and done >= max(_FULLY_SHOWN, len(leading))
        hits, misses = (1, 0) if is_minor else (count, count)
        if left < hits + misses:
            break
        found = finder.find(finding, 1, hits), finder.find(finding, -1, misses)
        sizes = [len(e.drawing.svg) + 2 * len(str(e.sound)) + 2000 for own in found for e in own]
        room, left = room - sum(sizes), left - len(sizes)
        if room < 0:
            break
        (finding.hits, finding.misses), done = found, done + 1
    said = (source_notices(own, lambda path: PurePath(path).name) for own in finders.values())
    notices = list(dict.fromkeys(notice for own in said for notice in own))
    if done < len(musical):
        notices.append(
            f"To keep this file small, {done} of the {len(musical):,} findings have excerpts: "
            "the strongest."
        )
    return notices
