"""Measure the aligner against the reference alignments under MUSICRULES_DATA.

Usage: python benchmarks/alignment_quality.py [--each]
"""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.metrics import roc_auc_score

from musicrules.alignment.aligner import Aligner, align_notes
from musicrules.alignment.comparison import agreeing, compare, nearest_strikes
from musicrules.errors import MismatchError
from musicrules.formats.match.join import join_score
from musicrules.formats.sources import read_music, read_performance, read_score
from musicrules.model.alignment import DOUBTFUL_BELOW, LINK, Alignment
from musicrules.model.performance import Performance
from musicrules.model.score import Score

FAULTS = ("dropped", "added", "wrong pitch")


class Piece(NamedTuple):
    corpus: str
    name: str
    score: Score
    performance: Performance
    truth: Alignment


class Files(NamedTuple):
    corpus: str
    name: str
    score: Path
    recording: Path
    truth: Path


def piece_files(data: Path) -> Iterator[Files]:
    """List the pieces that have a reference. Every third work of ASAP's is held out."""
    for corpus, folder, scores in (
        ("Vienna", data / "vienna4x22", "musicxml"),
        ("Batik", data / "batik", "scores"),
    ):
        for truth in sorted((folder / "match").glob("*.match")):
            score = folder / scores / f"{truth.stem.rsplit('_p', 1)[0]}.musicxml"
            yield Files(corpus, truth.stem, score, folder / "midi" / f"{truth.stem}.mid", truth)
    for index, truth in enumerate(sorted((data / "asap").glob("*/truth.match"))):
        corpus, work = "ASAP held out" if index % 3 == 2 else "ASAP tuning", truth.parent
        yield Files(corpus, work.name, work / "score.musicxml", work / "performance.mid", truth)
    for index, score in enumerate(sorted((data / "asap-more").rglob("xml_score.musicxml"))):
        corpus = "More ASAP held out" if index % 3 == 0 else "More ASAP tuning"
        for truth in sorted(score.parent.glob("*.match")):
            name = f"{score.parent.relative_to(data / 'asap-more')}/{truth.stem}"
            yield Files(corpus, name, score, truth.with_suffix(".mid"), truth)


def read_piece(corpus: str, name: str, score: Path, recording: Path, truth: Path) -> Piece:
    return Piece(corpus, name, read_score(score), read_performance(recording), read_music(truth))


def mean_f_of_listed(pieces: Sequence[Files], listed: Sequence[Sequence]) -> float:
    """Score any program's matches, given for each piece as rows of note id, pitch and onset."""
    scores = []
    for files, matches in zip(pieces, listed, strict=True):
        truth = join_score(read_music(files.truth), read_score(files.score))
        row_of = {}
        for row, (note_id, turn) in enumerate(truth.score.notes[["id", "pass"]].tolist()):
            row_of[f"{note_id}-{turn}"] = row
            row_of.setdefault(note_id, row)
        ids, pitches, onsets = zip(*matches, strict=True)
        links = np.zeros(len(ids), LINK)
        links["score_row"] = [row_of.get(note_id, -1) for note_id in ids]
        links["performance_row"] = nearest_strikes(
            np.array(pitches), np.array(onsets), truth.performance
        )
        known = links[(links["score_row"] >= 0) & (links["performance_row"] >= 0)]
        scores.append(
            replace(compare(replace(truth, links=known), truth), found=len(links)).f_score
        )
    return float(np.mean(scores))


