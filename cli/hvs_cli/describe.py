"""hvs describe"""

from __future__ import annotations

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hvs_cli import options
from hvs_cli.report import Progress, Refusal, counted, say

if TYPE_CHECKING:
    from hvs import Model


@click.command(short_help="Describe images in 20 cortical energies.")
@click.argument("paths", nargs=-1, required=True, type=options.PATH, metavar="PATH...")
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    default="-",
    metavar="OUT",
    help="A .csv or .npz file.  [default: CSV on standard output]",
)
@options.eccentricity_option("How far right of fixation the image's centre is.", default="0")
@click.option(
    "--size",
    default="256",
    show_default=True,
    metavar="PX|native",
    help="Scale and centre-crop to a square of this size, or leave the image as it is.",
)
@options.display_options()
@options.field_options(default="relative")
@click.option(
    "--model",
    "model_file",
    type=options.PATH,
    metavar="FILE",
    help="A saved Model that ends in a Cortex, in place of the scenes paper's.",
)
def describe(
    paths: tuple[Path, ...],
    output: Path,
    eccentricities_deg: tuple[float, ...],
    size: str,
    field: str,
    decay: float | None,
    model_file: Path | None,
    **display: float | None,
) -> None:
    """Write a row of cortical energies for each image and eccentricity.

    Each PATH is a picture or a folder, searched to any depth. A file that cannot be read is named
    and skipped, and the exit status is then 1.

    \b
    hvs describe photos/ -o energies.csv
    hvs describe photos/ --eccentricity 0,30,70 --field geisler-perry -o energies.npz
    """
    import hvs
    from hvs.io.descriptors import write_csv, write_npz
    from hvs.io.output import protect_inputs, whole_file
    from hvs.io.streaming import describe_files

    kind = output.suffix.lower()
    if kind not in (".csv", ".npz") and str(output) != "-":
        raise Refusal(f"{output}: the output's name must end in .csv or .npz")
    size_px, viewing = _size_px(size), options.make_viewing(**display)
    viewings = [viewing.at_eccentricity(e) for e in eccentricities_deg]
    if model_file is None:
        model = hvs.presets.scenes(chosen := options.make_field(field, decay))
        method = options.field_text(chosen)
    else:
        model = _saved_model(model_file)
        method = repr(model)
    names = model.stages[-1].names  # type: ignore[attr-defined]
    protect_inputs([*paths, Path(field), *filter(None, [model_file])], [output])

    progress = Progress(sum(1 for _ in options.image_files(paths)))
    at = ", ".join(f"{e:g}°" for e in eccentricities_deg)
    sized = f"{size_px} px" if size_px else "native size"
    setup = f"{sized}; {viewing.display}; {method}"
    say(f"Describing {counted(progress.total, 'image')} at {at} ({setup})")
    rows = progress.successes(describe_files(options.image_files(paths), model, viewings, size_px))
    if str(output) == "-":
        write_csv(sys.stdout.buffer, rows, eccentricities_deg, names)
        sys.stdout.flush()
    else:
        settings = {"model": model.to_dict(), "viewing": viewing.to_dict(), "size_px": size_px}
        write = write_csv if kind == ".csv" else partial(write_npz, settings=settings)
        with whole_file(output) as file:
            write(file, rows, eccentricities_deg, names)
        written = (progress.total - progress.failed) * len(viewings)
        say(f"Wrote {counted(written, 'row')} to {output}")
    progress.finish()


def _size_px(size: str) -> int | None:
    from hvs.io.resize import LARGEST_SIZE_PX

    if size.lower() == "native":
        return None
    if not (size.isdecimal() and 1 <= int(size) <= LARGEST_SIZE_PX):
        raise Refusal(f"--size must be native, or from 1 to {LARGEST_SIZE_PX} pixels; got {size!r}")
    return int(size)


def _saved_model(path: Path) -> Model:
    from hvs import Cortex, Model

    source = click.get_current_context().get_parameter_source
    if any(source(name) is click.core.ParameterSource.COMMANDLINE for name in ("field", "decay")):
        raise Refusal("a saved model has its own field; leave out --field and --decay")
    model = options.load_json(Model, path)
    if not isinstance(last := model.stages[-1], Cortex) or last.output != "energies":
        raise Refusal(f"{path}: the model must end in a Cortex that gives energies")
    return model
