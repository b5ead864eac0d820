"""Our side of each comparison. See timing.py."""

from collections.abc import Iterator

from timing import Work, main, nominal_table, training_table

import musicrules
from musicrules.formats.sources import read_music, read_performance, read_score
from musicrules.model.alignment import Alignment
from musicrules.model.unfolding import as_played


def features(files: list[str]) -> Work:
    return lambda: musicrules.feature_table(files, jobs=1)["M_Range"].mean()


def midi(files: list[str]) -> Work:
    return lambda: sum(len(read_performance(file).notes) for file in files)


def musicxml(files: list[str]) -> Work:
    return lambda: sum(len(as_played(read_score(file), repeats=False).notes) for file in files)


def written_notes(files: list[str]) -> Work:
    return lambda: sum(len(read_score(file).notes) for file in files)


def match(files: list[str]) -> Work:
    return lambda: sum(len(read_music(file).matches) for file in files)


def alignment(files: list[str]) -> Work:
    """List each piece's matches by note id, pitch and onset, once the clock has stopped."""

    def matches(found: Alignment) -> Iterator[tuple[str, int, float]]:
        written = found.score.notes[["id", "pass"]][found.matches["score_row"]].tolist()
        played = found.performance.notes[["pitch", "onset_sec"]][found.matches["performance_row"]]
        for (note_id, turn), strike in zip(written, played.tolist(), strict=True):
            yield f"{note_id}-{turn}", *strike

    return lambda: [matches(musicrules.align(*pair.split("|")).alignment) for pair in files]


def ripper(files: list[str]) -> Work:
    from musicrules.learn import Ripper

    table, labels, test, truth = training_table(files[0])
    return lambda: Ripper(random_state=0).fit(table, labels).score(test, truth)


def cn2(files: list[str]) -> Work:
    from musicrules.learn import CN2SD

    table, labels = nominal_table(files[0])
    return lambda: max(rule.figures["wracc"] for rule in CN2SD().fit(table, labels).rules_)


def _best_subgroups(file: str, length: int) -> Work:
    table, labels = nominal_table(file)
    table = table.assign(label=labels)
    settings = {"exact": True, "max_conditions": length, "max_rules": 1, "trust": False, "jobs": 1}
    return lambda: sum(r.figures["wracc"] for r in musicrules.find_subgroups(table, **settings))


def subgroups_2(files: list[str]) -> Work:
    return _best_subgroups(files[0], 2)


def subgroups_3(files: list[str]) -> Work:
    return _best_subgroups(files[0], 3)


if __name__ == "__main__":
    main(globals())
