"""Messages and progress, which go to standard error."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

if TYPE_CHECKING:
    from hvs import InputError

Result = TypeVar("Result")


class Refusal(click.ClickException):
    """Input that the command cannot start or finish with."""

    exit_code = 2


def say(message: str) -> None:
    """Tell the user something that is not the command's data."""
    click.echo(message, err=True)


def counted(count: int, noun: str) -> str:
    """``1 image``, ``2,000 images``."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


class Progress:
    """A bar over files. It names each file that fails, and lets the others through."""

    def __init__(self, total: int) -> None:
        self.total = total
        self.failed = 0

    def successes(
        self, outcomes: Iterable[tuple[Path, Result | InputError]]
    ) -> Iterator[tuple[Path, Result]]:
        """The outcomes that are not errors. Refuses to finish if there are none."""
        from tqdm import tqdm

        from hvs import InputError

        # A log file gets a line now and then, where a terminal gets a moving bar.
        seconds = 0.1 if sys.stderr.isatty() else 30
        options = {"unit": "image", "mininterval": seconds, "maxinterval": 60}
        with tqdm(outcomes, total=self.total, disable=self.total == 1, **options) as bar:
            for path, outcome in bar:
                if not isinstance(outcome, InputError):
                    yield path, outcome
                elif self.total == 1:
                    raise outcome
                else:
                    self.failed += 1
                    tqdm.write(f"Skipped {outcome}", file=sys.stderr)
        if self.failed == self.total:
            raise Refusal(f"none of the {self.total:,} files could be used")

    def finish(self) -> None:
        """Exit with status 1 if any file was skipped."""
        if self.failed:
            raise click.ClickException(f"skipped {self.failed:,} of {counted(self.total, 'file')}")
