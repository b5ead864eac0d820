"""The list of commands in ``musicrules --help``, grouped by job."""

from collections.abc import Collection
from typing import Any

from typer.core import TyperGroup

_JOBS = {
    "Start here": ("demo", "discover", "corpus"),
    "Use what you found": ("report", "evaluate", "predict", "render"),
    "Measure performances": ("expression", "align", "notes"),
    "Study tunes": ("check", "features", "similar", "motif", "subgenres", "convert"),
    "Use the papers' methods": ("rules", "subgroups", "reproduce"),
}


def commands_by_job(names: Collection[str]) -> dict[str, list[str]]:
    """Sort commands under their headings. One that no job names comes last."""
    placed = {name for members in _JOBS.values() for name in members}
    jobs = {job: [name for name in members if name in names] for job, members in _JOBS.items()}
    jobs["Other commands"] = sorted(set(names) - placed)
    return {job: members for job, members in jobs.items() if members}


class Overview(TyperGroup):
    """Typer's own groups need rich, and its plain list cuts long summaries off."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        summaries = {name: (c.help or "").partition("\n")[0] for name, c in self.commands.items()}
        for job, names in commands_by_job(summaries).items():
            with formatter.section(job):
                formatter.write_dl([(name.ljust(width), summaries[name]) for name in names])
