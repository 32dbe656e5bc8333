"""The scenes paper's Figure 3: a photograph and its spectrum, before and after the retina."""

from pathlib import Path

import numpy as np

import hvs
from hvs.plot.style import COLOURS, new_figure, show_picture, tidy
from hvs_datasets.photographs import photograph_path

grey = hvs.Luminance()(hvs.fit_square(hvs.read_image(photograph_path("coffee"))))
response = hvs.Retina()(grey)
window = np.outer(np.hanning(256), np.hanning(256))
ring = np.rint(256 * np.hypot(*np.meshgrid(np.fft.fftfreq(256), np.fft.fftfreq(256))))
cycles = np.arange(1, 129)
fitted = slice(1, 16)  # From 1/128 to 1/16 cycle per pixel, where the bipolar gain rises.

figure = new_figure(7.6, 6)
rows = figure.subplots(2, 2, width_ratios=(1, 1.5))
rows[0, 1].sharey(rows[1, 1])
stages = [("Luminance", 255 * grey, grey), ("After the retina", response, 0.5 + response / 255)]
for (picture, plot), (name, signal, shown) in zip(rows, stages, strict=True):
    show_picture(picture, shown, name)
    amplitude = abs(np.fft.fft2((signal - signal.mean()) * window, norm="forward"))
    profile = np.array([amplitude[ring == count].mean() for count in cycles])
    slope, offset = np.polyfit(np.log(cycles[fitted]), np.log(profile[fitted]), 1)
    plot.loglog(cycles / 256, profile, color=COLOURS[0])
    line = np.exp(offset) * cycles[fitted] ** slope
    plot.loglog(cycles[fitted] / 256, line, "--", color=COLOURS[1], label=f"slope {slope:.2f}")
    plot.legend(frameon=False)
    tidy(plot, "Frequency (cycles/px)", "Mean amplitude")
figure.savefig(Path(__file__).with_suffix(".png"))
