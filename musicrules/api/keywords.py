"""The keywords that the learning functions share, typed once for editors and type checkers."""

import inspect
from collections.abc import Callable
from typing import Any, TypedDict, TypeVar, get_args, get_type_hints

from musicrules.learn.learners.subgroups.settings import SubgroupSettings
from musicrules.learn.problem.options import Names, TableOptions

Function = TypeVar("Function", bound=Callable[..., Any])


class _TableKeywords(TypedDict, total=False):
    kind: str | None
    attributes: str
    include: Names
    ignore: Names
    nominal: Names
    split_by: str | None
    folds: int
    seed: int


class LearnerKeywords(_TableKeywords, total=False):
    """The fields of `TableOptions` and of the learners' settings. None is the learner's default."""

    counter_examples: str
    partition: int | Names
    min_precision: float | None
    min_coverage: float | None
    selection: str | None
    linkage: str | None
    rl_precision: float | None
    rl_coverage: float | None
    pruning: float | None
    optimizations: int | None
    min_positives: int | None
    max_rules: int | None
    max_conditions: int | None
    max_fp_rate: float | None
    beam_width: int | None


class SubgroupKeywords(_TableKeywords, total=False):
    """The fields of `SubgroupSettings`, and those of `TableOptions` that apply to subgroups."""

    exact: bool
    learn_thresholds: bool
    max_conditions: int | None
    max_rules: int | None
    beam_width: int
    covering: str
    gamma: float
    significance: float | None
    max_overlap: float


def spelt_out(function: Function) -> Function:
    """List a function's typed ``**keywords`` in its signature, for ``help`` and for notebooks."""
    signature = inspect.signature(function)
    *named, rest = signature.parameters.values()
    (keywords,) = get_args(rest.annotation)
    usual = vars(TableOptions())
    if keywords is SubgroupKeywords:
        usual |= vars(SubgroupSettings())
    named += [
        inspect.Parameter(name, rest.KEYWORD_ONLY, default=usual.get(name), annotation=kind)
        for name, kind in get_type_hints(keywords).items()
    ]
    vars(function)["__signature__"] = signature.replace(parameters=named)
    return function
