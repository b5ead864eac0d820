"""Each job done by musicrules and by a peer: the same files, one core, warm (Linux)."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from alignment_quality import mean_f_of_listed, piece_files
from measuring import measure, print_table

import musicrules

PEERS = Path(__file__).resolve().parent / "peers"
_LETTERS = "letters.csv"
_ONE_CORE = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}


class Comparison(NamedTuple):
    work: str
    ours: str
    theirs: str
    files: Sequence[Any]
    result: str
    tolerance: float
    judge: Callable[[Any], float] = float  # turns what a job gives into its result


def peer_python() -> Path:
    """Give the peers' interpreter, installing them on first use."""
    home = Path(os.environ.get("MUSICRULES_PEERS") or PEERS.with_name(".peers"))
    if not (home / "bin" / "python").exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        install = [home / "bin" / "pip", "install", "-q", "-r", PEERS / "requirements.txt"]
        subprocess.run(install, check=True)
    return home / "bin" / "python"


def jrip_command(table_file: Path, scratch: Path) -> list[Any]:
    """Give the command that runs JRip on a table, from the Weka in the peers' environment."""
    jar = next(peer_python().parents[1].glob("lib/*/site-packages/weka/lib/weka.jar"))
    table = pd.read_csv(table_file, keep_default_na=False, na_values=[""])
    musicrules.write_table(table, scratch / "table.arff")
    return ["java", "-cp", jar, PEERS / "JRipRuns.java", scratch / "table.arff"]


def comparisons(data: Path, scratch: Path) -> Iterator[Comparison]:
    tunes = sorted((data / "folk" / "europa-extra").glob("*/*.mid"))[::3]
    yield Comparison(f"Features, {len(tunes)} tunes", "features", "music21", tunes, "mean range", 0)
    recordings = sorted((data / "batik" / "midi").iterdir())
    for peer in ("symusic", "mido", "pretty_midi"):
        yield Comparison("Reading Batik's MIDI", "midi", peer, recordings, "notes", 0.001)
    recordings = sorted((data / "asap-more").rglob("*.mid"))
    yield Comparison("Reading 43 ASAP recordings", "midi", "symusic", recordings, "notes", 0.001)
    for kind, pattern in (("kern", "kern-mozart/**/*.krn"), ("MEI", "mei-samples/**/*.mei")):
        files = sorted(data.glob(pattern))[::3]
        work = f"Reading {len(files)} {kind} files"
        # verovio gives no times for some MEI notes, such as those that are copies of others.
        yield Comparison(work, "written_notes", "verovio", files, "notes", 0.05)
    scores = sorted((data / "batik" / "scores").iterdir())
    yield Comparison(
        "Reading Batik's scores", "musicxml", "partitura_musicxml", scores, "notes", 0.01
    )
    matches = sorted((data / "batik" / "match").iterdir())[::3]
    yield Comparison("Reading 12 match files", "match", "partitura_match", matches, "matches", 0)
    yield from _all_notes(data)
    yield from _alignments(data)
    for name in ("adult", "noisy41k"):
        table = [data / "tables" / f"{name}.csv"]
        yield Comparison(f"RIPPER, {name}", "ripper", "JRip", table, "accuracy", 0.02)
    for name in ("vote", "credit-g", "breast-cancer", "soybean", "mushroom", "adult", "noisy41k"):
        table = [data / "tables" / f"{name}.csv"]
        yield Comparison(f"RIPPER, {name}", "ripper", "wittgenstein", table, "accuracy", 0.1)
    letters = [scratch / _LETTERS]
    yield Comparison("CN2-SD, Europa", "cn2", "orange", letters, "best WRAcc", 0.001)
    for length in (2, 3):
        jobs = (f"subgroups_{length}", f"pysubgroup_{length}")
        yield Comparison(f"Best subgroups, length {length}", *jobs, letters, "summed WRAcc", 1e-9)


def _all_notes(data: Path) -> Iterator[Comparison]:
    vienna = data / "vienna4x22" / "match"
    corpora = {
        "6 Batik": sorted((data / "batik" / "match").iterdir())[1::6],
        "4 ASAP": sorted(data.glob("asap/*/*.match"))[1::6],
        "4 Vienna, one pianist": sorted(vienna.glob("*_p11.match")),
        "20 Vienna, five pianists": sorted(vienna.glob("*_p0[5-9].match")),
    }
    for name, files in corpora.items():
        yield Comparison(
            f"All notes, {name}", "all_notes", "partitura_features", files, "notes", 0.05
        )


def _alignments(data: Path) -> Iterator[Comparison]:
    pieces = list(piece_files(data))
    batik = ("kv280_2", "kv279_1", "kv282_2", "kv283_3", "kv332_2", "kv533_2")
    one_a_work = {piece.score: piece for piece in reversed(pieces)}.values()
    corpora = {
        "Vienna": [piece for piece in pieces if piece.name.endswith("_p11")],
        "Batik": [piece for piece in pieces if piece.name in batik],
        "held-out ASAP": [piece for piece in pieces if piece.corpus == "ASAP held out"],
        "more held-out ASAP": [one for one in one_a_work if one.corpus == "More ASAP held out"],
    }
    for name, chosen in corpora.items():
        jobs = "alignment", "parangonar_repeats" if name == "Batik" else "parangonar"
        pairs = [f"{piece.score}|{piece.recording}" for piece in chosen]
        work = f"Reading and aligning {len(pairs)} {name}"
        yield Comparison(work, *jobs, pairs, "F", 0.05, partial(mean_f_of_listed, chosen))


def _peer_command(comparison: Comparison, scratch: Path) -> list[Any]:
    if comparison.theirs == "JRip":
        return jrip_command(comparison.files[0], scratch)
    return [peer_python(), PEERS / "theirs.py", comparison.theirs, *comparison.files]


def _row(comparison: Comparison, scratch: Path) -> list[str]:
    commands = (
        [sys.executable, PEERS / "ours.py", comparison.ours, *comparison.files],
        _peer_command(comparison, scratch),
    )
    ours, theirs = (
        json.loads(measure(command, scratch, _ONE_CORE).printed.splitlines()[-1])
        for command in commands
    )
    for side in ours, theirs:
        side["result"] = comparison.judge(side["result"])
    ratio = theirs["seconds"] / ours["seconds"]
    alike = (
        abs(ours["result"] - theirs["result"]) <= (comparison.tolerance + 1e-12) * ours["result"]
    )
    results = f"{comparison.result} {ours['result']:,.6g} and {theirs['result']:,.6g}"
    return [
        comparison.work,
        re.sub("_(musicxml|match|features|repeats|2|3)$", "", comparison.theirs),
        f"{theirs['seconds']:.3g} s",
        f"{ours['seconds']:.3g} s",
        f"{ratio:,.0f}" if ratio >= 10 else f"{ratio:.2g}",
        results if alike else f"{results}: NOT COMPARABLE",
    ]


def run(data: Path, scratch: Path, only: str) -> None:
    chosen = [c for c in comparisons(data, scratch) if only in f"{c.work} {c.theirs}"]
    if any(scratch / _LETTERS in comparison.files for comparison in chosen):
        features = musicrules.feature_table(data / "folk" / "europa", discretize=True)
        features.filter(regex="^label$|^[AFJM]_").to_csv(scratch / _LETTERS, index=False)
    header = ["Work", "Peer", "Peer's time", "Ours", "Ratio", "Our result and the peer's"]
    print_table("Against the peers", header, (_row(c, scratch) for c in chosen))