def spoil(
    truth: Alignment, faults: Sequence[str] = FAULTS, share: float = 0.1, seed: int = 0
) -> Alignment:
    """Drop a share of the notes, add a slip beside them, or move them by one or two semitones.

    A note of the wrong pitch no longer counts as a match. Only the matches are kept as links.
    """
    random, notes = np.random.default_rng(seed), truth.performance.notes.copy()
    hit = random.permutation(len(notes))[: round(share * len(notes))]
    fault = random.choice(faults, len(hit))
    dropped, added, wrong = (hit[fault == name] for name in FAULTS)
    slips = notes[added]
    slips["pitch"] += random.choice((-2, -1, 1, 2), len(slips))
    shift = random.uniform(-0.1, 0.1, len(slips))
    for column in ("onset_sec", "offset_sec"):
        slips[column] = (slips[column] + shift).clip(0)
    notes["pitch"][wrong] += random.choice((-2, -1, 1, 2), len(wrong))
    notes = np.concatenate((notes, slips))
    order = np.lexsort((notes["pitch"], notes["onset_sec"]))
    order = order[~np.isin(order, dropped)]
    moved = np.full(len(notes), -1)
    moved[order] = np.arange(len(order))
    links = truth.matches[~np.isin(truth.matches["performance_row"], np.append(dropped, wrong))]
    links["performance_row"] = moved[links["performance_row"]]
    return Alignment(truth.score, replace(truth.performance, notes=notes[order]), links)


def has_true_route(alignment: Alignment, piece: Piece) -> bool:
    return alignment.score.route == join_score(piece.truth, piece.score).score.route


def is_refused(aligner: Aligner, performance: Performance) -> bool:
    try:
        aligner.align(performance)
    except MismatchError:
        return True
    return False


def report_scores(title: str, pieces: list[Piece], found: list[Alignment]) -> None:
    scores = np.array([compare(a, p.truth).f_score for a, p in zip(found, pieces, strict=True)])
    print(f"\n{title}")
    for corpus in ("Vienna", "Batik", "ASAP", "ASAP held out", "More ASAP", "More ASAP held out"):
        part = scores[[piece.corpus.startswith(corpus) for piece in pieces]]
        print(
            f"  {corpus:18} {len(part):3} pieces  mean F {part.mean():.4f}  least {part.min():.4f}"
        )
    # Too many of More ASAP's references are wrong to judge the confidence by.
    judged = [(a, p) for a, p in zip(found, pieces, strict=True) if "More" not in p.corpus]
    right = np.concatenate([agreeing(alignment, piece.truth) for alignment, piece in judged])
    confidence = np.concatenate([alignment.matches["confidence"] for alignment, _ in judged])
    doubtful = confidence < DOUBTFUL_BELOW
    print(
        f"  confidence: ROC area {roc_auc_score(right, confidence):.3f}; doubtful are "
        f"{doubtful[~right].sum()} of {(~right).sum():,} wrong matches and "
        f"{doubtful[right].sum()} of {right.sum():,} right ones"
    )
    if "--each" in sys.argv:
        for piece, score in zip(pieces, scores, strict=True):
            print(f"    {score:.4f} {piece.name}")


def report_refusals(pieces: list[Piece]) -> None:
    """Try every score with one recording of every other piece."""
    works = list({piece.score.name: piece for piece in pieces}.values())
    accepted, count = [], len(works) * (len(works) - 1)
    for one in works:
        aligner = Aligner(one.score)
        others = (other for other in works if other is not one)
        accepted += [(one.name, o.name) for o in others if not is_refused(aligner, o.performance)]
    print(f"\nScores with other recordings: {count - len(accepted)} of {count} refused")
    for score, recording in accepted:
        print(f"  accepted: the score of {score} with the recording {recording}")


def main() -> None:
    pieces = [read_piece(*files) for files in piece_files(Path(os.environ["MUSICRULES_DATA"]))]
    found = [align_notes(piece.score, piece.performance) for piece in pieces]
    report_scores("As recorded (no right pairing was refused)", pieces, found)
    other = [p.name for p, a in zip(pieces, found, strict=True) if not has_true_route(a, p)]
    print(f"  routes unlike the reference's: {len(other)} of {len(pieces)} {other}")
    for faults in (FAULTS, *zip(FAULTS)):
        spoilt = [p._replace(truth=spoil(p.truth, faults, seed=i)) for i, p in enumerate(pieces)]
        found = [align_notes(piece.score, piece.truth.performance) for piece in spoilt]
        report_scores(f"10% of the notes: {', '.join(faults)}", spoilt, found)
    report_refusals(pieces)


if __name__ == "__main__":
    main()
