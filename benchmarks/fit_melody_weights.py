"""Fit the weights of the melody's cues, and print musicrules/expression/melody/weights.py.

Usage: python benchmarks/fit_melody_weights.py   (with MUSICRULES_DATA set)

Nobody has marked the melodies of the ASAP works, so the melody is treated as hidden, and the
recordings as uncertain evidence of it. The weights make that evidence most probable.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numba import njit
from piano_melodies import Work, bare, read_works, strikes
from scipy.optimize import minimize

from musicrules.expression.melody.cues import Candidates, note_cues
from musicrules.expression.melody.paths import Network, sum_paths
from musicrules.expression.melody.voices import Place, Voices, melody_notes
from musicrules.model.score import Mark, Score
from musicrules.model.unfolding import as_played

# Log odds for the melody from a note's velocity: a logistic regression on Batik's marks, rounded.
PER_STEP_OVER_MEDIAN, PER_STEP_OVER_LOUDEST, OFFSET = 0.1, 0.13, 1.0
MOST_EVIDENCE = 3.0
MARKED = 8.0
SHRINKAGE = 5.0
BATIK_FITTED = ("kv279", "kv280", "kv281", "kv282", "kv283", "kv284")

compiled_sum = njit(sum_paths.__wrapped__)


def is_fitted(work: Work) -> bool:
    return work.corpus == "asap-more" or work.name.startswith(BATIK_FITTED)


def evidence(work: Work) -> pd.Series:
    """For each note id, the log odds that its marks or its loudness give for the melody."""
    if work.marks:
        ids = pd.Series(work.alignments[0].score.notes["id"]).drop_duplicates()
        return pd.Series(np.where((ids + "-1").isin(work.marks), MARKED, -MARKED), ids)
    played = pd.concat(strikes(one).set_index(one.score.notes["id"]) for one in work.alignments)
    odds = PER_STEP_OVER_MEDIAN * played["over_median"] + OFFSET
    odds += PER_STEP_OVER_LOUDEST * played["over_loudest"]
    return odds.groupby(level=0).mean().clip(-MOST_EVIDENCE, MOST_EVIDENCE)


class Example:
    def __init__(self, score: Score, odds: pd.Series) -> None:
        found = Candidates(Voices(score, score.notes[melody_notes(score, Place())]))
        cues = note_cues(found)
        self.network = Network(found, cues)
        self.names = [*cues, *self.network.link_cues]
        self.notes = np.array(list(cues.values()), float)
        self.links = np.array(list(self.network.link_cues.values()), float)
        self.odds = odds.reindex(found.notes["id"]).fillna(0).to_numpy()

    def expected(self, of_notes: np.ndarray, of_links: np.ndarray) -> np.ndarray:
        """The log of all paths' summed weight, and then the expected sum of each cue."""
        net = self.network
        gains = net.gains(of_notes, of_links)
        steps = net.source, net.target, gains
        ahead = np.array(compiled_sum(*steps, net.size))
        back = net.target[::-1], net.source[::-1], gains[::-1]
        behind = np.array(compiled_sum(*back, net.size)) - ahead[-1]
        links = np.exp((ahead[net.source] + gains + behind[net.target])[net.links])
        notes = np.exp(ahead + behind)[: net.start]
        return np.concatenate((ahead[-1:], self.notes @ notes, self.links @ links))

    def loss(self, weights: np.ndarray) -> np.ndarray:
        """The evidence's negative log likelihood, and then its gradient."""
        of_notes = weights[: len(self.notes)] @ self.notes
        of_links = weights[len(self.notes) :] @ self.links
        return self.expected(of_notes, of_links) - self.expected(of_notes + self.odds, of_links)


def fit(works: Sequence[Work], *, voices: bool) -> dict[str, float]:
    examples = []
    for work in works:
        score, odds = as_played(work.written, repeats=False), evidence(work)
        examples.append(Example(score if voices else bare(score), odds))
        # Most files have no note sizes, so what they show must also be learned without them.
        if voices and score.has(Mark.SMALL).mean() > 0.5:
            notes = score.notes.copy()
            notes["marks"] &= ~int(Mark.SMALL)
            examples.append(Example(replace(score, notes=notes), odds))

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        loss = np.sum([example.loss(weights) for example in examples], axis=0)
        return loss[0] + SHRINKAGE * weights @ weights, loss[1:] + 2 * SHRINKAGE * weights

    names = examples[0].names
    found = minimize(
        objective, np.zeros(len(names)), jac=True, method="L-BFGS-B", options={"maxcor": 50}
    )
    return dict(zip(names, (found.x.round(1) + 0.0).tolist(), strict=True))


def main() -> None:
    works = [work for work in read_works() if is_fitted(work)]
    print('"""What each cue adds to a melody\'s score, from benchmarks/fit_melody_weights.py."""\n')
    for name, voices in ("WITH_VOICES", True), ("WITHOUT_VOICES", False):
        print(f"{name} = {{")
        for cue, weight in fit(works, voices=voices).items():
            print(f'    "{cue}": {weight},')
        print("}")


if __name__ == "__main__":
    main()
