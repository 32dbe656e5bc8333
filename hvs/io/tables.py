"""Small tables, as people and spreadsheets save them."""

import csv
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer

from hvs.errors import InputError
from hvs.io.output import PathLike

LARGEST_TEXT_BYTES = 32 * 2**20
SEPARATORS = "\t;,| "
_MOST_TITLE_LINES = 50


def read_lines(path: PathLike) -> list[str]:
    """The lines of a text file in UTF-8, UTF-16 or Windows-1252."""
    with Path(path).open("rb") as file:
        data = file.read(LARGEST_TEXT_BYTES + 1)
    if len(data) > LARGEST_TEXT_BYTES:
        raise InputError(f"{path}: larger than the limit of {LARGEST_TEXT_BYTES >> 20} MiB")
    encodings = ["utf_8", "utf_16", "cp1252"]
    text = charset_normalizer.from_bytes(data, cp_isolation=encodings, threshold=1).best()
    if text is None or "\0" in str(text):
        raise InputError(f"{path}: not a text file; save it as CSV")
    return str(text).splitlines(keepends=True)


def split_rows(lines: list[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that holds anything, as its line number and its cells without trailing blanks."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for row in reader:
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield reader.line_num, cells


@dataclass(frozen=True)
class Cell:
    """One cell's text, and where it stands."""

    text: str
    heading: str
    place: str

    def error(self, cause: str) -> InputError:
        """An error that names this cell."""
        return InputError(f"{self.place}: {self.heading} is {self.text!r}, {cause}")

    def number(self, unit: str = "") -> float:
        """The value, with a decimal point or comma, and with or without its unit (a pattern)."""
        text = re.sub(rf"\s?({unit})$", "", self.text).replace(",", ".").replace("−", "-")
        try:
            if math.isfinite(value := float(text)) and "_" not in text:
                return value
        except ValueError:
            pass
        raise self.error("which is not a number")


def read_table(path: PathLike, columns: Mapping[str, str]) -> list[dict[str, Cell]]:
    """The wanted cells of each row.

    `columns` gives a pattern for each wanted heading, which is matched in lower case with words
    joined by underscores. The header is the first line that has them all, under any separator.
    """
    lines = read_lines(path)
    try:
        start, separator, header, found = _find_header(path, lines, columns)
        rows = []
        for number, cells in split_rows(lines[start:], separator):
            place = f"{path}, line {start + number}"
            if cells == header or (cells[0].startswith("#") and len(cells) < len(header)):
                continue
            if len(cells) > len(header):
                hint = "; with decimal commas, separate cells by semicolons" * (separator == ",")
                raise InputError(f"{place}: {len(cells)} cells under {len(header)} headings{hint}")
            cells += [""] * (len(header) - len(cells))
            rows.append({name: Cell(cells[i], header[i], place) for name, i in found.items()})
    except csv.Error as error:
        raise InputError(f"{path}: {error}") from None
    if not rows:
        raise InputError(f"{path}: there are no rows below the header")
    return rows


def _find_header(
    path: PathLike, lines: list[str], columns: Mapping[str, str]
) -> tuple[int, str, list[str], dict[str, int]]:
    """The header's line number, separator and cells, and where each wanted column is."""
    candidates = []
    for separator in SEPARATORS:
        rows = list(split_rows(lines[:_MOST_TITLE_LINES], separator))
        for number, cells in rows:
            words = ["_".join(re.findall(r"[^\W_]+|%", cell.lower())) for cell in cells]
            found = {
                name: [i for i, word in enumerate(words) if re.fullmatch(pattern, word)]
                for name, pattern in columns.items()
            }
            if all(found.values()):
                candidates.append((number, separator, cells, found))
        if candidates:  # Spaces come last, since a title may mention the columns too.
            break
    if not candidates:
        raise InputError(f"{path}: found no header with the columns {' and '.join(columns)}")
    number, separator, cells, found = candidates[0]
    for name, matches in found.items():
        if len(matches) > 1:
            rivals = " and ".join(repr(cells[i]) for i in matches)
            raise InputError(f"{path}, line {number}: {rivals} could each be {name}; keep one")
    return number, separator, cells, {name: matches[0] for name, matches in found.items()}
