"""The main jobs on the real corpora, as whole commands on all cores: the median of three runs."""

import statistics
from pathlib import Path

from measuring import MUSICRULES, measure, print_table

_SEARCH = "rules notes.csv --learner search --attributes all"
_JOBS = {
    "`--help`": ["--help"],
    "`features` on one file": ["features {data}/folk/europa-extra/France/gavotte.mid -o one.csv"],
    "Batik, files to findings": ["discover {data}/batik -o findings.json"],
    "Batik, files to findings and their report": ["discover {data}/batik -o findings.html"],
    "Europa, files to findings": ["discover {data}/folk/europa -o findings.json"],
    "Europa, files to subgroups": [
        "features {data}/folk/europa -o tunes.csv",
        "subgroups tunes.csv -o subgroups.json",
    ],
    "Batik, match files to rules": [
        "expression {data}/batik/match -o notes.csv",
        "rules notes.csv -o rules.json",
    ],
    "Batik, scores and MIDI to rules": [
        "expression {data}/batik --realign -o notes.csv",
        "rules notes.csv -o rules.json",
    ],
    "Batik, set search for one class": [f"{_SEARCH} --target ritardando"],
    "Batik, set search for six classes": [_SEARCH],
    "Batik, set search for six classes, `--no-trust`": [f"{_SEARCH} --no-trust"],
    "Europa report": ["report subgroups.json tunes.csv -o folk.html"],
    "Batik report": ["report rules.json notes.csv -o piano.html"],
    "`demo`": ["demo"],
}


def _row(job: str, data: Path, scratch: Path) -> list[str]:
    commands = [[word.format(data=data) for word in line.split()] for line in _JOBS[job]]
    rounds = [[measure([*MUSICRULES, *words], scratch) for words in commands] for _ in range(3)]
    seconds = statistics.median(sum(run.seconds for run in runs) for runs in rounds)
    return [job, f"{seconds:.2f} s", f"{max(run.peak_mb for run in rounds[-1]):.0f} MB"]


def run(data: Path, scratch: Path, only: str) -> None:
    rows = (_row(job, data, scratch) for job in _JOBS if only in job)
    print_table("Whole commands", ["Job", "Time", "Largest process"], rows)
