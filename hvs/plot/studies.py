"""Figures for the objects paper's studies that train no network."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle
from numpy.typing import NDArray

from hvs.experiments.detection import Judged
from hvs.plot.style import COLOURS, MUTED, draw_intervals, new_figure, show_picture, tidy

_VERDICT_COLOURS = {"hit": "#00D084", "false alarm": "#FF3B30", "ignored": "#BBBBBB"}


def patches_figure(results: pd.DataFrame, title: str = "") -> Figure:
    """Figure 5: decoding accuracy by distance from the centre, for low and high frequencies."""
    figure = new_figure(9.4, 4, title)
    both, difference = figure.subplots(1, 2)
    table = results.rename(columns={"ci_low": "accuracy_low", "ci_high": "accuracy_high"})
    bands = dict(list(table.groupby("band")))
    for band, colour, shift in (("low", COLOURS[0], -2), ("high", COLOURS[1], 2)):
        x, label = bands[band]["radius_px"] + shift, f"{band} frequencies"
        draw_intervals(both, x, bands[band], "accuracy", color=colour, marker="o", label=label)
    both.axhline(100 * results["chance"].iloc[0], color=MUTED, linestyle=":", label="chance")
    both.set_ylim(bottom=0)
    both.legend(frameon=False, fontsize=9)
    rows = bands["high - low"]
    draw_intervals(difference, rows["radius_px"], rows, "accuracy", color="black", marker="o")
    difference.axhline(0, color=MUTED, linestyle=":")
    for axes, label in ((both, "Decoding accuracy (%)"), (difference, "High minus low (points)")):
        axes.set_xticks(rows["radius_px"])
        tidy(axes, "Distance from the centre (px)", label)
    return figure


def pretrained_figure(results: pd.DataFrame, title: str = "") -> Figure:
    """A fixed network's accuracy under each decay."""
    figure = new_figure(6.4, 4, title)
    axes, x = figure.subplots(), range(len(results))
    for name, label, colour in (("top5", "top-5", COLOURS[1]), ("top1", "top-1", COLOURS[0])):
        draw_intervals(axes, x, results, name, color=colour, marker="o", label=label)
    axes.set_xticks(x, [f"{decay:g}" for decay in results["decay"]])
    axes.set_ylim(0, 100)
    axes.legend(frameon=False)
    tidy(axes, "Decay (0 is no blur, 1 is human)", "Accuracy (%)")
    return figure


def detections_figure(
    views: Mapping[float, tuple[NDArray[Any], Judged]], gaze_px: Any, title: str = ""
) -> Figure:
    """Figure 1: one picture under each decay, with what the detector found in it."""
    height, width = next(iter(views.values()))[0].shape[:2]
    panel_in = 4.6 * min(1, max(0.6, width / height))
    figure = new_figure(
        panel_in * max(2, len(views)), min(4.6, panel_in * height / width) + 1.2, title
    )
    panels = figure.subplots(1, len(views), squeeze=False)[0]
    for axes, (decay, (image, judged)) in zip(panels, views.items(), strict=True):
        show_picture(
            axes, image, f"Decay {decay:g}" if decay else "No blur", gaze_px if decay else None
        )
        for confidence, box, verdict in judged:
            colour, corner = (
                _VERDICT_COLOURS[verdict],
                (box.left * width - 0.5, box.top * height - 0.5),
            )
            sides = (box.right - box.left) * width, (box.bottom - box.top) * height
            axes.add_patch(Rectangle(corner, *sides, fill=False, color=colour, linewidth=1.5))
            tag = {"facecolor": colour, "pad": 1, "linewidth": 0}
            axes.text(*corner, f"{confidence:.2f}", size=7, va="bottom", bbox=tag, clip_on=True)
    keys = [Patch(color=colour, label=verdict) for verdict, colour in _VERDICT_COLOURS.items()]
    figure.legend(handles=keys, loc="outside lower center", ncols=3, frameon=False)
    return figure
