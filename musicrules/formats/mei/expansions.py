"""The playing order that ``expansion`` elements spell out."""

from dataclasses import replace
from itertools import accumulate, groupby

import numpy as np

from musicrules.errors import MAX_BARS, ReadError
from musicrules.formats.drafts import Time, repair_lines
from musicrules.formats.mei.sheet import Sheet
from musicrules.formats.mei.values import ID, QUARTER, references
from musicrules.formats.xml import Element
from musicrules.model.repeats import notated_route
from musicrules.model.score import Score, Sign

MAX_NESTING = 100

Expansions = dict[range, list[int]]
"""For the bars of a section, the order in which they are played."""


def find_expansions(sheet: Sheet, first_bar: int) -> Expansions:
    """Follow the first expansion of each outermost section that has one."""
    by_id = {section.get(ID): section for section in sheet.spans}
    lists: dict[Element, list[Element]] = {}
    for expansion in sheet.score.iter("expansion"):
        holder, pointers = next(expansion.iterancestors()), references(expansion.get("plist"))
        if holder not in lists:
            found = [by_id[pointer] for pointer in pointers if pointer in by_id]
            lacking = len(pointers) - len(found)
            sheet.repairs["passed over sections that only an expansion names"] += lacking
            lists |= {holder: found} if found else {}

    def play(section: Element, within: tuple[Element, ...], order: list[int]) -> None:
        sheet.tally.count("steps", 20)
        if len(within) > MAX_NESTING or len(order) > MAX_BARS:
            limits = f"{MAX_BARS:,} bars or {MAX_NESTING} levels"
            raise ReadError(sheet.tally.name, f"its expansions go past the limit of {limits}")
        if section in lists and section not in within:
            for named in lists[section]:
                play(named, (*within, section), order)
            return
        bar = sheet.spans[section].start
        for inner in filter(sheet.spans.__contains__, section.iterchildren("section", "ending")):
            order += range(bar, sheet.spans[inner].start)
            play(inner, within, order)
            bar = sheet.spans[inner].stop
        order += range(bar, sheet.spans[section].stop)

    expansions: Expansions = {}
    for section, named in lists.items():
        if section in sheet.spans and lists.keys().isdisjoint(section.iterancestors()):
            order: list[int] = []
            play(section, (), order)
            # The list may stand in a section of its own, beside those that it names.
            spans = [span for each in (section, *named) if (span := sheet.spans[each])]
            if order:
                start, stop = min(each.start for each in spans), max(each.stop for each in spans)
                expansions[range(first_bar + start, first_bar + stop)] = [
                    first_bar + bar for bar in order
                ]
    return expansions


def with_play_order(score: Score, expansions: Expansions, lengths: list[Time]) -> Score:
    """Play the expanded sections as listed, and all others as their signs ask."""
    if not expansions:
        return score
    # A repeat sign within a written bar has cut it into several rows.
    edges = [int(at * score.ticks_per_quarter / QUARTER) for at in accumulate(lengths, initial=0)]
    rows = np.searchsorted(score.bars["start_tick"], edges).tolist()
    bars, owner = score.bars.copy(), np.full(len(score.bars), -1)
    for index, span in enumerate(expansions):
        own = slice(rows[span.start], rows[span.stop])
        bars["signs"][own] &= Sign.MOVEMENT
        bars["endings"][own], owner[own] = 0, index
        if span.stop < len(lengths):  # a later repeat goes back no further than this
            bars["signs"][own.stop] |= Sign.REPEAT_START
    listed, order = list(expansions.values()), list[int]()
    for index, run in groupby(notated_route(replace(score, bars=bars)), owner.__getitem__):
        order += run if index < 0 else [r for b in listed[index] for r in range(*rows[b : b + 2])]
        if len(order) > MAX_BARS:
            raise ReadError(score.name, f"its repeats play more than {MAX_BARS:,} bars")
    unplayed = len(score.bars) - len(set(order))
    repairs = repair_lines({"did not play bars that the expansion passes over": unplayed})
    return replace(score, play_order=tuple(order), repairs=(*score.repairs, *repairs))
