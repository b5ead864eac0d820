"""Every command and its Python function on a small input, a usual one and ten times that.

The inputs are generated, or come from the Essen books in music21's corpus.
"""

import sys
import tempfile
import warnings
from importlib.util import find_spec
from pathlib import Path

from generated import write_piece, write_table
from measuring import MUSICRULES, measure, print_table

import musicrules
from musicrules.formats.abc.book import split_book

# Tunes, bars, pieces of 150 bars, table rows, table columns
_SIZES = {
    "small": (1, 8, 1, 200, 10),
    "usual": (800, 150, 8, 20_000, 50),
    "large": (8000, 1500, 80, 200_000, 500),
}
# Later jobs read what earlier ones wrote.
_JOBS = {
    "convert, ABC": ("convert books -o midi", "convert_tunes('books', 'midi')"),
    "features, ABC": ("features books -o tunes.csv", "feature_table('books')"),
    "features, MIDI": ("features midi -o midi.csv", "feature_table('midi')"),
    "notes": ("notes midi -o notes.parquet", "read_notes('midi')"),
    "check": ("check midi -o check.csv", "check_corpus('midi')"),
    "align": (
        "align long/a.musicxml long/a.mid -o a.match",
        "align('long/a.musicxml', 'long/a.mid')",
    ),
    "expression, one piece": ("expression long -o long.csv", "expression_table('long')"),
    "expression, many": ("expression pieces -o piano.csv", "expression_table('pieces')"),
    "rules": ("rules piano.csv -o piano.json", "learn_rules('piano.csv')"),
    "rules, tall": ("rules tall.csv -o tall.json", "learn_rules('tall.csv')"),
    "rules, wide": ("rules wide.csv -o wide.json", "learn_rules('wide.csv')"),
    "RIPPER, tall": (
        "rules tall.csv --learner ripper",
        "learn_rules('tall.csv', learner='ripper')",
    ),
    "search, tall": (
        "rules tall.csv --learner search",
        "learn_rules('tall.csv', learner='search')",
    ),
    "subgroups": ("subgroups labelled.csv -o tunes.json", "find_subgroups('labelled.csv')"),
    "subgroups, tall": ("subgroups tall.csv", "find_subgroups('tall.csv')"),
    "subgroups, wide": ("subgroups wide.csv", "find_subgroups('wide.csv')"),
    "subgenres": ("subgenres labelled.csv", "find_subgenres('labelled.csv')"),
    "evaluate": ("evaluate piano.json piano.csv", "evaluate('piano.json', 'piano.csv')"),
    "render": (
        "render long/a.musicxml --rules piano.json -o a.mid",
        "render('long/a.musicxml', 'piano.json', 'a.mid')",
    ),
    "report": (
        "report piano.json piano.csv -o a.html",
        "write_report('piano.json', 'piano.csv', 'a.html')",
    ),
}
_SECOND_CALL = """
import time, musicrules
for _ in range(2):
    started = time.perf_counter()
    musicrules.{call}
print(time.perf_counter() - started)
"""


def _write_tunes(folder: Path, count: int) -> None:
    """Spread tunes over two folders, which become their labels."""
    essen = Path(find_spec("music21").origin).with_name("corpus") / "essenFolksong"
    tunes = [
        tune
        for book in sorted(essen.glob("*.abc"))
        for tune in split_book(book.read_bytes(), book.name)
    ]
    chosen = tunes[:: len(tunes) // count][:count]
    for number, start in enumerate(range(0, count, max(count // 8, 1))):
        part = chosen[start : start + max(count // 8, 1)]
        book = folder / ("first" if start < count / 2 else "second") / f"{number}.abc"
        book.parent.mkdir(parents=True, exist_ok=True)
        book.write_text("\n\n".join("\n".join(line for _, line in tune.lines) for tune in part))


def _prepare(folder: Path, tunes: int, bars: int, pieces: int, rows: int, columns: int) -> None:
    _write_tunes(folder / "books", tunes)
    _write_tunes(folder / "labelled", max(tunes, 200))
    with warnings.catch_warnings(action="ignore"):
        musicrules.feature_table(folder / "labelled", stream_to=folder / "labelled.csv")
    write_piece(folder / "long" / "a", bars)
    for seed in range(pieces):
        write_piece(folder / "pieces" / f"piece{seed:03}", 150, seed)
    write_table(folder / "tall.csv", rows, 20)
    write_table(folder / "wide.csv", min(rows, 2000), columns)


def _row(job: str, scratch: Path) -> list[str]:
    command, call = [*MUSICRULES, *_JOBS[job][0].split()], _JOBS[job][1]
    with tempfile.TemporaryDirectory() as empty:
        cold = measure(command, scratch / "small", {"NUMBA_CACHE_DIR": empty})
    measure(command, scratch / "small")
    runs = [measure(command, scratch / size) for size in _SIZES]
    python = [sys.executable, "-c", _SECOND_CALL.format(call=call)]
    calls = [float(measure(python, scratch / size).printed.split()[-1]) for size in _SIZES]
    seconds = [run.seconds for run in runs]
    return [
        job,
        f"{cold.seconds:.1f}",
        *(" / ".join(f"{time:.2f}" for time in times) for times in (seconds, calls)),
        f"{seconds[2] / seconds[1]:.1f} / {calls[2] / calls[1]:.1f}",
        " / ".join(f"{run.peak_mb:.0f}" for run in runs),
    ]


def run(_: Path, scratch: Path, only: str) -> None:
    for size, amounts in _SIZES.items():
        _prepare(scratch / size, *amounts)
    header = ["Job", "Cold (s)", "Command (s)", "Python (s)", "Growth", "Largest process (MB)"]
    print_table("Every command", header, (_row(job, scratch) for job in _JOBS if only in job))
