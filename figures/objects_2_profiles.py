"""The objects paper's Figure 2: the blur profiles, and an image under three of them."""

from pathlib import Path

import numpy as np

import hvs
from hvs.plot.style import COLOURS, figure_pixels, new_figure, show_picture, tidy
from hvs_datasets.photographs import photograph_path

viewing, size = hvs.presets.OBJECTS_VIEWING, (224, 224)
figure = new_figure(10, 7.2)
top, bottom = figure.subfigures(2, 1, squeeze=False).flat
field, octaves = top.subplots(1, 2)
eccentricity_deg = np.linspace(0, 30, 301)
for decay, colour in zip(hvs.presets.OBJECTS_DECAYS[1:], COLOURS, strict=False):
    style = {"color": colour, "linestyle": "-" if decay == 1 else "--"}
    profile, label = hvs.GeislerPerry(decay), f"{decay:g}" + " (human)" * (decay == 1)
    field.semilogy(
        eccentricity_deg, profile.cutoff_cpd(hvs.Location(eccentricity_deg)), label=label, **style
    )
    levels = hvs.Foveation(profile).level_map(size, viewing.looking_at((0, 112)))
    octaves.plot(levels[112], **style)
field.legend(title="Decay", frameon=False, fontsize=9, ncols=2)
field.set_title("The profiles")
tidy(field, "Eccentricity (°)", "Cut-off (cycles/°)")
octaves.set_title("Across a 224 px image at 120 cm")
tidy(octaves, "Distance from fixation (px)", "Blur (octaves)")

image, gaze = hvs.fit_square(hvs.read_image(photograph_path("astronaut")), 224), (98, 52)
bottom.supxlabel("Photograph: NASA, public domain", fontsize=9)
for axes, decay in zip(bottom.subplots(1, 3), (0, 1, 4), strict=True):
    seen = hvs.presets.objects(decay)(image, viewing.looking_at(gaze))
    show_picture(axes, seen, f"Decay {decay}" if decay else "No blur", gaze if decay else None)
hvs.write_image(Path(__file__).with_suffix(".jpg"), figure_pixels(figure))
