"""The paper's claims, each judged by a criterion that is stated with it."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

_LOSS_ALLOWED = 0.05
_AROUND_RIPPER = ("PLCG-RIP 0.7", "PLCG-RIP 0.65")
# In each pair, the paper has the first learner higher in the measure.
_COMPARISONS = {
    ("rules_a_run", "{1} needs fewer rules than {0}"): [
        *((rival, "PLCG 0.7") for rival in ("RL 0.9", "RL 0.7", "RIPPER")),
        *(("RIPPER", name) for name in _AROUND_RIPPER),
    ],
    ("precision", "{0} is more precise than {1}"): [
        ("PLCG 0.7", "RL 0.7"),
        *((name, "RIPPER") for name in ("PLCG 0.7", *_AROUND_RIPPER)),
    ],
    ("coverage", "{0} covers more than {1}"): [("PLCG 0.7", "RL 0.9"), ("RIPPER", "PLCG 0.7")],
}


class Claim(NamedTuple):
    claim: str
    holds: bool
    evidence: str


def learner_claims(table_6: pd.DataFrame, sweep: pd.DataFrame) -> Iterator[Claim]:
    """Judge section 5, on the pooled figures."""
    ours = table_6.set_index("learner")
    for (measure, words), comparisons in _COMPARISONS.items():
        for pair in comparisons:
            higher, lower = ours.loc[list(pair), measure]
            evidence = f"{pair[0]}: {higher:.3f}; {pair[1]}: {lower:.3f}"
            yield Claim(words.format(*pair), bool(higher > lower), evidence)
    precision = sweep.pivot(index="pruning", columns="learner", values="precision")
    worst = precision[list(_AROUND_RIPPER)].min(axis=None)
    best = precision["RIPPER"].max()
    yield Claim(
        "At no pruning strength is RIPPER as precise as any PLCG-RIP run",
        bool(best < worst),
        f"RIPPER's best: {best:.3f}; PLCG-RIP's worst: {worst:.3f}",
    )
    coverage = sweep.pivot(index="pruning", columns="learner", values="coverage")
    for name in coverage.columns[coverage.columns.str.contains("alt")]:
        wider = int((coverage[name] > coverage["RIPPER"]).sum())
        evidence = f"at {wider} of {len(coverage)} pruning strengths"
        yield Claim(f"{name} can cover more than RIPPER", wider > 0, evidence)


def transfer_claims(training: pd.DataFrame, test: pd.DataFrame, where: str) -> Iterator[Claim]:
    """Rules carry over if they keep half their coverage, and their precision to within 0.05."""
    for before, (_, after) in zip(training.itertuples(), test.iterrows(), strict=True):
        kept = after["coverage"] >= before.coverage / 2
        precise = after["precision"] >= before.precision - _LOSS_ALLOWED
        evidence = f"coverage {before.coverage:.3f} to {after['coverage']:.3f}"
        if after["tp"] + after["fp"]:
            evidence += f", precision {before.precision:.3f} to {after['precision']:.3f}"
        yield Claim(
            f"The {after['class']} rules carry over to {where}",
            bool(kept and precise),
            evidence if before.rules else "no rule was found",
        )
