"""Choose the few things in which the groups differ, and name the groups that stand out in each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from musicrules.learn.learners.habits.contrasts import Contrasts, Panel
from musicrules.learn.learners.habits.design import Design
from musicrules.learn.learners.habits.traits import Apart, Variance, dealt_members, set_apart
from musicrules.learn.trust.verdicts import LEVEL

_MOST_TRAITS = 6  # conditions, for one measurement
_HOLDING = 0.75  # the share of a member's cells that must point its way
_LEAST_AMOUNT = 0.1  # standard deviations of the measurement within a performance
_ALONE = 0.5  # the share of its amount that a rule must show when it is read alone
_FEWEST_ALIGNMENTS = 100
_STRICTER = 5  # where names cannot be dealt in enough ways, the test trusts the normal curve


class Question(NamedTuple):
    """One measurement on a panel's rows: as it is compared, and as it lies from its neutral value.

    ``terms`` numbers those to try, in rising order.
    """

    panel: Panel
    outcome: np.ndarray
    from_neutral: np.ndarray
    terms: np.ndarray


class Habit(NamedTuple):
    """How far one member lies from the others under one term, on the additive scale.

    ``p_value`` allows for the search and the number of members, and ``sure_p`` does so even if
    all other members have the habit or its opposite. ``strength`` is for ranking.
    """

    member: int
    term: int
    amount: float
    reach: float
    cells: int
    holding: int
    p_value: float
    sure_p: float
    strength: float


class _Gate:
    """Corrects a term's p-value for the whole search (Westfall and Young).

    The levels are few and are what is asked first, so they get half of the chance between them.
    """

    def __init__(
        self, design: Design, questions: Sequence[Question], shuffles: int, seed: int
    ) -> None:
        each = [
            question.panel.contrasts(question.outcome, question.terms) for question in questions
        ]
        is_level = np.concatenate([question.terms == 0 for question in questions])
        analysis = Variance(design, Contrasts(*map(np.hstack, zip(*each, strict=True))), is_level)
        self._tries = 2 * np.bincount(is_level, minlength=2)
        tries, random = self._tries[is_level * 1], np.random.default_rng(seed)
        dealt = (analysis.chances(dealt_members(design, random)) for _ in range(shuffles))
        self._by_chance = np.sort([(chances * tries).min() for chances in dealt])
        self.is_thin = design.alignments / np.bincount(design.strata).max() < _FEWEST_ALIGNMENTS

    def p_values(self, question: Question, outcome: np.ndarray, terms: np.ndarray) -> np.ndarray:
        """Give the corrected p-values, and under them the uncorrected."""
        design, contrasts = question.panel.design, question.panel.contrasts(outcome, terms)
        chances = Variance(design, contrasts, terms == 0).chances(design.members)
        bound = chances * self._tries[(terms == 0) * 1]
        as_small = np.searchsorted(self._by_chance, bound * (1 + 1e-6), "right")
        corrected = (1 + as_small) / (1 + len(self._by_chance))
        if self.is_thin:
            corrected = np.minimum(corrected, _STRICTER * bound)
        return np.array([corrected, chances])


def find_habits(
    design: Design, questions: Sequence[Question], tries: int, shuffles: int, seed: int
) -> list[list[Habit]]:
    """Give each question's habits. ``tries`` counts the designs that share the chance of error."""
    gate = _Gate(design, questions, shuffles, seed)
    return [_named(question, _traits(question, gate, tries)) for question in questions]


def _traits(question: Question, gate: _Gate, tries: int) -> dict[int, float]:
    """Take the clearest condition out of each cell, and look at the rest. The level is last."""
    panel, outcome, _, terms = question
    p_values, chances = gate.p_values(question, outcome, terms) * [[tries], [1]]
    traits: dict[int, float] = {}
    is_open = (p_values <= LEVEL) & (terms > 0)
    while is_open.any() and len(traits) < _MOST_TRAITS:
        worth = -np.log(chances.clip(1e-300)) * panel.terms.plainness[terms] * is_open
        best = int(worth.argmax())
        traits[int(terms[best])], is_open[best] = p_values[best], False
        own = panel.contrasts(outcome, terms[[best]]).values[panel.cells, 0]
        outcome = outcome - own * panel.terms.covers(terms[best])[panel.rows]
        if is_open.any():
            again, chances[is_open] = gate.p_values(question, outcome, terms[is_open])
            is_open[is_open] = again * tries <= LEVEL
    return traits | ({0: p_values[0]} if terms[0] == 0 and p_values[0] <= LEVEL else {})


