"""Motifs as a musician says them: by degrees, by the notes of an example, or by long and short."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate
from operator import truediv

from musicrules.theory.names import SIGNS, interval
from musicrules.wording import numbers

_DASH = "\N{EN DASH}"
_NOTES = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
_LAST_NOTES = (0, 7, 2, 9, 4, 5, 11)  # of an example, the most familiar first
_TRITONE, _OCTAVE = 6, 12


def of_degrees(words: Sequence[str]) -> str:
    return f"the degree{'s' * (len(words) > 1)} {_DASH.join(words).translate(SIGNS)}"


def of_intervals(words: Sequence[str]) -> str:
    """Give an example with as few sharps and flats as can be.

    Examples
    --------
    >>> print(of_intervals(["-3", "-2", "-2"]).replace(_DASH, " "))
    the falling figure G E D C (in any key)
    """
    moves = [int(word) for word in words]
    if not any(moves):
        return f"the same note {numbers.times(len(moves) + 1)} running"
    if len(moves) == 1 or max(map(abs, moves)) > _OCTAVE:
        said = (
            f"a {'rise' if move > 0 else 'fall'} of {interval(abs(move))}" if move else "a repeat"
            for move in moves
        )
        return ", then ".join(said)
    heights = [height - sum(moves) for height in accumulate(moves, initial=0)]
    examples = ([_NOTES[(last + height) % 12] for height in heights] for last in _LAST_NOTES)
    first, *others = min(examples, key=lambda notes: len("".join(notes)))
    way = "rising " if min(moves) > 0 else "falling " if max(moves) < 0 else ""
    for at, move in enumerate(moves):
        if abs(move) >= (_OCTAVE if way else _TRITONE):  # else the nearest such note is meant
            others[at] = f"{'high' if move > 0 else 'low'} {others[at]}"
    return f"the {way}figure {_DASH.join([first, *others]).translate(SIGNS)} (in any key)"


def of_proportions(words: Sequence[str]) -> str:
    ratios = (Fraction(word.replace(":", "/")) for word in words)
    return _of_lengths([*accumulate(ratios, truediv, initial=Fraction(1))])


def of_beats(words: Sequence[str]) -> str:
    lengths = [*map(Fraction, words)]
    whole = numbers.fraction(float(sum(lengths)), "beat")
    return f"{_of_lengths(lengths).removesuffix(' running')} lasting {whole}"


def _of_lengths(lengths: Sequence[Fraction]) -> str:
    parts = math.lcm(*(length.denominator for length in lengths))
    whole = [int(length * parts) for length in lengths]
    whole = [length // math.gcd(*whole) for length in whole]
    if len(set(whole)) == 1:
        return f"{numbers.count(len(whole))} even notes running" if whole[1:] else "one note"
    sizes = ({max(whole): "long", min(whole): "short"}.get(length, "medium") for length in whole)
    kind = "dotted " * (whole[0] == 3 * whole[1] == 3 * min(whole))
    return f"the {kind}rhythm {_DASH.join(sizes)} ({':'.join(map(str, whole))})"
