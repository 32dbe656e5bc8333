"""Describing beside its peers, through each interface, with the gaze moving on every call."""

import subprocess
import sys
import tempfile
from pathlib import Path

import peers
from timing import Call, moving_gaze, on_one_thread, photographs, print_table, race

import hvs

BATCH, FILES = 128, 2000


def command(*arguments: object) -> Call:
    line = [sys.executable, "-m", "hvs_cli", *map(str, arguments)]
    return lambda: subprocess.run(line, check=True, capture_output=True)


def against_peers(scratch: Path) -> None:
    batch, gaze = photographs(BATCH, 256, 256), moving_gaze(256, 256)
    for index in range(FILES):
        hvs.write_image(scratch / f"{index}.jpg", batch[index % BATCH])

    def viewing() -> hvs.Viewing:
        return hvs.Viewing.panoramic(gaze_px=gaze())

    def function() -> object:
        return hvs.describe(batch, viewing())

    calls: dict[str, tuple[Call, int]] = {
        **{
            f"OpenCV retina + 20 {by} FFTs": (peers.opencv_retina_and_ffts(batch[0], by), 1)
            for by in ("SciPy", "OpenCV")
        },
        **{
            name: (call, 8) for name, call in peers.if_installed(batch[:8], peers.torchgist).items()
        },
        f"`hvs.describe`, batch of {BATCH}": (function, BATCH),
        "the same on one thread": (on_one_thread(function), BATCH),
        "`hvs.describe`, one image": (lambda: hvs.describe(batch[0], viewing()), 1),
        "`DescriptorTransformer`": (
            lambda: hvs.DescriptorTransformer(viewing()).transform(batch),
            BATCH,
        ),
        f"`hvs describe`, {FILES:,} JPEGs, with start-up": (command("describe", scratch), FILES),
    }
    ms = race({name: call for name, (call, _) in calls.items()})
    each = {name: ms[name] / images for name, (_, images) in calls.items()}
    with_scipy, with_opencv = list(each.values())[:2]
    rows = [[name, time, with_scipy / time, with_opencv / time] for name, time in each.items()]
    header = ["256 px RGB", "ms per image", "speed against row 1", "against row 2"]
    print_table("Describing", header, rows)


def across_sizes() -> None:
    rows = []
    for count, height, width in [(2048, 32, 32), (16, 641, 479), (1, 1080, 1920), (1, 3646, 5470)]:
        batch, gaze = photographs(count, height, width), moving_gaze(height, width)
        calls = {"": lambda b=batch, g=gaze: hvs.describe(b, hvs.Viewing.panoramic(gaze_px=g()))}
        ms = race(calls, rounds=3)[""] / count
        rows.append([f"{count:,} of {width} × {height}", ms, 1e6 * ms / (height * width)])
    print_table("Describing at native size", ["RGB", "ms per image", "ns per pixel"], rows)


def viewing_from_the_command(scratch: Path) -> None:
    calls = {"`hvs --help`": command("--help")}
    for height, width in [(224, 224), (1080, 1920), (3646, 5470)]:
        source = scratch / f"{width}.jpg"
        hvs.write_image(source, photographs(1, height, width)[0])
        view = command("view", source, "--eccentricity", 30, "-o", scratch / "seen.jpg")
        calls[f"`hvs view`, {width} × {height} JPEG"] = view
    print_table("Whole commands", ["", "ms"], race(calls, rounds=3).items())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        against_peers(Path(folder))
        across_sizes()
        viewing_from_the_command(Path(folder))
