"""Accuracy against eccentricity: the scenes paper's Figure 5."""

from itertools import cycle

import pandas as pd
from matplotlib.figure import Figure

from hvs.plot.style import COLOURS, MARKERS, MUTED, new_figure, tidy


def accuracy_figure(
    results: pd.DataFrame, human: pd.DataFrame | None = None, title: str = ""
) -> Figure:
    """A curve for each head of a benchmark's results, with its 95% interval shaded.

    `human` has the columns ``eccentricity_deg`` and ``accuracy`` (0..1).
    """
    figure = new_figure(7.6, 4.6, title)
    axes = figure.subplots()
    curves = results.groupby("head", sort=False)
    for (head, rows), colour, marker in zip(curves, cycle(COLOURS), cycle(MARKERS)):
        x, low, high = rows["eccentricity_deg"], 100 * rows["ci_low"], 100 * rows["ci_high"]
        axes.fill_between(x, low, high, color=colour, alpha=0.12, linewidth=0)
        axes.vlines(x, low, high, color=colour, alpha=0.5, linewidth=1)
        axes.plot(x, 100 * rows["accuracy"], color=colour, marker=marker, label=head)
    if human is not None:
        axes.plot(human["eccentricity_deg"], 100 * human["accuracy"], "ko--", label="human")
    axes.axhline(50, color=MUTED, linestyle=":", linewidth=1, label="chance")
    axes.set_xticks(results["eccentricity_deg"].unique())
    axes.set_ylim(min(axes.get_ylim()[0], 45), 101)
    axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    tidy(axes, "Eccentricity (°)", "Correct responses (%)")
    return figure
