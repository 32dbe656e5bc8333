"""The manual's examples run, but for the hours of replication.md, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import annotated
import pytest

import hvs

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCKS = {page: re.findall(r"```(sh|python)\n(.*?)```", page.read_text(), re.S) for page in PAGES}


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCKS[p] and p.stem != "replication"], ids=lambda page: page.name
)
def test_examples_run(page, run, photo, scene_folder):
    hvs.write_image("street.jpg", photo)
    hvs.write_image("photos/a.jpg", photo[:300, :200])
    shutil.copytree(scene_folder, "scenes")
    annotated.voc(Path("VOC2007"))
    if page.stem in ("torch", "training", "studies"):
        pytest.importorskip("torch")
    names = {"__name__": __name__}
    before = set(Path().rglob("*"))
    for language, code in BLOCKS[page]:
        if language == "python":
            exec(code, names)
        for line in code.replace("\\\n", "").splitlines():
            if language == "sh" and line.startswith("hvs "):
                run(*shlex.split(line, comments=True)[1:])
    assert set(Path().rglob("*")) > before


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
