"""Every command and its Python function on an input and on ten times as much.

The inputs are generated, or come from the Essen books in music21's corpus. Times are CPU time, that
of the workers included. Python's are taken after a call on other music, so they hold no imports.
"""

import shlex
import sys
import warnings
from importlib.util import find_spec
from pathlib import Path

from generated import write_piece, write_table
from measuring import MUSICRULES, measure, print_table

import musicrules
from musicrules.formats.abc.book import split_book

_TUNES, _LONG_BARS, _PIECES, _PIECE_BARS = 500, 100, 4, 80
_TALL_ROWS, _TALL_COLUMNS, _WIDE_ROWS, _WIDE_COLUMNS = 10_000, 20, 2000, 30
_TIMES = {"warm-up": 1, "usual": 1, "large": 10}
_MOST_GROWTH = 12
_RULE = "dir_next = same"

# A command's words, and the same as a call. Rule files lie above the inputs, and do not grow.
_JOBS = {
    "convert": ("convert books -o by-command", "convert_tunes('books', 'by-call')"),
    "features, ABC": ("features books -o a.csv", "feature_table('books')"),
    "features, MIDI": ("features midi -o a.csv", "feature_table('midi')"),
    "notes": ("notes midi -o a.parquet", "read_notes('midi')"),
    "check": ("check midi -o a.csv", "check_corpus('midi')"),
    "similar": ("similar midi -o a.csv", "similar('midi')"),
    "motif": ("motif midi --notes 'G A B' -o a.csv", "find_motif('midi', notes='G A B')"),
    "align, one piece": (
        "align long/a.musicxml long/a.mid -o a.match",
        "align('long/a.musicxml', 'long/a.mid')",
    ),
    "align, many": ("align pieces -o aligned", "align_collection('pieces', 'aligned-by-call')"),
    "expression, many": ("expression pieces -o a.csv", "expression_table('pieces')"),
    **{
        f"expression, one piece, by {unit}": (
            f"expression long --unit {unit} -o a.csv",
            f"expression_table('long', unit='{unit}')",
        )
        for unit in ("melody", "note", "beat", "bar", "phrase")
    },
    "discover, notes": ("discover piano.csv", "discover('piano.csv')"),
    "discover, tunes": ("discover tunes.csv", "discover('tunes.csv')"),
    "rules, notes": ("rules piano.csv", "learn_rules('piano.csv')"),
    "rules, wide": ("rules wide.csv", "learn_rules('wide.csv')"),
    **{
        f"rules, tall, by {learner}": (
            f"rules tall.csv --learner {learner}",
            f"learn_rules('tall.csv', learner='{learner}')",
        )
        for learner in ("plcg", "ripper", "search", "short")
    },
    "subgroups, tunes": ("subgroups tunes.csv", "find_subgroups('tunes.csv')"),
    "subgroups, tall": ("subgroups tall.csv", "find_subgroups('tall.csv')"),
    "subgroups, wide": ("subgroups wide.csv", "find_subgroups('wide.csv')"),
    "subgenres": ("subgenres tunes.csv", "find_subgenres('tunes.csv')"),
    "evaluate, rule file": ("evaluate ../a.json piano.csv", "evaluate('../a.json', 'piano.csv')"),
    "evaluate, typed rule": (
        f"evaluate '{_RULE}' piano.csv --measure tempo_ratio",
        f"evaluate('{_RULE}', 'piano.csv', measure='tempo_ratio')",
    ),
    "predict": ("predict ../a.json piano.csv -o a.csv", "predict('../a.json', 'piano.csv')"),
    "render": (
        "render long/a.musicxml --rules ../a.json -o a.mid",
        "render('long/a.musicxml', '../a.json', 'a.mid')",
    ),
    "report": (
        "report ../a.json piano.csv -o a.html",
        "write_report('../a.json', 'piano.csv', 'a.html')",
    ),
}
_CALLS = """
import os, time, psutil, musicrules

def cpu_seconds():
    living = (sum(worker.cpu_times()[:2]) for worker in psutil.Process().children())
    return time.process_time() + sum(os.times()[2:4]) + sum(living)

for folder in {folders}:
    os.chdir(folder)
    started = cpu_seconds()
    musicrules.{call}
    print(cpu_seconds() - started)
"""


def _write_tunes(folder: Path, count: int, seed: int) -> None:
    """Spread tunes over eight books in two folders, which become their labels."""
    essen = Path(find_spec("music21").origin).with_name("corpus") / "essenFolksong"
    books = sorted(essen.glob("*.abc"))
    tunes = [tune for book in books for tune in split_book(book.read_bytes(), book.name)]
    chosen = [tunes[seed + number * len(tunes) // (count + seed)] for number in range(count)]
    for number in range(8):
        part = chosen[number * count // 8 : (number + 1) * count // 8]
        book = folder / ("first" if number < 4 else "second") / f"{number}.abc"
        book.parent.mkdir(parents=True, exist_ok=True)
        book.write_text("\n\n".join("\n".join(line for _, line in tune.lines) for tune in part))


def _prepare(folder: Path, times: int, seed: int) -> None:
    _write_tunes(folder / "books", times * _TUNES, seed)
    musicrules.convert_tunes(folder / "books", folder / "midi")
    musicrules.feature_table(folder / "midi", stream_to=folder / "tunes.csv")
    write_piece(folder / "long" / "a", times * _LONG_BARS, seed)
    for number in range(times * _PIECES):
        write_piece(folder / "pieces" / f"piece{number:03}", _PIECE_BARS, 1000 * seed + number)
    musicrules.expression_table(folder / "pieces", stream_to=folder / "piano.csv")
    write_table(folder / "tall.csv", times * _TALL_ROWS, _TALL_COLUMNS, seed)
    write_table(folder / "wide.csv", _WIDE_ROWS, times * _WIDE_COLUMNS, seed)


def _row(job: str, scratch: Path) -> list[str]:
    words, call = _JOBS[job]
    script = _CALLS.format(folders=[str(scratch / size) for size in _TIMES], call=call)
    # The calls come first, so that their warm-up compiles what the commands need.
    calls = list(map(float, measure([sys.executable, "-c", script], scratch).printed.split()[-2:]))
    runs = [measure([*MUSICRULES, *shlex.split(words)], scratch / s) for s in ("usual", "large")]
    cells = [job]
    for usual, large in ([run.cpu_seconds for run in runs], calls):
        flag = ": TOO STEEP" * (large > _MOST_GROWTH * usual)
        cells += [f"{usual:.2f} / {large:.2f}", f"{large / usual:.1f}{flag}"]
    return [*cells, " / ".join(f"{run.peak_mb:.0f}" for run in runs)]


def run(_: Path, scratch: Path, only: str) -> None:
    with warnings.catch_warnings(action="ignore"):
        for seed, (size, times) in enumerate(_TIMES.items()):
            _prepare(scratch / size, times, seed)
        musicrules.discover(scratch / "usual" / "piano.csv", scratch / "a.json")
    header = ["Job", "Command (s)", "Growth", "Python (s)", "Growth", "Largest process (MB)"]
    print_table("Every command", header, (_row(job, scratch) for job in _JOBS if only in job))
