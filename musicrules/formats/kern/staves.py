"""Which spines are the staves of one instrument."""

import re
from typing import NamedTuple

from musicrules.formats.drafts import PartDraft
from musicrules.formats.kern.spines import Track

_KEYBOARD = re.compile(
    r"\*I(Cklav|piano|forte|cemba|clavi|hpsi|organ|porta|reedo|harmo|celes|accor|arpa|harp)$"
    r"|\*I\"(?i:piano|pianoforte|klavier|cembalo|harpsichord|organ)\.?$"
)


class Staff(NamedTuple):
    """A staff of a part, from 1 at the top."""

    part: PartDraft
    number: int


def find_staves(tracks: list[Track]) -> tuple[list[PartDraft], dict[Track, Staff]]:
    """Make the parts, the rightmost first, and give each track its staff.

    ``*part1`` names a spine's part. Without that, neighbours share one if they share a staff, a
    keyboard instrument, or a spine between them such as ``*staff1/2``.
    """
    kerns = [track for track in reversed(tracks) if track.kind == "kern"]
    spans = [span for track in tracks if len(span := _numbers(track, "*staff")) > 1]
    groups: list[list[Track]] = []
    for track in kerns:
        named = _numbers(track, "*part")
        if named:
            group = next((each for each in groups if _numbers(each[0], "*part") == named), None)
        else:
            group = groups[-1] if groups and _are_braced(groups[-1][-1], track, spans) else None
        if group is None:
            groups.append(group := [])
        group.append(track)
    parts = [PartDraft(next(filter(None, map(_name, group)), "")) for group in groups]
    staves: dict[Track, Staff] = {}
    for part, group in zip(parts, groups, strict=True):
        numbers: dict[object, int] = {}
        for track in group:
            label = _numbers(track, "*staff") or track
            staves[track] = Staff(part, numbers.setdefault(label, len(numbers) + 1))
    for track in tracks:
        if track not in staves:
            stated = _numbers(track, "*staff")
            hosts = [kern for kern in kerns if _numbers(kern, "*staff") & stated]
            staves[track] = staves[hosts[0] if hosts else track.host or kerns[0]]
    return parts, staves


def _numbers(track: Track, prefix: str) -> frozenset[str]:
    label = next((text for text in track.labels if text.startswith(prefix)), "")
    return frozenset(re.findall(r"\d+", label))


def _are_braced(upper: Track, lower: Track, spans: list[frozenset[str]]) -> bool:
    above, below = _numbers(upper, "*staff"), _numbers(lower, "*staff")
    if above and below and (above == below or any(above | below <= span for span in spans)):
        return True
    instruments = [set(filter(_KEYBOARD.match, track.labels)) for track in (upper, lower)]
    return bool(instruments[0] & instruments[1])


def _name(track: Track) -> str:
    """The instrument's printed name, or else its code."""
    printed = [text[3:].strip() for text in track.labels if text[:3] == '*I"']
    codes = [text[2:] for text in track.labels if text[:2] == "*I" and text[2:3].islower()]
    return next(filter(None, printed + codes), "")
