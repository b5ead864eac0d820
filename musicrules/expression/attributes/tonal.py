"""The note in its local key and chord."""

import numpy as np

from musicrules.expression.attributes.definition import nominal
from musicrules.expression.attributes.paper import DEGREES
from musicrules.expression.context import Context
from musicrules.theory.harmony import CHORD_TONES, QUALITIES
from musicrules.theory.line import first_of, following, named, previous

ROOTS = ("I", "bII", "II", "bIII", "III", "IV", "#IV", "V", "bVI", "VI", "bVII", "VII")


@nominal("the local key against the home key", "home parallel dominant subdominant relative other")
def local_key(context: Context) -> np.ndarray:
    """The dominant and the subdominant may be major or minor."""
    key, home = context.chords.key, context.home_key
    degree, same_mode = (key - home) % 12, key // 12 == home // 12
    cases = {
        "home": key == home,
        "parallel": degree == 0,
        "dominant": degree == 7,
        "subdominant": degree == 5,
        "relative": ~same_mode & (degree == np.where(home < 12, 9, 3)),
    }
    return first_of(cases, "other")


@nominal("the mode of the local key", "major minor")
def local_mode(context: Context) -> np.ndarray:
    return named(context.chords.key // 12, ("major", "minor"))


@nominal("the note's degree in the local key", DEGREES)
def local_degree(context: Context) -> np.ndarray:
    return named((context.pitch - context.chords.key) % 12, DEGREES)


@nominal("the chord's root in the local key", ROOTS)
def chord_root(context: Context) -> np.ndarray:
    return named(context.chords.degree, ROOTS)


@nominal("the chord", QUALITIES)
def chord_quality(context: Context) -> np.ndarray:
    return named(context.chords.chord // 12, QUALITIES)


@nominal("the chord at the note", "unchanged new")
def harmony_change(context: Context) -> np.ndarray:
    """New if its root is new: C minor after C major is unchanged."""
    root = context.chords.chord % 12
    return named(root != previous(root), ("unchanged", "new"))


@nominal("the chord at the next note", "unchanged new")
def next_harmony_change(context: Context) -> np.ndarray:
    return following(harmony_change(context))


@nominal("the note's role in the harmony", "appoggiatura non-chord resolution chord-note")
def harmonic_role(context: Context) -> np.ndarray:
    """An appoggiatura is foreign to the chord and moves by step to a weaker place."""
    foreign = ~CHORD_TONES[context.chords.chord, context.notes["pitch"] % 12]
    leans = foreign & (np.abs(context.step_out) <= 2) & (context.step_out != 0)
    leans &= following(context.strength) < context.strength
    cases = {"appoggiatura": leans, "non-chord": foreign, "resolution": previous(leans)}
    return first_of(cases, "chord-note")


@nominal("the note's interval with the bass", "consonant dissonant")
def dissonance(context: Context) -> np.ndarray:
    """Seconds, sevenths, the fourth and the tritone are dissonant."""
    interval = (context.pitch - context.chords.bass) % 12
    return named(np.isin(interval, (1, 2, 5, 6, 10, 11)), ("consonant", "dissonant"))
