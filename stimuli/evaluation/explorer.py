"""`facespace explore`: an offline page with sliders, over pictures that the renderer has drawn."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from facespace.distance import mean_squared_error
from facespace.files.page import render_page
from facespace.files.text import PathLike
from facespace.parallel import parallel_map
from facespace.progress import ProgressCallback, reporting_to
from facespace.stimuli.evaluation.illustrations import along_component, leading_shares
from facespace.stimuli.evaluation.projection import in_sd, ladder
from facespace.stimuli.operations.components import PARTS, components_of_part
from facespace.stimuli.sets.writer import Made, SetWriter, tool_folder, writing_set
from facespace.stimuli.space.images import encode, resized
from facespace.stimuli.space.picture import Picture
from facespace.stimuli.space.reconstructions import for_each_face
from facespace.stimuli.space.stored import open_space
from facespace.study.paper import MODES

TILE_PX = 256  # a multiple of JPEG's blocks, so that no picture bleeds into the next
JPEG_QUALITY = 85
SLIDER_SDS = np.linspace(-6, 6, 49).tolist()  # in quarters
USUAL_SLIDERS = 8  # for each part
SERIES = "explorer"


def explore(
    study: PathLike,
    *,
    components: int | None = None,
    out: PathLike | None = None,
    progress: ProgressCallback | None = None,
) -> Made:
    """Write `explorer.html`, with sliders for the leading components and for k on any face.

    Parameters
    ----------
    study : path
        A built study.
    components : int, optional
        How many components of shape, and of texture, get a slider. By default, 8.
    out : path, optional
        The folder to write to. By default, `tools/explore` in the study.
    progress : callable, optional
        Called with a `Progress` as the work goes on. It may raise `Cancelled`.

    Returns
    -------
    Made
        The `files`, and their `rows` of the manifest.

    Examples
    --------
    >>> facespace.explore("study", components=4).folder / "explorer.html"
    """
    space = open_space(study)
    shares = leading_shares(space, components, USUAL_SLIDERS)
    count = len(shares["shape"])
    levels = [0, *ladder(len(space.names) - 2)]
    pcas = [components_of_part(space, part) for part in PARTS]
    scores = np.hstack([in_sd(pca, pca.scores, count) for pca in pcas])

    folder = tool_folder(study, out, "explore")
    with reporting_to(progress), writing_set(folder, "explore", space) as writer:
        variance = space.pixel_variance

        def face_entry(index: int, pictures: list[Picture]) -> dict[str, object]:
            name = space.names[index]
            images = [picture.image for picture in pictures]
            errors = [mean_squared_error(image, images[0]) / variance for image in images]
            return {
                "name": name,
                "file": _add_strip(writer, f"face{index:04}", images, face=name),
                "errors": [round(error, 4) for error in errors],
                "scores": scores[index].round(2).tolist(),
            }

        def slider_entry(component: tuple[str, int]) -> dict[str, object]:
            part, number = component
            images = along_component(space, part, number, SLIDER_SDS)
            return {
                "part": part,
                "number": number,
                "share": f"{shares[part][number - 1]:.1%}",
                "file": _add_strip(writer, f"{part}{number}", images),
            }

        sliders = [(part, number) for part in PARTS for number in range(1, count + 1)]
        page = render_page(
            Path(__file__).with_suffix(".html"),
            title=Path(study).resolve().name,
            faces=for_each_face(space, levels, face_entry, "Reconstructing"),
            sliders=parallel_map(slider_entry, sliders, "Drawing components"),
            levels=levels,
            modes=MODES,
            sds=SLIDER_SDS,
        )
        writer.add("explorer.html", page.encode(), series=SERIES)
    writer.made.notes.append(f"Open {folder / 'explorer.html'} in a browser.")
    return writer.made


def _add_strip(
    writer: SetWriter, stem: str, images: Sequence[np.ndarray], **description: str
) -> str:
    """Add pictures side by side as one file, and return its path from the page."""
    file = f"explorer_files/{stem}.jpg"
    strip = np.hstack([resized(image, TILE_PX) for image in images])
    writer.add(file, encode(strip, ".jpg", JPEG_QUALITY), series=SERIES, **description)
    return file
