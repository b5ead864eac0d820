"""The report: one HTML file with every picture, sound and script inside it."""

import base64
import hashlib
from collections.abc import Callable, Mapping
from pathlib import PurePath
from typing import Any

from musicrules import __version__
from musicrules.errors import some
from musicrules.files.atomic import PathLike
from musicrules.learn.core import figures, layout, sentences
from musicrules.progress import track
from musicrules.report import effects, provenance, statistics, trust, variants
from musicrules.report.curves import work_curves
from musicrules.report.engraving.drawing import treble_clef
from musicrules.report.examples import Examples
from musicrules.report.excerpts import Excerpt
from musicrules.report.findings import Finding, findings_in
from musicrules.report.glossary import Glossary
from musicrules.report.lists import pack, pack_lists
from musicrules.report.markup import template
from musicrules.report.originals import WHERE_NOW
from musicrules.report.subject import Sheet, Subject, several
from musicrules.wording.phrases import listed

MAX_EXCERPTS = 240
MAX_FINDINGS, MAX_DETAILED = 500, 120
"""The findings that are shown, and those that get pictures and lists."""
MAX_BYTES = 9_000_000
_LEADING, _MOST_LEADING = 6, 24
_WITH_MISSES = 12  # of a ranked list, which is long; the others get one example each
_SCRIPTS = ("player.js", "saving.js", "lists.js", "variants.js", "reading.js")


def report_html(
    subject: Subject, finders: Mapping[Sheet, Examples], count: int, rule_file: PathLike | None
) -> str:
    """Write the page, with up to ``count`` hits and as many misses for each finding."""
    every, run = findings_in(subject), subject.learned.run
    findings, detailed = every[:MAX_FINDINGS], every[:MAX_DETAILED]
    lists = pack_lists(subject, detailed)
    notices = _omissions(every, lists.share)
    script = "".join(template(name).render() + "\n" for name in _SCRIPTS)
    curves, all_curves = work_curves(subject.sheets)
    families = _families(subject.main, finders.get(subject.main))
    tunes = [] if subject.main.is_played else variants.neighbourhoods(subject.main, subject.labels)
    group = (run and run.group) or None
    pictures = {
        f: (effects.effect_chart(f, subject.labels), effects.breakdowns(f, group)) for f in detailed
    }
    contents = {
        "curves": curves,
        "all_curves": all_curves,
        "families": families,
        "tunes": (len(tunes), pack(tunes)) if tunes else None,
        "subject": subject,
        "findings": findings,
        "leading": _leading(findings),
        "pictures": pictures,
        "lists": lists,
        "totals": statistics.totals(subject, every),
        "table_2": statistics.table_2(subject, findings),
        "overview": statistics.overview(subject, findings),
        "distributions": statistics.distributions(subject, findings),
        "method": provenance.method(subject),
        "credits": provenance.credits_of(subject.main),
        "glosses": sentences.glosses([f.rule for f in findings]),
        "notes_on_sources": provenance.notes_on_sources(subject.main),
        "inputs": provenance.inputs(subject, rule_file),
        "recipe": provenance.recipe(subject),
        "glossary": Glossary(
            subject.rules, is_comparison=subject.is_comparison, is_played=subject.main.is_played
        ),
        "script": script,
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "version": __version__,
    } | {"trust": trust, "figures": figures, "layout": layout, "several": several}
    contents["whereabouts"] = effects.whereabouts
    if finders and findings:
        notices += _illustrate(findings, finders, count)
    glyphs = treble_clef() if tunes else {}
    for excerpts in [*(f.hits + f.misses for f in findings), *(own for _, own in families)]:
        for excerpt in excerpts:
            glyphs |= excerpt.drawing.glyphs
    return _within_limit(contents | {"glyphs": glyphs}, findings, notices)


def _within_limit(contents: dict[str, Any], findings: list[Finding], notices: list[str]) -> str:
    """Write the page. If it is too large, the last findings give up their excerpts."""
    illustrated = sorted(
        (f for f in findings if f.hits or f.misses), key=lambda f: f not in contents["leading"]
    )
    kept = len(illustrated)
    said: list[str] = []
    while True:
        page = template("report.html").render(contents, notices=notices + said)
        excess = len(page.encode()) - MAX_BYTES
        if excess <= 0 or not kept:
            return page
        while excess > 0 and kept:
            finding = illustrated[kept := kept - 1]
            excess -= sum(len(e.drawing.svg) for e in finding.hits + finding.misses)
            finding.hits, finding.misses = [], []
        said = [_few_excerpts(kept, len(findings))]


def _few_excerpts(done: int, total: int) -> str:
    return (
        f"To keep this file small, {done} of the {total:,} findings have excerpts: the strongest."
    )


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


def _families(sheet: Sheet, finder: Examples | None) -> list[tuple[int, list[Excerpt]]]:
    if finder is None or sheet.is_played:
        return []
    families = variants.variant_families(sheet)
    shown = [(len(rows), finder.tunes(rows[: variants.MAX_VARIANTS])) for rows in families]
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
    findings: list[Finding], finders: Mapping[Sheet, Examples], count: int
) -> list[str]:
    """Give the findings their excerpts, the strongest first."""
    musical = [(f, finders[f.sheet]) for f in findings if f.sheet and f.sheet in finders]
    leading = _leading(findings)
    musical.sort(key=lambda pair: pair[0] not in leading)
    left, done = MAX_EXCERPTS, 0
    for finding, finder in track(musical, "Engraving"):
        hits = misses = count
        if "rank" in finding.rule.figures and finding not in leading[:_LEADING]:
            hits, misses = 1, int(done < _WITH_MISSES or finding in leading)
        if left < hits + misses:
            break
        finding.hits = finder.find(finding, 1, hits)
        finding.misses = finder.find(finding, -1, misses)
        left, done = left - len(finding.hits) - len(finding.misses), done + 1
    said = (source_notices(own, lambda path: PurePath(path).name) for own in finders.values())
    notices = list(dict.fromkeys(notice for own in said for notice in own))
    return notices + [_few_excerpts(done, len(musical))] * (done < len(musical))
