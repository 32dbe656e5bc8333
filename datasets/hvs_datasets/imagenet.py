"""ImageNet and plain class folders: a folder for each class, and perhaps box files."""

import os
from functools import cache
from importlib.resources import files
from pathlib import Path

from hvs.errors import InputError
from hvs.io.folders import find_images
from hvs_datasets.annotations import Picture, read_box_file

_SPLITS = {"train": "train", "training": "train", "val": "val", "valid": "val", "validation": "val"}
_WRAPPERS = ("images", "ilsvrc", "data", "cls-loc")


@cache
def imagenet_classes() -> dict[str, str]:
    """The 1,000 WordNet identifiers and their names, in the order of a network's outputs."""
    lines = files("hvs_datasets").joinpath("imagenet_classes.txt").read_text().splitlines()
    return dict(line.split(" ", 1) for line in lines if not line.startswith("#"))


def read_class_folders(folder: Path) -> list[Picture]:
    """A picture's class is its outermost folder below train/, val/ or images/.

    Its box file has its name and lies anywhere under `folder`. That gives the class where the
    picture has no folder of its own, as in ImageNet's flat val/.
    """
    box_files: dict[str, list[Path]] = {}
    for parent, _, names in os.walk(folder, followlinks=True):
        for name in names:
            if name.lower().endswith(".xml") and not name.startswith("."):
                box_files.setdefault(name[:-4], []).append(Path(parent, name))

    placed = [
        (path, *_place(path.relative_to(folder).parts[:-1])) for path in find_images([folder])
    ]
    # A test folder is the held-out set only where there is no val; ImageNet's has no labels.
    splits = _SPLITS | (
        {}
        if any(split in _SPLITS and _SPLITS[split] == "val" for _, split, _ in placed)
        else {"test": "val"}
    )
    pictures = []
    for path, split, label in placed:
        if split and split not in splits:
            continue
        box_file = _own_box_file(path, box_files.get(path.stem, []))
        boxes, size = read_box_file(box_file) if box_file else ((), None)
        label = label or (boxes[0].name if boxes else None)
        if label is None:
            raise InputError(f"{path} is in no class folder, and has no box file to give its class")
        pictures.append(Picture(path, boxes, size, label, splits.get(split)))
    return pictures


def _place(folders: tuple[str, ...]) -> tuple[str, str | None]:
    """The split's folder name, if any, and the class."""
    split = ""
    for name in folders:
        if not split and name.lower() in (*_SPLITS, "test"):
            split = name.lower()
        elif name.lower() not in _WRAPPERS:
            return split, name
    return split, None


def _own_box_file(image: Path, candidates: list[Path]) -> Path | None:
    """Pictures may share a name; a box file goes with the one it shares most folders with."""
    if len(candidates) < 2:
        return next(iter(candidates), None)
    shared = [
        len(set(candidate.parent.parts) & set(image.parent.parts)) for candidate in candidates
    ]
    if shared.count(max(shared)) > 1:
        raise InputError(f"{image}: its box file could be {candidates[0]} or {candidates[1]}")
    return candidates[shared.index(max(shared))]
