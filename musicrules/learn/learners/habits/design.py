"""Who is compared with whom, and what counts once.

A *cell* is one group's playing of one work, and is one piece of evidence however long it is.
Chance deals the groups' names anew among the cells of a *stratum*.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from musicrules.errors import MusicRulesError
from musicrules.learn.core.habits import FEWEST_OWN_WORKS
from musicrules.learn.data.dataset import Attribute
from musicrules.tables.schema import Table

_STRETCHES = 12
_FEWEST_STRETCHES = 6


class Design(NamedTuple):
    """The cells of one comparison.

    Attributes
    ----------
    cells
        For each table, each row's cell; -1 for a row that takes no part.
    members, strata
        For each cell, who it speaks for, and the cells among which it is compared.
    groups, fewest
        For each member, its group, and in how many cells it must show a habit. That is more than
        it has if the member is there only to be compared with.
    same_works
        Whether a note is compared with the same note.
    one_work
        Whether the cells are stretches of a work, for groups that have no second work.
    """

    cells: list[np.ndarray]
    members: np.ndarray
    strata: np.ndarray
    groups: np.ndarray
    fewest: np.ndarray
    same_works: bool
    one_work: bool = False

    @property
    def judged(self) -> np.ndarray:
        """The groups of which something could be found."""
        return np.asarray(self.groups[np.bincount(self.members) >= self.fewest])

    @property
    def peers(self) -> np.ndarray:
        """Mark, for each member, those that share a stratum with it, itself too."""
        present = np.zeros((len(self.groups), self.strata.max() + 1), np.float32)
        present[self.members, self.strata] = 1
        return np.asarray(present @ present.T > 0)

    @property
    def alignments(self) -> float:
        """In how many ways chance can deal the cells of the member that has most."""
        sizes = np.bincount(self.strata)
        if not self.same_works:
            return np.inf
        return float(
            np.exp(np.bincount(self.members, np.log(sizes[self.strata])).max().clip(0, 99))
        )


def placed_rows(table: Table, column: str) -> pd.DataFrame:
    """Give each row's ``group``, ``work``, ``place``, and its ``stretch`` of the work."""
    line = table.kind.timeline(table.frame)
    if line is None:
        raise MusicRulesError(
            f"comparing by {column} needs performances, with their notes or beats in order"
        )
    names = Attribute.encode(column, table.frame[column], nominal=True)
    names_or_none = np.array([name if name.strip() else None for name in names.levels] + [None])
    places = line.groupby(["work", "place"], dropna=False, observed=True).ngroup()
    along = places.groupby(line["work"], dropna=False, observed=True).rank(method="dense") - 1
    lengths = along.groupby(line["work"], dropna=False, observed=True).transform("max") + 1
    stretches = (along * _STRETCHES // lengths).astype(int)
    groups, works = names_or_none[names.codes], line["work"].astype(str)
    return pd.DataFrame({"group": groups, "work": works, "place": places, "stretch": stretches})


def less_the_others(outcome: np.ndarray, groups: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Give each row's outcome less the other groups' mean at its place; NaN if they have none.

    Rows of the group -1 take no part.
    """
    known = np.flatnonzero(np.isfinite(outcome) & (groups >= 0))
    differences, size = np.full(len(outcome), np.nan), groups.max() + 1
    keys, own = np.unique(places[known] * size + groups[known], return_inverse=True)
    means, places = np.bincount(own, outcome[known]) / np.bincount(own), keys // size
    others = np.bincount(places)[places] - 1.0
    theirs = (np.bincount(places, means)[places] - means) / np.where(others, others, np.nan)
    differences[known] = outcome[known] - theirs[own]
    return differences


def find_designs(tables: list[pd.DataFrame], names: list[str]) -> list[Design]:
    """Compare on the same works if most groups share some, and otherwise work against work.

    ``tables`` are as `placed_rows` gives them. A design that can show nothing is left out.
    """
    rows = pd.concat(tables, ignore_index=True)
    rows["group"] = pd.Index(names).get_indexer(rows["group"])
    ends = np.cumsum([len(table) for table in tables])[:-1]
    played = rows.loc[rows["group"] >= 0, ["group", "work"]].drop_duplicates()
    shared = played[played.duplicated("work", keep=False)]
    works = np.bincount(shared["group"], minlength=len(names))
    if 2 * np.count_nonzero(works) < len(names) or not len(shared):
        design = _design(rows[rows["group"] >= 0], len(rows), ends, ["group"], ["work"], False)
        designs = [design._replace(fewest=np.full(len(design.groups), FEWEST_OWN_WORKS))]
    else:
        taken = rows[(rows["group"] >= 0) & rows["work"].isin(shared["work"])]
        design = _design(taken, len(rows), ends, ["group"], ["work"], True)
        designs = [design._replace(fewest=works[design.groups].clip(2, 3))]
        lone = taken["work"].isin(shared["work"][works[shared["group"]] == 1])
        if lone.any():
            own = _design(
                taken[lone], len(rows), ends, ["group", "work"], ["work", "stretch"], True
            )
            fewest = np.where(works[own.groups] == 1, _FEWEST_STRETCHES, _STRETCHES + 1)
            designs.append(own._replace(fewest=fewest, one_work=True))
    return [design for design in designs if len(design.judged)]


def _design(
    rows: pd.DataFrame,
    size: int,
    ends: np.ndarray,
    member: list[str],
    unit: list[str],
    same_works: bool,
) -> Design:
    numbers = rows.groupby([*dict.fromkeys(unit + member)]).ngroup().to_numpy()
    firsts = rows.iloc[np.unique(numbers, return_index=True)[1]]
    cells = np.full(size, -1)
    cells[rows.index] = numbers
    members, strata = (firsts.groupby(keys).ngroup().to_numpy() for keys in (member, unit))
    groups = firsts["group"].to_numpy()[np.unique(members, return_index=True)[1]]
    return Design(np.split(cells, ends), members, strata * same_works, groups, groups, same_works)
