"""The HTML templates. Whatever they are given is escaped unless they say otherwise."""

import math
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jinja2 import Environment, Template

UNDEFINED = "–"


def template(name: str) -> "Template":
    return _environment().get_template(name)


def _formatted(value: float | None, form: str) -> str:
    return UNDEFINED if value is None or math.isnan(value) else format(value, form)


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("musicrules.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = _formatted
    return environment
