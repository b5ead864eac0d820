"""How well the musical features find tonics, modes and phrases, and tell makams and regions apart.

Needs MUSICRULES_DATA and music21's ABC books. The weights are fitted to every other tune of the
books, every tenth Essen song and every other tune family, and the figures are for others.

    python benchmarks/musical_quality.py [--fit]
"""

import argparse
import os
import re
from contextlib import suppress
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd
from melody_quality import CORPUS, tunes_in
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from musicrules.collection.discovery import find_sources
from musicrules.errors import MusicRulesError
from musicrules.folk.features.registry import outline_features
from musicrules.folk.melody import extract_melody
from musicrules.folk.musical import phrases, tonic
from musicrules.folk.musical.outline import Outline
from musicrules.formats.abc.book import split_book
from musicrules.model.score import MODES
from musicrules.model.tune import Tune

FOLK = Path(os.environ["MUSICRULES_DATA"], "folk")
BOOKS = ("oneills1850", "ryansMammoth", "airdsAirs", "miscFolk")
NAMES_A_MODE = re.compile(r"K:\s*[A-G][#b]?\s*(m|dor|phr|lyd|loc|aeo|ion)", re.IGNORECASE)
LAST_NOTE_OF_LINE = re.compile(rb"(?m)^(?![A-Za-z]:|%)(.*?)([_^=]*[A-Ga-g][^A-Ga-g\n]*)$")


def collection(name: str) -> tuple[list[Tune], np.ndarray]:
    sources = find_sources(FOLK / name)
    return [extract_melody(s.read()) for s in sources], np.array([s.folder for s in sources])


def keyed_tunes() -> tuple[list[Tune], np.ndarray]:
    """Give the ABC tunes that stay in one key, and whether ``K:`` names a mode after the letter."""
    tunes, named = [], []
    for folder in (FOLK / "raw" / "abc_books", *(CORPUS / book for book in BOOKS)):
        for written in tunes_in(folder):
            try:
                tune = extract_melody(written.read())
            except MusicRulesError:
                continue
            if len(tune.keys) == 1 and tune.keys["mode"][0] in MODES:
                tunes.append(tune)
                named.append(any(NAMES_A_MODE.match(line) for _, line in written.lines))
    return tunes, np.array(named)


def stated_tonics(outline: Outline) -> np.ndarray:
    """Give the semitones from each final up to the tonic of the stated key."""
    keys = (tune.keys.tolist()[0] for tune in outline.tunes)
    classes = np.array([7 * (fifths + MODES[mode]) for _, fifths, mode in keys])
    return (classes - np.rint(outline.final).astype(int)) % 12


def evidence_for_the_key(shares: np.ndarray, mode: str) -> str:
    """Say what the time on each semitone above the stated tonic makes of the stated mode.

    Degrees are counted in fifths from the tonic, so a degree's other form is seven away.
    """
    time = {fifths: shares[7 * fifths % 12] for fifths in range(-6, 7)}
    degrees = range(-1 - MODES[mode], 6 - MODES[mode])
    altered = {own for own in degrees if own and time[own - 7 * np.sign(own)] > time[own]}
    if mode == "minor" and time[5]:
        altered -= {-2, -4}  # the harmonic and melodic forms
    if altered:
        return "contradict it"
    # Only the outermost degrees set a mode apart from its neighbours.
    telling = {degrees[0], degrees[-1]} - {0}
    is_told = all(time[own] for own in telling) or (mode == "minor" and time[5])
    return "bear it out" if is_told else "fit another as well"


def keys(title: str, tunes: list[Tune]) -> None:
    outline = Outline(tunes)
    stated = stated_tonics(outline)
    stated_mode = np.array([tune.keys["mode"][0] for tune in tunes])
    shares = np.take_along_axis(tonic.degree_shares(outline), tonic.ABOVE_TONIC[stated], 1)
    same_tonic = tonic.tonics(outline) == stated
    agreement = pd.DataFrame(
        {
            "last note": stated == 0,
            "tonic": same_tonic,
            "tonic and mode": same_tonic & (outline_features(outline)["mode"] == stated_mode),
            "mode from the stated tonic": tonic.modes(shares) == stated_mode,
        }
    )
    notes = [f"  the notes {said}" for said in map(evidence_for_the_key, shares, stated_mode)]
    for name, rows in (title, agreement), *agreement.groupby(np.array(notes)):
        print(f"{name}, {len(rows)}:", ", ".join(f"{n} {s:.1%}" for n, s in rows.mean().items()))


def song_tonics(songs: list[Tune]) -> None:
    """Essen's ``K:`` gives the tonic, but is major for minor songs too."""
    outline = Outline(songs)
    stated = stated_tonics(outline)
    print(
        f"Essen songs, {len(songs)}: last note {np.mean(stated == 0):.1%}, "
        f"tonic {np.mean(tonic.tonics(outline) == stated):.1%}"
    )


