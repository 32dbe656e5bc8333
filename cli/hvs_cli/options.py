"""Options that several commands share, and the library objects that they stand for."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from hvs_cli.report import Refusal

if TYPE_CHECKING:
    from hvs import Field, Viewing
    from hvs.settings import Settings

Command = TypeVar("Command", bound=Callable[..., Any])
Saved = TypeVar("Saved", bound="Settings")

PATH = click.Path(path_type=Path, readable=False)
_FIELD_NAMES = ("geisler-perry", "relative", "none")


class Listed(click.ParamType):
    """Values with commas between them."""

    name = "list"

    def __init__(self, kind: Callable[[str], Any], example: str) -> None:
        self.kind, self.example = kind, example

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return tuple(self.kind(item.strip()) for item in value.split(","))
        except ValueError:
            self.fail(f"expected something like {self.example}; got {value!r}", param, ctx)


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Several options as one decorator."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def results_option() -> Callable[[Command], Command]:
    """-o DIR, which gives `output`."""
    return click.option(
        "-o", "--output", required=True, type=PATH, metavar="DIR", help="The results folder."
    )


def data_and_results() -> Callable[[Command], Command]:
    """DIR, which gives `folder`, and -o DIR."""
    return together(click.argument("folder", type=PATH, metavar="DIR"), results_option())


def decays_option(default: str) -> Callable[[Command], Command]:
    """--decay with several values, which gives `decays`."""
    return click.option(
        "--decay",
        "decays",
        type=Listed(float, "0,1,4"),
        default=default,
        show_default=True,
        metavar="FACTOR,...",
        help="The blur profiles: 1 is human, and 0, no blur, is always among them.",
    )


def with_no_blur(decays: Sequence[float]) -> tuple[float, ...]:
    """The decays in order from 0, checked."""
    from hvs import GeislerPerry

    return tuple(sorted({0.0, *(GeislerPerry(decay).decay for decay in decays)}))


def eccentricity_option(help: str, default: str | None = None) -> Callable[[Command], Command]:
    """--eccentricity, which gives `eccentricities_deg`."""
    return click.option(
        "--eccentricity",
        "eccentricities_deg",
        type=Listed(float, "0,10,30"),
        metavar="DEG,...",
        default=default,
        show_default=True,
        help=help,
    )


def display_options() -> Callable[[Command], Command]:
    """The arguments of `make_viewing`."""
    return together(
        click.option(
            "--width-deg",
            type=float,
            metavar="DEG",
            help="The image's width on a panoramic screen.  [default: 20]",
        ),
        click.option(
            "--distance-cm", type=float, metavar="CM", help="The distance to a flat screen instead."
        ),
        click.option(
            "--pixel-pitch-mm",
            type=float,
            metavar="MM",
            help="The size of one of the file's pixels on that screen.",
        ),
    )


def make_viewing(
    width_deg: float | None, distance_cm: float | None, pixel_pitch_mm: float | None
) -> Viewing:
    """The display that the options describe, with the eye on its centre."""
    from hvs import Viewing

    if distance_cm is None and pixel_pitch_mm is None:
        return Viewing.panoramic() if width_deg is None else Viewing.panoramic(width_deg)
    if width_deg is not None:
        raise Refusal("give --width-deg, or --distance-cm with --pixel-pitch-mm, but not both")
    if distance_cm is None or pixel_pitch_mm is None:
        raise Refusal("a flat screen needs both --distance-cm and --pixel-pitch-mm")
    return Viewing.screen(distance_cm, pixel_pitch_mm)


def field_options(default: str) -> Callable[[Command], Command]:
    """The arguments of `make_field`."""
    return together(
        click.option(
            "--field",
            default=default,
            show_default=True,
            metavar="FIELD",
            help=f"{', '.join(_FIELD_NAMES)}, or a saved field's JSON file.",
        ),
        click.option(
            "--decay",
            type=float,
            metavar="FACTOR",
            help="Geisler-Perry's decay: 1 is human, and 2 an octave blurrier.  [default: 1]",
        ),
    )


def make_field(field: str, decay: float | None) -> Field | None:
    """The field that the options name."""
    import hvs

    name = field.lower().replace("_", "-")
    if name == "geisler-perry":
        return hvs.GeislerPerry() if decay is None else hvs.GeislerPerry(decay)
    if decay is not None:
        raise Refusal("--decay goes with --field geisler-perry")
    if name in _FIELD_NAMES:
        return hvs.RelativeAcuity() if name == "relative" else None
    if not Path(field).is_file():
        raise Refusal(f"--field {field!r} is not {', '.join(_FIELD_NAMES)}, or a file")
    return load_json(hvs.Field, Path(field))  # type: ignore[type-abstract]


def load_json(kind: type[Saved], path: Path) -> Saved:
    """A saved field or model, with the file's name in any complaint."""
    from hvs import InputError

    try:
        return kind.from_json(path.read_bytes())
    except InputError as error:
        raise Refusal(f"{path}: {error}") from None


def field_text(field: Field | None) -> str:
    """How a run names its field."""
    return "no foveation" if field is None else str(field)


def image_files(paths: Sequence[Path]) -> Iterator[Path]:
    """The pictures among these files and folders. Refuses a folder that holds none."""
    from hvs.io.folders import find_images

    for path in paths:
        found = find_images([path])
        if (first := next(found, None)) is None:
            raise Refusal(f"{path} holds no pictures")
        yield first
        yield from found
