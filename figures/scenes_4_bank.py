"""The scenes paper's Figure 4: the filter bank's contours, and its profile along one axis."""

from pathlib import Path

import numpy as np

import hvs
from hvs.plot.style import COLOURS, new_figure, tidy

cortex = hvs.Cortex()
frequency = np.linspace(-0.5, 0.5, 2001)

figure = new_figure(9.6, 3.9)
plane, profile = figure.subplots(1, 2)
for band, (centre, angle_deg) in enumerate(cortex.bands):
    colour = COLOURS[band // cortex.orientations]
    gain = cortex.gain(band, frequency, frequency[:, None])
    plane.contour(frequency, frequency, gain, [0.5, 0.99], colors=colour, linewidths=1)
    if angle_deg == 0:
        along = cortex.gain(band, frequency, 0)
        profile.plot(frequency, along, color=colour, label=f"1/{1 / centre:g}")
plane.set(title="Half height and 99%", xlim=(-0.35, 0.38), ylim=(-0.14, 0.38), aspect="equal")
tidy(plane, "u (cycles/px)", "v (cycles/px)")
profile.set(title="The 0° filters along u", xlim=(0, 0.5), ylim=(0, 1.02))
profile.legend(frameon=False, title="Centre")
tidy(profile, "u (cycles/px)", "Gain")
figure.savefig(Path(__file__).with_suffix(".png"))
