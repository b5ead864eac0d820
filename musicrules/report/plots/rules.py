"""Plots of rules: PLCG's tree, coverage against precision, ROC space and attributes by class."""

import textwrap
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from musicrules.errors import MusicRulesError
from musicrules.learn.core.rules import RuleSet, findings_of
from musicrules.learn.data.bitsets import count
from musicrules.learn.data.conditions import as_text
from musicrules.learn.data.dataset import holds_numbers, require_columns
from musicrules.learn.learners.plcg.tree import RuleTree
from musicrules.report.plots import canvas
from musicrules.report.plots.canvas import add_legend, plain, prepare, series_style, show_percent

_MOST_VALUES = 6


def coverage_precision(
    results: pd.DataFrame | RuleSet,
    *,
    by: str = "class",
    held_out: bool = False,
    connect: bool | None = None,
    all_rules: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Plot precision over coverage (Widmer's Figures 7 and 8).

    Parameters
    ----------
    results
        A rule set, for a point a rule, or a table with ``coverage`` and ``precision``, such as
        `precision_curve`, `cross_validate` and `evaluate` give.
    by
        The column that divides the rows into series, such as ``learner``.
    held_out
        Use the columns ``held_out_coverage`` and ``held_out_precision``.
    connect
        Join each series' points in row order. By default, if there is a column ``min_precision``.
    all_rules
        Include a rule set's rules with the verdict ``chance``.
    """
    if isinstance(results, RuleSet) and not all_rules:
        results = findings_of(results)
    frame = RuleSet.to_frame(results) if isinstance(results, RuleSet) else results
    columns = [f"{'held_out_' * held_out}{name}" for name in ("coverage", "precision")]
    if isinstance(results, RuleSet) and not results:
        frame = frame.reindex(columns=[by, *columns])
    require_columns(frame.columns, [by, *columns])
    line = "-" if ("min_precision" in frame if connect is None else connect) else "none"
    ax = prepare(ax, canvas.SQUARE)
    for number, (name, rows) in enumerate(frame.dropna(subset=columns).groupby(by, sort=False)):
        points = rows[columns].to_numpy(float).T
        ax.plot(*points, ls=line, lw=1.2, ms=5, label=plain(name), **series_style(number))
    suffix = ", held out" * held_out
    ax.set(xlabel=f"coverage of the class{suffix}", ylabel=f"precision{suffix}", xlim=(0, None))
    return _finish_shares(ax)


def roc(rules: RuleSet, *, all_rules: bool = False, ax: Axes | None = None) -> Axes:
    """Plot each rule or subgroup in ROC space. The further above the diagonal, the better.

    Rules with the verdict ``chance`` are drawn only with ``all_rules``.
    """
    rules = rules if all_rules else findings_of(rules)
    ax = prepare(ax, canvas.SQUARE)
    ax.plot([0, 1], [0, 1], color=canvas.GREY, lw=1, ls=":", label="chance")
    for number, name in enumerate(rules.classes):
        counts = [rule.counts for rule in rules.for_class(name) if rule.counts]
        if counts:
            points = [[c.fp_rate for c in counts], [c.coverage for c in counts]]
            ax.plot(*points, ls="none", clip_on=False, label=plain(name), **series_style(number))
    ax.set(xlabel="share of the other rows covered", ylabel="share of the class covered")
    ax.set(xlim=(0, 1), ylim=(0, 1), aspect="equal")
    return _finish_shares(ax)


def _finish_shares(ax: Axes) -> Axes:
    """Give a plot of one share against another its percentages, grid and legend."""
    show_percent(ax.xaxis, ax.yaxis)
    ax.grid(color=canvas.GRID)
    add_legend(ax)
    return ax


def rule_tree(
    tree: RuleTree, selected: Sequence[int] | None = None, *, ax: Axes | None = None
) -> Axes:
    """Plot PLCG's tree, each rule as far right as it covers examples, with the selected ones named.

    A fork is the generalisation of its two branches. Forks that have no condition left are not
    drawn, and nor is a rule that joins no other fork, unless it is selected.

    Parameters
    ----------
    tree
        From :func:`musicrules.rule_tree`.
    selected
        Nodes, as ``tree.select(min_precision=0.8)`` gives; by default those within its own limits.
    """
    if not tree.nodes:
        raise MusicRulesError("the tree is empty: no part of the table gave a rule")
    selected = tree.select() if selected is None else selected
    x, y = count(tree.covered)[:, 0] / tree.positives, _heights(tree, selected)
    ax = prepare(ax, (9.0, max(5.0, 0.8 * len(selected))))
    leaves = len(tree.nodes) - len(tree.children)
    for node, (left, right) in enumerate(tree.children.tolist(), leaves):
        if not np.isnan(y[node]):
            corners = x[[left, node, node, right]], y[[left, left, right, right]]
            ax.plot(*corners, color=canvas.GREY, lw=0.8, zorder=1)
    shown = f"rules of the parts ({np.count_nonzero(~np.isnan(y[:leaves]))} of {leaves} shown)"
    ax.plot(x[:leaves], y[:leaves], ".", color=canvas.GREY, ms=5, label=shown)
    for number, node in enumerate(selected):
        body = " & ".join(map(str, tree.nodes[node])).replace(" ", "\N{NO-BREAK SPACE}")
        lines = textwrap.wrap(body.replace("&\N{NO-BREAK SPACE}", "& "), 44, break_on_hyphens=False)
        label = "\n".join([*lines, f"(precision {tree.counts([node]).precision:.2f})"])
        ax.plot(x[node], y[node], ls="none", ms=8, label=plain(label), **series_style(number))
    ax.set(xscale="log", xlabel="coverage of the class", yticks=[])
    ax.spines["left"].set_visible(False)
    show_percent(ax.xaxis)
    ax.xaxis.get_major_locator().set_params(subs=(1, 3))  # type: ignore[call-arg]
    ax.xaxis.set_minor_formatter("")
    add_legend(ax)
    return ax


def _heights(tree: RuleTree, selected: Sequence[int]) -> np.ndarray:
    """Order the leaves so that no lines cross, each cluster midway between its halves.

    A node that is not drawn has NaN.
    """
    leaves, heights = len(tree.nodes) - len(tree.children), np.full(len(tree.nodes), np.nan)
    waiting, placed = [(len(tree.nodes) - 1, not len(tree.children))], 0
    while waiting:
        node, in_cluster = waiting.pop()
        if node >= leaves:
            waiting += [(half, bool(tree.nodes[node])) for half in tree.children[node - leaves]]
        elif in_cluster or node in selected:
            heights[node], placed = placed, placed + 1
    for node, halves in enumerate(tree.children, leaves):
        if tree.nodes[node]:
            heights[node] = heights[halves].mean()
    return heights


def distribution(
    table: pd.DataFrame,
    attribute: str,
    *,
    by: str = "label",
    threshold: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot an attribute in each class: boxes for numbers, shares for nominal values.

    A box spans the middle half of a class, and its whiskers the middle nine tenths.

    Parameters
    ----------
    by
        The column of classes.
    threshold
        A limit to draw, such as the one between H and L.
    """
    require_columns(table.columns, [attribute, by])
    known = table[table[attribute].notna() & table[by].notna()]
    if known.empty:
        raise MusicRulesError(f"no row has both {attribute} and {by}")
    values, classes = known[attribute], known[by].map(as_text)
    names = sorted(classes.unique())
    ax = prepare(ax, (6.0, 1.2 + 0.3 * len(names)))
    if holds_numbers(values):
        _boxes([values[classes == name].to_numpy(float) for name in names], threshold, ax)
    else:
        _shares(pd.crosstab(classes, values.map(as_text), normalize="index").loc[names], ax)
    ax.set_yticks(range(len(names)), [plain(textwrap.shorten(name, 40)) for name in names])
    ax.set(ylim=(len(names) - 0.4, -0.6), xlabel=plain(attribute))
    return ax


def _boxes(samples: list[np.ndarray], threshold: float | None, ax: Axes) -> None:
    spans = np.array([np.percentile(sample, (5, 25, 50, 75, 95)) for sample in samples]).T
    rows = np.arange(len(samples))
    ax.hlines(rows, spans[0], spans[4], color=canvas.GREY, lw=1, zorder=1)
    ax.barh(rows, spans[3] - spans[1], 0.6, spans[1], color=canvas.SKY)
    ax.vlines(spans[2], rows - 0.3, rows + 0.3, color=canvas.INK)
    ax.use_sticky_edges = False
    ax.locator_params("x", nbins=5)
    if threshold is not None:
        ax.axvline(threshold, color=canvas.RED, lw=1.2, ls="--")


def _shares(shares: pd.DataFrame, ax: Axes) -> None:
    """Stack the values that reach the highest share in some class, and the rest as one."""
    kept = shares[shares.max().nlargest(_MOST_VALUES).index.sort_values()]
    left = np.zeros(len(shares))
    parts = [*zip(kept.items(), canvas.COLOURS, strict=False)]
    if len(kept.columns) < len(shares.columns):
        parts.append((("other", 1 - kept.sum(axis=1)), canvas.PALE))
    for (value, widths), colour in parts:
        label = plain(textwrap.shorten(value, 24))
        ax.barh(range(len(shares)), widths, 0.7, left, color=colour, ec="white", label=label)
        left = left + widths.to_numpy()
    ax.set_xlim(0, 1)
    show_percent(ax.xaxis)
    add_legend(ax)
