"""A results folder: tables and figures, beside the settings and versions that made them."""

import json
import platform
from collections.abc import Mapping
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path
from typing import Any

from hvs.io.output import whole_file

FORMAT_VERSION = 1
SETTINGS_NAME = "settings.json"
_PACKAGES = ("hvs", "numpy", "scipy", "numba", "pillow", "scikit-learn")


def write_results(folder: Path, files: Mapping[str, bytes], settings: Mapping[str, Any]) -> None:
    """Write the named files and settings.json. None appears until all have been written."""
    versions = {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES}
    record = {"format_version": FORMAT_VERSION, **settings, "versions": versions}
    files = {**files, SETTINGS_NAME: json.dumps(record, indent=2).encode() + b"\n"}
    with ExitStack() as stack:
        for name, content in files.items():
            file = stack.enter_context(whole_file(folder / name))
            file.write(content)
            file.flush()