def _named(question: Question, traits: dict[int, float]) -> list[Habit]:
    """Measure each member's habits beside its other ones, so that their amounts add up."""
    panel, outcome = question.panel, question.outcome
    members = panel.design.members[panel.cells]
    covered = {term: panel.terms.covers(term)[panel.rows] for term in traits}
    found: dict[int, list[Habit]] = {}
    for term in [*traits] * 3:
        known, found[term] = np.zeros(len(outcome)), []
        for habit in (own for other in found if other for own in found[other]):
            known += habit.amount * (covered[habit.term] & (members == habit.member))
        left = outcome - panel.compared(known)
        apart = set_apart(panel.design, panel.contrasts(left, [term]), is_level=not term)
        found[term] = _standing_out(question, term, traits[term], apart)
    return [habit for own in found.values() for habit in own]


def _standing_out(question: Question, term: int, p_value: float, apart: Apart) -> list[Habit]:
    from scipy.stats import false_discovery_control

    panel, design = question.panel, question.panel.design
    alone = set_apart(design, panel.contrasts(question.outcome, [term]), is_level=not term)
    chances, judged = np.maximum(apart.chances, alone.chances), apart.cells >= design.fewest
    rates = np.ones(len(judged))
    rates[judged] = false_discovery_control(chances[judged])
    covered, sizes = panel.terms.covers(term)[panel.rows], np.abs(apart.amounts)
    plainly = _plain_difference(question, covered) * np.sign(apart.amounts)
    usual = np.bincount(panel.cells, question.from_neutral) / np.bincount(panel.cells).clip(1)
    spread = (question.from_neutral - usual[panel.cells]).std()
    is_named = (
        (rates <= LEVEL)
        & (alone.holding >= _HOLDING * alone.cells)
        & (apart.amounts * alone.amounts > 0)
        & (plainly >= _ALONE * sizes)
        & (sizes >= _LEAST_AMOUNT * spread)
    )
    sure = np.maximum(p_value, chances * judged.sum())
    figures = (
        apart.amounts,
        apart.reach,
        alone.cells,
        alone.holding,
        np.maximum(p_value, rates),
        sure,
    )
    strengths = -np.log(chances.clip(1e-300))
    return [
        Habit(member, term, *(each[member].item() for each in (*figures, strengths)))
        for member in np.flatnonzero(_one_of_a_pair(question, term, is_named)).tolist()
    ]


def _plain_difference(question: Question, covered: np.ndarray) -> np.ndarray:
    """Give how far each member's covered rows lie from the others', work by work."""
    panel = question.panel
    inside = Panel(panel.design, panel.terms, *(each[covered] for each in panel[2:]))
    contrasts = inside.contrasts(question.outcome[covered], [0])
    return set_apart(panel.design, contrasts, is_level=True).amounts


def _one_of_a_pair(question: Question, term: int, is_named: np.ndarray) -> np.ndarray:
    """Two who have only each other differ in one fact. It is told of the one who does more."""
    panel, peers = question.panel, question.panel.design.peers
    members, covered = panel.design.members[panel.cells], panel.terms.covers(term)[panel.rows]
    inside, outside = (
        np.bincount(members[side], question.from_neutral[side], len(peers))
        / np.bincount(members[side], minlength=len(peers)).clip(1)
        for side in (covered, ~covered)
    )
    rank = np.argsort(np.argsort(np.abs(inside - outside), kind="stable"))
    is_paired = is_named & (peers.sum(axis=1) == 2)
    return np.asarray(is_named & ~(is_paired & (peers & is_paired & (rank > rank[:, None])).any(1)))
