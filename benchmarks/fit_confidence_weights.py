"""Fit the weights of ``alignment/notes/confidence.py``, and print them.

Usage: MUSICRULES_DATA=... python benchmarks/fit_confidence_weights.py

Every piece is aligned as recorded and with a tenth of its notes spoilt in four ways, and a match is
right if the reference has it too. A logistic regression is trained on Vienna, Batik and ASAP's
tuning pieces, and tested on ASAP's held-out ones, beside the weights in use. "More ASAP" is left
out, as too many of its references are wrong.
"""

import os
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from alignment_quality import FAULTS, piece_files, read_piece, spoil
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score

from musicrules.alignment.aligner import Aligner
from musicrules.alignment.comparison import agreeing
from musicrules.alignment.notes.confidence import WEIGHTS, match_confidence
from musicrules.model.alignment import DOUBTFUL_BELOW, Alignment


def judged_matches(aligner: Aligner, truth: Alignment) -> pd.DataFrame:
    """Give each match's evidence, and whether it is ``right``."""
    found, evidence = aligner.align_with_evidence(truth.performance)
    matches = pd.DataFrame(evidence).iloc[found.matches["score_row"]]
    return matches.assign(right=agreeing(found, truth))


def versions(truth: Alignment, seed: int) -> Iterator[tuple[str, Alignment]]:
    """Each fault also comes alone, as missed and extra notes would otherwise always go together."""
    yield "recorded", truth
    for faults in (FAULTS, *zip(FAULTS)):
        yield "spoilt", spoil(truth, faults, seed=seed)


def main() -> None:
    listed = piece_files(Path(os.environ["MUSICRULES_DATA"]))
    pieces = (read_piece(*files) for files in listed if not files.corpus.startswith("More"))
    matches = pd.concat(
        judged_matches(Aligner(piece.score), truth).assign(corpus=piece.corpus, state=state)
        for seed, piece in enumerate(pieces)
        for state, truth in versions(piece.truth, seed)
    )
    held_out = matches["corpus"] == "ASAP held out"
    training = matches[~held_out]
    model = LogisticRegression(C=1e6, fit_intercept=False, solver="newton-cholesky")
    model.fit(training[list(WEIGHTS)], training["right"])
    fitted = dict(zip(WEIGHTS, model.coef_[0].round(2).tolist(), strict=True))
    print(f"Fitted to {len(training):,} matches:\nWEIGHTS = {fitted}\n\nHeld out:")
    for state, tests in matches[held_out].groupby("state"):
        right = tests["right"]
        for name, weights in (("fitted", fitted), ("in use", WEIGHTS)):
            confidence = match_confidence(tests, weights)
            doubtful = confidence < DOUBTFUL_BELOW
            print(
                f"  {state:8} {name}: log loss {log_loss(right, confidence):.4f}, "
                f"ROC area {roc_auc_score(right, confidence):.3f}; doubtful are "
                f"{doubtful[~right].sum()} of {(~right).sum():,} wrong matches and "
                f"{doubtful[right].sum()} of {right.sum():,} right ones"
            )


if __name__ == "__main__":
    main()
