"""The scenes paper's Figure 2: resolution against eccentricity."""

from pathlib import Path

import numpy as np

import hvs
from hvs.plot.style import COLOURS, new_figure, tidy

eccentricity_deg = np.linspace(-80, 80, 1601)
at = hvs.Location(abs(eccentricity_deg), pixels_per_deg=256 / 20)
relative, absolute = hvs.RelativeAcuity().cutoff_cpd(at), hvs.GeislerPerry().cutoff_cpd(at)

figure = new_figure(9, 3.4)
left, right = figure.subplots(1, 2)
left.plot(eccentricity_deg, relative / relative.max(), color=COLOURS[0])
left.set(title="The paper's equation 1", ylim=(0, 1.02))
tidy(left, "Eccentricity (°)", "Resolution, as a share of the fovea's")

right.semilogy(eccentricity_deg, absolute, color=COLOURS[1], label="Geisler-Perry")
right.semilogy(eccentricity_deg, relative, color=COLOURS[0], label="relative")
right.axhline(at.pixels_per_deg / 2, color="grey", linestyle=":", label="Nyquist")
right.set_title("For 256 px over 20°")
right.legend(frameon=False, fontsize=9)
tidy(right, "Eccentricity (°)", "Cut-off (cycles/°)")
figure.savefig(Path(__file__).with_suffix(".png"))
