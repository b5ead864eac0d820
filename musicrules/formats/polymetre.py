"""Give parts whose time signatures disagree the bars of the first part."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import accumulate
from typing import TYPE_CHECKING

from musicrules.model.score import FREE

if TYPE_CHECKING:
    from musicrules.formats.drafts import PartDraft, Place, Time


def share_bar_lines(parts: Sequence["PartDraft"], units_per_quarter: int) -> None:
    """Mend each part that fills a bar of another length, as its own signature asks.

    With as many bars as the first part but another length in all, as in 12/8 against 4/4, the bar
    lines fall together and the note values differ. Otherwise the note values agree and the bar
    lines do not, as in 3/4 against 4/4.
    """
    if len(parts) < 2:
        return
    lead = next((part for part in parts if part.metres), parts[0])
    full = set(_full_bars(lead, units_per_quarter))
    for part in parts:
        own = full.intersection(_full_bars(part, units_per_quarter))
        odd = {bar for bar in own if part.lengths[bar] != lead.lengths[bar]}
        if (
            odd
            and len(part.lengths) == len(lead.lengths)
            and sum(part.lengths) != sum(lead.lengths)
        ):
            _stretch(part, lead, odd)
            part.repairs["fitted bars in another metre to the first part's"] += len(odd)
        elif odd:
            _rebar(part, lead)
            part.repairs["gave parts with bar lines of their own the first part's"] += 1


def _full_bars(part: "PartDraft", units_per_quarter: int) -> Iterator[int]:
    metre = FREE
    for bar, length in enumerate(part.lengths):
        metre = part.metres.get(bar, metre)
        if metre.beats and length * metre.unit == 4 * units_per_quarter * metre.beats:
            yield bar


def _stretch(part: "PartDraft", lead: "PartDraft", bars: set[int]) -> None:
    ratios = {bar: Fraction(lead.lengths[bar]) / part.lengths[bar] for bar in bars}
    part.notes = [(*note[:3], note[3] * ratios.get(note[1], 1), *note[4:]) for note in part.notes]
    _move(part, lambda place: (place[0], place[1] * ratios.get(place[0], 1)))
    part.lengths = [length * ratios.get(bar, 1) for bar, length in enumerate(part.lengths)]


def _rebar(part: "PartDraft", lead: "PartDraft") -> None:
    """Keep the part's times. Its repeats and signatures give way to the first part's."""
    old: list[Time] = [0, *accumulate(part.lengths)]
    if (beyond := old[-1] - sum(lead.lengths)) > 0:
        lead.lengths.append(beyond)
        lead.numbers.append(f"{lead.numbers[-1]}+")
    new: list[Time] = [0, *accumulate(lead.lengths[:-1])]

    def moved(place: "Place") -> "Place":
        time = old[place[0]] + place[1]
        bar = max(bisect_right(new, time) - 1, 0)
        return bar, time - new[bar]

    part.signs, part.metres, part.keys, part.times, part.brackets = [], {}, {}, {}, {}
    part.jumps, part.landings = {}, {}
    _move(part, moved)
    part.numbers, part.lengths = list(lead.numbers), list(lead.lengths)


def _move(part: "PartDraft", moved: Callable[["Place"], "Place"]) -> None:
    part.notes = [(note[0], *moved(note[1:3]), *note[3:]) for note in part.notes]
    part.markings = [m._replace(start=moved(m.start), end=moved(m.end)) for m in part.markings]
    part.signs = [(moved(place), sign) for place, sign in part.signs]
