"""`facespace explore`: an offline page with sliders, over pictures that the renderer has drawn."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from facespace.distance import mean_squared_error
from facespace.files.page import render_page
from facespace.files.text import PathLike
from facespace.parallel import parallel_map
from facespace.stimuli.evaluation.projection import components_of, ladder
from facespace.stimuli.evaluation.scores import standard
from facespace.stimuli.evaluation.sheets import along, leading
from facespace.stimuli.sets.drawing import output_for
from facespace.stimuli.sets.output import Made
from facespace.stimuli.space.images import encode, resized
from facespace.stimuli.space.reconstructions import Picture, for_each_face
from facespace.stimuli.space.stored import open_space
from facespace.study.paper import MODES

TILE = 256  # a multiple of JPEG's blocks, so that no picture bleeds into the next
SDS = [step / 4 for step in range(-24, 25)]
QUALITY = 85


def explore(study: PathLike, *, components: int | None = None, out: PathLike | None = None) -> Made:
    """Write `explorer.html`, with sliders for the leading components and for k on any face."""
    space = open_space(study)
    shares, pcas = leading(space, components, 8), components_of(space)
    count = len(shares["shape"])
    levels = [0, *ladder(len(space.names) - 2)]
    variance = space.pixel_variance

    with output_for(study, space, out, "explore") as output:

        def strip(name: str, images: Sequence[np.ndarray]) -> str:
            file = f"explorer_files/{name}.jpg"
            row = np.hstack([resized(image, TILE) for image in images])
            output.add(file, encode(row, ".jpg", QUALITY), "explorer")
            return file

        def face(index: int, pictures: list[Picture]) -> dict[str, object]:
            images = [picture.image for picture in pictures]
            errors = [round(mean_squared_error(own, images[0]) / variance, 4) for own in images]
            scores = [standard(pcas[part], pcas[part].scores[[index]], count) for part in shares]
            return {
                "name": space.names[index],
                "file": strip(f"face{index:04}", images),
                "errors": errors,
                "scores": np.hstack(scores)[0].round(2).tolist(),
            }

        def slider(which: tuple[str, int]) -> dict[str, object]:
            part, k = which
            file = strip(f"{part}{k + 1}", along(space, part, k, SDS))
            return {"part": part, "number": k + 1, "share": f"{shares[part][k]:.1%}", "file": file}

        page = render_page(
            Path(__file__).with_suffix(".html"),
            title=Path(study).resolve().name,
            faces=for_each_face(space, levels, face, "Reconstructing"),
            sliders=parallel_map(slider, [(part, k) for part in shares for k in range(count)]),
            levels=levels,
            modes=MODES,
            sds=SDS,
        )
        output.add("explorer.html", page.encode(), "explorer")
    output.made.notes.append(f"Open {output.made.folder / 'explorer.html'} in a browser.")
    return output.made
