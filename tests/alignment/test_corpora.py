import numpy as np
import pytest

from benchmarks.alignment_quality import is_refused, piece_files, read_piece, spoil
from musicrules.alignment.aligner import align_notes
from musicrules.alignment.comparison import agreeing, compare
from musicrules.formats.match.join import join_score
from musicrules.model.alignment import DOUBTFUL_BELOW


@pytest.fixture(scope="module")
def pieces(data):
    return [read_piece(*files) for files in piece_files(data) if "More" not in files.corpus]


@pytest.mark.parametrize(("corpus", "count", "least"), [("Vienna", 88, 0.997), ("ASAP", 24, 0.991)])
def test_mean_f(pieces, corpus, count, least):
    chosen = [piece for piece in pieces if piece.corpus.startswith(corpus)]
    scores = [compare(align_notes(p.score, p.performance), p.truth).f_score for p in chosen]
    assert len(scores) == count
    assert np.mean(scores) >= least


def test_batik_routes_and_f(pieces):
    scores = []
    for piece in (piece for piece in pieces if piece.corpus == "Batik"):
        alignment = align_notes(piece.score, piece.performance)
        assert alignment.score.route == join_score(piece.truth, piece.score).score.route, piece.name
        scores.append(compare(alignment, piece.truth).f_score)
    assert len(scores) == 36
    assert np.mean(scores) >= 0.996
    assert min(scores) >= 0.98


def test_a_tenth_of_the_notes_spoilt(pieces):
    scores, right, confidence = [], [], []
    for seed, piece in enumerate(pieces[::3]):
        truth = spoil(piece.truth, seed=seed)
        alignment = align_notes(piece.score, truth.performance)
        scores.append(compare(alignment, truth).f_score)
        right += agreeing(alignment, truth).tolist()
        confidence += alignment.matches["confidence"].tolist()
    assert np.mean(scores) >= 0.97
    doubtful, agreed = np.array(confidence) < DOUBTFUL_BELOW, np.array(right)
    assert doubtful[agreed].mean() < 0.002
    assert doubtful[~agreed].mean() > 0.1


def test_other_movements_of_the_same_sonata_are_refused(pieces):
    batik = [piece for piece in pieces if piece.corpus == "Batik"]
    for first, last in zip(batik[::3], batik[2::3], strict=True):
        assert is_refused(first.score, last.performance)
        assert is_refused(last.score, first.performance)
