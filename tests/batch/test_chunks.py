from musicrules.batch.chunks import split, tours
from musicrules.collection.performances import PerformanceFiles
from musicrules.collection.source import Source


def take(work, pianist, size=50_000):
    score = Source(f"{work}.musicxml", f"/{work}.musicxml", size=2_000_000)
    name = f"{work}_{pianist}.mid"
    return PerformanceFiles(Source(name, f"/{name}", size=size), score)


def works_of_each_tour(pieces):
    chunks = split(pieces)
    assert [piece for chunk in chunks for piece in chunk] == pieces
    found = tours(chunks)
    assert sorted(at for tour in found for at in tour) == list(range(len(chunks)))
    return [{piece.score.file for at in tour for piece in chunks[at]} for tour in found]


def test_one_worker_gets_all_performances_of_a_score_in_any_order():
    by_work = [take(work, pianist) for work in range(12) for pianist in range(10)]
    by_pianist = [take(work, pianist) for pianist in range(10) for work in range(12)]
    for pieces in by_work, by_pianist:
        assert list(map(len, works_of_each_tour(pieces))) == [1] * 12


def test_very_many_performances_of_one_score_are_shared_out():
    together = [take(0, pianist) for pianist in range(200)]
    apart = [take(work, pianist) for pianist in range(100) for work in range(2)]
    for pieces in together, apart:
        assert 10 <= len(works_of_each_tour(pieces)) <= 14  # 10 MB, and 1 MB at most for each


def test_match_files_go_by_the_score_that_they_name(tmp_path):
    pieces = []
    for pianist in "ab":
        for work in "xy":
            file = tmp_path / f"{pianist}{work}.match"
            file.write_text(f"info(scoreFileName,{work}.musicxml).\n")
            pieces.append(PerformanceFiles(Source(file.name, str(file))))
    assert tours(split(pieces)) == [[0, 2], [1, 3]]
