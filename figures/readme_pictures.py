"""The strip and the sheet of stages that the manual shows."""

from pathlib import Path

import hvs
from hvs_datasets.photographs import photograph_path

here = Path(__file__).parent
image = hvs.read_image(photograph_path("astronaut"))
viewing = hvs.Viewing.panoramic(width_deg=10)
panels = [(f"{e}°", hvs.foveate(image, viewing.at_eccentricity(e))) for e in (0, 10, 30, 70)]
caption = f"{viewing.display}; {hvs.GeislerPerry()}. Photograph: NASA, public domain"
hvs.write_image(here / "strip.jpg", hvs.plot.figure_pixels(hvs.plot.picture_grid(panels, caption)))

coffee = hvs.fit_square(hvs.read_image(photograph_path("coffee")))
foveation = hvs.Foveation(hvs.RelativeAcuity(), linear_light=False)
title = "The scenes paper's pipeline at 0°. Photograph: Rachel Michetti, CC0"
sheet = hvs.plot.stage_sheet(coffee, hvs.Viewing.panoramic(), foveation, title=title)
hvs.write_image(here / "stages.jpg", hvs.plot.figure_pixels(sheet))
