import numpy as np
import pytest

from benchmarks.alignment_quality import has_true_route, is_refused, piece_files, read_piece, spoil
from musicrules.alignment.aligner import Aligner, align_notes
from musicrules.alignment.comparison import agreeing, compare
from musicrules.model.alignment import DOUBTFUL_BELOW


@pytest.fixture(scope="module")
def pieces(data):
    return [read_piece(*files) for files in piece_files(data)]


@pytest.mark.parametrize(("corpus", "count", "least"), [("Vienna", 88, 0.997), ("ASAP", 24, 0.991)])
def test_mean_f(pieces, corpus, count, least):
    chosen = [piece for piece in pieces if piece.corpus.startswith(corpus)]
    scores = [compare(align_notes(p.score, p.performance), p.truth).f_score for p in chosen]
    assert len(scores) == count
    assert np.mean(scores) >= least


@pytest.mark.parametrize(
    ("corpus", "count", "mean", "least"),
    [("Batik", 36, 0.996, 0.98), ("More ASAP", 43, 0.98, 0.92)],
)
def test_routes_and_f(pieces, corpus, count, mean, least):
    scores = {}
    for piece in (piece for piece in pieces if piece.corpus.startswith(corpus)):
        alignment = align_notes(piece.score, piece.performance)
        assert has_true_route(alignment, piece), piece.name
        scores[piece.name] = compare(alignment, piece.truth).f_score
    assert len(scores) == count
    # From bar 120 on, this reference is seconds away from ASAP's own beats.
    scores.pop("Ravel/Miroirs/4_Alborada_del_gracioso/CHOE02", None)
    assert np.mean(list(scores.values())) >= mean
    assert min(scores.values()) >= least


def test_a_tenth_of_the_notes_spoilt(pieces):
    scores, right, confidence = [], [], []
    for seed, piece in enumerate([p for p in pieces if "More" not in p.corpus][::3]):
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
        assert is_refused(Aligner(first.score), last.performance)
        assert is_refused(Aligner(last.score), first.performance)
