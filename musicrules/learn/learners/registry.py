"""The learners by name."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

from musicrules.errors import MusicRulesError
from musicrules.learn.core.settings import check_limits, settings_of, taken_by
from musicrules.learn.learners.learner import Learner
from musicrules.learn.problem.options import TableOptions

_CLASSES = (
    "plcg.settings:PLCGSettings",
    "rl.settings:RLSettings",
    "ripper.settings:RipperSettings",
    "plcg.settings:PLCGRipperSettings",
    "plcg.settings:PLCGBothSettings",
    "search.settings:SearchSettings",
    "short.settings:ShortSettings",
)
LEARNERS: dict[str, type[Learner]] = {
    kind.name: kind for kind in (resolve_name(f"{__package__}.{path}") for path in _CLASSES)
}
USUAL_LEARNER = next(iter(LEARNERS))


def choose_learners(
    given: Iterable[str | Learner], options: Mapping[str, Any]
) -> tuple[list[Learner], TableOptions]:
    """Share keyword options out among some learners and the table. None stands for the default.

    An option goes to each learner that has it, and overrides what a learner brings along.
    """
    learners: list[Learner] = []
    brought: dict[str, Any] = {}
    for learner, own in (_named(each).for_tables() for each in given):
        for name, value in own.items():
            if options.get(name) is None and brought.setdefault(name, value) != value:
                raise MusicRulesError(f"the estimators differ in {name}; give it as an option")
        learners.append(replace(learner, **taken_by(type(learner), options)))
        check_limits(learners[-1])
    known = {*vars(TableOptions()), *(name for each in learners for name in settings_of(each))}
    for name in (name for name in options if name not in known):
        takers = [learner for learner, kind in LEARNERS.items() if name in settings_of(kind)]
        if not takers:
            raise MusicRulesError(f"there is no option {name}")
        if options[name] is not None:
            raise MusicRulesError(f"{name} is an option of the learner {' or '.join(takers)}")
    return learners, TableOptions(**brought | taken_by(TableOptions, options))


def _named(given: str | Learner) -> Learner:
    if isinstance(given, Learner):
        return given
    if kind := LEARNERS.get(str(given).strip().lower()):
        return kind()
    raise MusicRulesError(f"{given!r} is no learner; choose from {', '.join(LEARNERS)}")
