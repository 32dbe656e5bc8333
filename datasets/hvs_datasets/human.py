"""Human accuracy by eccentricity, from a user's own table."""

import re

import pandas as pd

from hvs.io.output import PathLike
from hvs.io.tables import read_table

_PERCENT = "%|percent|percentage|pct"
_MISSING = ("", "na", "n/a", "#n/a", "nan")
_COLUMNS = {
    "eccentricity_deg": r"ecc(entricity)?(_?(in_)?deg(rees)?)?",
    "accuracy": rf"((mean|{_PERCENT}|proportion)_?)*(accuracy|correct)(_(in_)?({_PERCENT}))?",
}


def read_human_accuracy(path: PathLike) -> pd.DataFrame:
    """A table of ``eccentricity_deg`` and ``accuracy`` (0..1).

    The file's accuracy is a fraction or a percentage. Rows at one eccentricity, on either side,
    are averaged, and rows with no accuracy are passed over.
    """
    table = read_table(path, _COLUMNS)
    rows = [row for row in table if row["accuracy"].text.lower() not in _MISSING]
    cells = [row["accuracy"] for row in rows or table]
    values = [cell.number("%") for cell in cells]
    accuracies, eccentricities = [], []
    for row, cell, value in zip(rows, cells, values, strict=True):
        marked = cell.text.endswith("%") or re.search(_PERCENT, cell.heading.lower())
        percent = cell.text.endswith("%") or max(values) > 1
        if not 0 <= value <= 100:
            raise cell.error("but it must be on 0..1 or 0..100")
        if percent and 0 < value <= 1 and not marked:
            raise cell.error("but other rows are percentages; use one scale throughout")
        accuracies.append(value / 100 if percent else value)
        eccentricities.append(abs(row["eccentricity_deg"].number("°|deg")))
        if eccentricities[-1] > 180:
            raise row["eccentricity_deg"].error("which is more than 180°")
    every_row = pd.DataFrame({"eccentricity_deg": eccentricities, "accuracy": accuracies})
    return every_row.groupby("eccentricity_deg", as_index=False).mean()
