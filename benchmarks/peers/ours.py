"""Our side of each comparison. See timing.py."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import Work, main, nominal_table, training_table

import musicrules
from musicrules.batch import runner
from musicrules.formats.sources import read_music, read_performance, read_score
from musicrules.model.alignment import Alignment
from musicrules.model.content import KEPT_SCORES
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


def all_notes(files: list[str]) -> Work:
    """The whole table, in this process, and without the scores that the last run described."""
    runner.call_in_resident = runner.call_here
    scratch = TemporaryDirectory()  # away from the scores, which partitura does not read either
    (folder := Path(scratch.name, "match")).mkdir()
    for number, file in enumerate(files):
        shutil.copy(file, folder / f"{number:03}.match")
    musicrules.expression_table(folder, jobs=1)  # it loads the modules
    modules = [module for name, module in sys.modules.items() if name.startswith("musicrules.")]
    caches = [own for m in modules for own in vars(m).values() if hasattr(own, "cache_info")]
    of_scores = [cache for cache in caches if cache.cache_info().maxsize == KEPT_SCORES]

    def measured_notes() -> int:
        for cache in of_scores:
            cache.cache_clear()
        return musicrules.expression_table(scratch.name, unit="note", jobs=1)["onset_sec"].count()

    return measured_notes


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
