"""Settings that are declared once, for Python, the command line and the rule file."""

from collections.abc import Mapping
from dataclasses import field, fields
from typing import Any, NamedTuple

from musicrules.errors import require_number, require_whole

SHARE = (0, 1)


class Setting(NamedTuple):
    """One field of a settings class. See `setting`."""

    default: Any
    metavar: str
    help: str
    limits: tuple[Any, float] | None
    always_stored: bool
    type: Any = None


def setting(
    default: Any,
    metavar: str,
    help: str,
    limits: tuple[float, float] | None = None,
    *,
    always_stored: bool = True,
) -> Any:
    """Declare a field of a dataclass as a setting.

    Parameters
    ----------
    metavar, help
        How ``--help`` names the value, and what it says.
    limits
        The lowest and the highest number allowed.
    always_stored
        Whether a rule file states it also when it has its default.
    """
    described = Setting(default, metavar, help, limits, always_stored)
    return field(default=default, metadata={"setting": described})


def settings_of(owner: Any) -> dict[str, Setting]:
    """Describe the settings of a dataclass or of its instance, by name."""
    declared = (each for each in fields(owner) if "setting" in each.metadata)
    return {each.name: each.metadata["setting"]._replace(type=each.type) for each in declared}


def values_of(owner: Any, kind: type | None = None) -> dict[str, Any]:
    """Give an instance's settings by name: all, or those that the class ``kind`` has."""
    return {name: getattr(owner, name) for name in settings_of(kind or owner)}


def taken_by(kind: type, options: Mapping[str, Any]) -> dict[str, Any]:
    """Pick the options that a dataclass has fields for. None stands for the default."""
    return {f.name: options[f.name] for f in fields(kind) if options.get(f.name) is not None}


def check_limits(owner: Any) -> None:
    """Refuse a number that is beyond its setting's limits, or not whole where it must be."""
    for name, described in settings_of(owner).items():
        value = getattr(owner, name)
        if described.limits and not (value is None and described.default is None):
            require = require_whole if described.type in (int, int | None) else require_number
            require(name, value, *described.limits)
