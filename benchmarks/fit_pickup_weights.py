"""Fit the weights by which ``folk/melody/barlines.py`` finds a pickup, and print them.

Usage: python benchmarks/fit_pickup_weights.py

The tunes are those of the ABC books that come with music21, whose written bar lines give the right
pickup. Those with an even number train a multinomial logit over each tune's possible pickups, and
those with an odd number test it, beside the weights in use.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from melody_quality import CORPUS, tunes_in
from scipy.optimize import minimize
from scipy.special import logsumexp

from musicrules.errors import MusicRulesError
from musicrules.folk.melody import extract_melody
from musicrules.folk.melody.barlines import WEIGHTS, pickup_evidence
from musicrules.folk.melody.note_list import NoteList
from musicrules.folk.melody.ticks import QUARTER
from musicrules.theory.metre import bar_ticks

BOOKS = ("oneills1850", "ryansMammoth", "airdsAirs", "miscFolk", "essenFolksong")
MOST_TUNES = 2000  # of one book, so that the 8,000 Essen songs do not outweigh the dance tunes
PRIOR_SPREAD = 1.0  # of each weight, as in a logistic regression's usual penalty


class Case(NamedTuple):
    book: str
    held_out: bool
    evidence: np.ndarray  # a row for each possible pickup
    right: int  # the row of the written one


def cases_in(book: str) -> Iterator[Case]:
    """Leave out tunes that change metre, or whose first downbeat is not a possible pickup."""
    tunes = tunes_in(CORPUS / book)
    for row in np.random.default_rng(0).permutation(len(tunes))[:MOST_TUNES]:
        try:
            tune = extract_melody(tunes[row].read())
        except MusicRulesError:
            continue
        if len(tune.metres) != 1 or not tune.metres["beats"][0]:
            continue
        notes, metre = tune.notes, tune.metres.tolist()[0]
        ends, bar = notes["onset_tick"] + notes["duration_tick"], bar_ticks(*metre[1:3], QUARTER)
        line = NoteList(
            notes["onset_tick"], ends, notes["pitch"], notes["velocity"], np.arange(len(notes))
        )
        pickups, evidence, _ = pickup_evidence(line, metre[1], bar, ends[-1])
        for right in np.flatnonzero(pickups == -tune.lead_tick % bar):
            yield Case(book, int(tunes[row].key.partition("-")[0]) % 2 == 1, evidence, right)


def fit(cases: list[Case]) -> np.ndarray:
    sizes = np.array([len(case.evidence) for case in cases])
    possible = np.arange(sizes.max()) < sizes[:, None]
    evidence = np.concatenate([case.evidence for case in cases])
    observed = sum(case.evidence[case.right] for case in cases)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.full(possible.shape, -np.inf)
        odds[possible] = evidence @ weights
        totals = logsumexp(odds, axis=1, keepdims=True)
        expected, pull = np.exp(odds - totals)[possible] @ evidence, weights / PRIOR_SPREAD**2
        return totals.sum() + (pull / 2 - observed) @ weights, expected - observed + pull

    return minimize(loss, np.zeros_like(observed), jac=True).x.round(1) + 0.0


def main() -> None:
    cases = [case for book in BOOKS for case in cases_in(book)]
    training = [case for case in cases if not case.held_out]
    fitted, in_use = fit(training), np.hstack(list(WEIGHTS.values()))
    print(f"Fitted to {len(training):,} tunes:")
    values = iter(fitted.tolist())
    for name, old in WEIGHTS.items():
        new = tuple(next(values) for _ in old) if isinstance(old, tuple) else next(values)
        print(f'    "{name}": {new},')
    print(f"\n{'Held-out pickups right':24}{'tunes':>6}{'fitted':>8}{'in use':>8}")
    for book in (*BOOKS, "all"):
        tests = [case for case in cases if case.held_out and book in (case.book, "all")]
        new, old = (
            np.mean([(case.evidence @ weights).argmax() == case.right for case in tests])
            for weights in (fitted, in_use)
        )
        print(f"{book:24}{len(tests):6}{new:8.1%}{old:8.1%}")


if __name__ == "__main__":
    main()
