"""The learners by name, with their options and the paper's defaults."""

from collections.abc import Collection, Mapping
from dataclasses import fields
from functools import partial
from typing import Any

import numpy as np

from musicrules.errors import MusicRulesError
from musicrules.learn.core.task import Task
from musicrules.learn.learners.covering import covering_rules
from musicrules.learn.learners.plcg import Learner, RuleTree, grow_tree
from musicrules.learn.learners.ripper import ripper_rules
from musicrules.learn.problem.options import TableOptions

_SELECTION = {"selection": "laplace", "min_precision": 0.7, "min_coverage": 0.02}
_PLCG = _SELECTION | {"linkage": "single"}
_RL = {"rl_precision": 0.9, "rl_coverage": 0.01}
_RIPPER = {"pruning": 1.0, "optimizations": 2}
LEARNERS: dict[str, dict[str, Any]] = {
    "plcg": _PLCG | _RL,
    "rl": {"min_precision": 0.9, "min_coverage": 0.01},
    "ripper": _RIPPER,
    "plcg-ripper": _PLCG | _RIPPER,
    "plcg-both": _PLCG | _RL | _RIPPER,
    "search": dict.fromkeys(("max_rules", "max_conditions", "max_fp_rate", "min_precision")),
}
"""Each learner's options and their defaults; None leaves the choice to the learner."""


def read_options(
    learners: Collection[str], options: Mapping[str, Any]
) -> tuple[TableOptions, dict[str, dict[str, Any]]]:
    """Share keyword options out among the table and the learners. None means the default."""
    given = {name: value for name, value in options.items() if value is not None}
    table = {
        field.name: given.pop(field.name) for field in fields(TableOptions) if field.name in given
    }
    settings = {}
    for learner in (str(name).strip().lower() for name in learners):
        if learner not in LEARNERS:
            raise MusicRulesError(f"{learner!r} is no learner; choose from {', '.join(LEARNERS)}")
        usual = LEARNERS[learner]
        settings[learner] = {name: given.get(name, usual[name]) for name in usual}
    for name in given:
        takers = [learner for learner, usual in LEARNERS.items() if name in usual]
        if not takers:
            raise MusicRulesError(f"there is no option {name}")
        if not settings.keys() & takers:
            raise MusicRulesError(f"{name} is an option of the learner {' or '.join(takers)}")
    return TableOptions(**table), settings


def make_learner(name: str, settings: Mapping[str, Any], parts: np.ndarray, seed: int) -> Learner:
    """Give the function that learns one class."""
    if name == "rl":
        return partial(covering_rules, **settings)
    if name == "ripper":
        return partial(ripper_rules, random_state=seed, **settings)
    if name == "search":
        from musicrules.learn.learners.search.set_search import best_rule_set

        given = {option: value for option, value in settings.items() if value is not None}
        return partial(best_rule_set, random_state=seed, **given)
    selection = {option: settings[option] for option in _SELECTION}
    return lambda task: plcg_tree(task, settings, parts, seed).rules(**selection)


def plcg_tree(task: Task, settings: Mapping[str, Any], parts: np.ndarray, seed: int) -> RuleTree:
    """Grow PLCG's tree around each learner whose options are among the settings."""
    inner: list[Learner] = []
    if "rl_precision" in settings:
        limits = {
            "min_precision": settings["rl_precision"],
            "min_coverage": settings["rl_coverage"],
        }
        inner.append(make_learner("rl", limits, parts, seed))
    if "pruning" in settings:
        inner.append(
            make_learner("ripper", {name: settings[name] for name in _RIPPER}, parts, seed)
        )
    return grow_tree(task, parts, inner, settings["linkage"])