def found_phrases(title: str, tunes: list[Tune]) -> None:
    outline = Outline(tunes)
    inner = outline.notes.position > 0
    stated, found = (phrases.Phrases(outline, stated=s).starts & inner for s in (True, False))
    hits = np.sum(stated & found)
    print(
        f"{title}, {stated.sum()} phrase ends: precision {hits / found.sum():.2f}, "
        f"recall {hits / stated.sum():.2f}, F {2 * hits / (found.sum() + stated.sum()):.2f}"
    )


def essen_songs(first: int) -> list[Tune]:
    """Give every tenth song of the Essen collection, whose ABC has one phrase to a line."""
    songs = []
    for book in sorted((CORPUS / "essenFolksong").glob("*.abc")):
        text = LAST_NOTE_OF_LINE.sub(rb"\1!shortphrase!\2", book.read_bytes())
        for written in split_book(text, book.name)[first::10]:
            with suppress(MusicRulesError):
                songs.append(extract_melody(written.read()))
    return [song for song in songs if len(song.keys) == 1]


def encoded(tunes: list[Tune]) -> pd.DataFrame:
    return pd.get_dummies(pd.DataFrame(outline_features(Outline(tunes))))


def forests() -> None:
    forest = RandomForestClassifier(300, class_weight="balanced", random_state=0)
    tunes, makams = collection("makam")
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    predicted = cross_val_predict(forest, encoded(tunes), makams, cv=folds)
    print(f"makams, five folds: mean recall {balanced_accuracy_score(makams, predicted):.3f}")
    (tunes, regions), (others, truth) = collection("europa"), collection("europa-extra")
    table = encoded(tunes + others)
    predicted = forest.fit(table[: len(tunes)], regions).predict(table[len(tunes) :])
    print(f"europa to europa-extra: mean recall {balanced_accuracy_score(truth, predicted):.3f}")


def choice_weights(cues: np.ndarray, chosen: np.ndarray, possible: np.ndarray) -> np.ndarray:
    """Fit a multinomial logit to cues by case, choice and cue, with a little shrinkage."""
    cases = np.arange(len(chosen))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = log_softmax(np.where(possible, cues @ weights, -np.inf), axis=1)
        slope = np.tensordot(np.exp(odds), cues, 2) - cues[cases, chosen].sum(axis=0)
        return weights @ weights / 2 - odds[cases, chosen].sum(), slope + weights

    return minimize(loss, np.zeros(cues.shape[2]), jac=True, method="L-BFGS-B").x.round(1) + 0.0


def fit_tonic(
    tunes: list[Tune], named: np.ndarray, songs: list[Tune]
) -> dict[str, tuple[float, ...]]:
    """A bare letter in ``K:`` is often just a signature, so a named mode counts four times.

    Dance tunes that end a minor third below a major key's tonic are left out, for the same reason.
    """
    is_major = np.array([tune.keys["mode"][0] == "major" for tune in tunes])
    is_doubtful = is_major & (stated_tonics(Outline(tunes)) == 3)
    outline = Outline([*compress(tunes, ~is_doubtful), *3 * [*compress(tunes, named)], *songs])
    cues, stated = tonic.tonic_cues(outline), stated_tonics(outline)
    is_heard = tonic.degree_shares(outline) > 0
    kept = is_heard[np.arange(len(stated)), stated]
    table = np.concatenate([*cues.values()], axis=2)
    weights = choice_weights(table[kept], stated[kept], is_heard[kept]).reshape(-1, 12)
    return {name: tuple(row) for name, row in zip(cues, weights.tolist(), strict=True)}


def fit_phrases(tunes: list[Tune]) -> dict[str, float]:
    outline = Outline(tunes)
    stated, endings = phrases.Phrases(outline), phrases.Endings(outline)
    length = (outline.onset_tick + outline.span_tick)[stated.last] - outline.onset_tick[
        stated.first
    ]
    last, _, cues = endings.after(stated.first, np.roll(length, 1) * (stated.spans.position > 0))
    cues = {name: cue[last] for name, cue in endings.note_cues.items()} | cues
    right, possible = last == stated.last[:, None], np.diff(last, prepend=-1) > 0
    kept = right.any(axis=1)
    table = np.stack([*cues.values()], axis=2).astype(float)
    weights = choice_weights(table[kept], right.argmax(axis=1)[kept], possible[kept])
    return dict(zip(cues, weights.tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", action="store_true", help="print newly fitted weights")
    fit = parser.parse_args().fit
    (tunes, named), (songs, families) = keyed_tunes(), collection("families")
    is_held_out = np.unique(families, return_inverse=True)[1] % 2 == 1
    if fit:
        print(
            fit_tonic(tunes[::2], named[::2], essen_songs(5)),
            fit_phrases([*compress(songs, ~is_held_out)]),
            sep="\n",
        )
        return
    keys("tunes that name a mode", [*compress(tunes[1::2], named[1::2])])
    keys("all tunes with a key", tunes[1::2])
    found_phrases("other families", [*compress(songs, is_held_out)])
    found_phrases("all families", songs)
    found_phrases("Essen songs", essen := essen_songs(0))
    song_tonics(essen)
    forests()


if __name__ == "__main__":
    main()
