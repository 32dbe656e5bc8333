"""The scenes paper's Figure 5: its rule on 200 scenes and on 20 clear ones.

Neither of the paper's sets is public. The 200 here are a random sample of Oliva and Torralba's
scenes, and the 20 are random forests and city façades. Set HVS_SCENES to a folder of those
scenes, or they are downloaded.
"""

import os
from pathlib import Path

import numpy as np
import pandas as pd

import hvs
from hvs_datasets import download, scenes

folder = Path(os.environ.get("HVS_SCENES") or download.fetch(scenes.OLIVA_TORRALBA))
clear = scenes.find_scenes(folder, natural=["forest"], urban=["insidecity"])
sets = {
    "200 scenes": scenes.sample_scenes(scenes.find_scenes(folder), 200, seed=0),
    "20 forests\nand façades": scenes.sample_scenes(clear, 20, seed=0),
}
curves = []
for name, labels in sets.items():
    images = np.stack([hvs.fit_square(hvs.read_image(path)) for path in labels])
    results = hvs.experiments.EccentricityBenchmark().run(images, list(labels.values()))
    curves.append(results.assign(head=name))
figure = hvs.plot.accuracy_figure(pd.concat(curves), title="Natural or urban, by the paper's rule")
figure.savefig(Path(__file__).with_suffix(".png"))
