"""The named points of a study's reference, and the framing that follows from them."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from PIL import Image

from facespace.parallel import parallel_map
from facespace.stimuli.matching.correspondence import Match, Panel, correspond, face_region
from facespace.stimuli.photos.detection import average_head, find_face
from facespace.stimuli.photos.reading import Patch, Unusable
from facespace.stimuli.space import frame


def named_points(matches: Sequence[Match], aligned: bool) -> np.ndarray:
    """The pupils and mouth of the average texture, from its match to the average synthetic head."""
    textures = parallel_map(Match.texture, matches[:: -(-len(matches) // 48)])
    mean = np.array(textures).mean(axis=0, dtype=np.float32).astype(np.uint8)
    placement = np.eye(3)
    if aligned:
        try:
            placement = find_face(Image.fromarray(mean))[0]
        except Unusable:  # segmented images need no detector, and may be of any object
            return frame.NAMED_POINTS
    patch, head = average_head()
    (match,) = correspond(
        [Match(Patch(mean, np.eye(3)), placement)],
        face_region(),
        realign=True,
        panel=Panel(patch.sample(head, frame.SIZE)[None]),
    )
    return frame.apply(match.placement, frame.displace(match.shape, frame.NAMED_POINTS))


def reframed(matches: Sequence[Match], points: np.ndarray) -> tuple[list[Match], np.ndarray]:
    """Matches and named `points` in a reference that has its pupils where the frame wants them."""
    change = frame.similarity(frame.NAMED_POINTS[:2], points[:2])
    back = np.linalg.inv(change)
    where = frame.apply(change, frame.centres(frame.GRID))

    def moved(match: Match) -> Match:
        dense = frame.dense(match.shape, frame.SIZE)
        shape = cv2.remap(dense, where, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        shape = frame.unfolded(shape @ back[:2, :2].T.astype(np.float32))
        return replace(match, placement=match.placement @ change, shape=shape)

    return parallel_map(moved, matches), frame.apply(back, points)
