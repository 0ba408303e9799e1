"""The linear classifier of the 1996 paper's section 4, and its test on halves of the faces."""

from collections.abc import Sequence

import cv2
import numpy as np

from facespace.parallel import parallel_map
from facespace.stimuli.evaluation.projection import Grams, grams_of, in_sd, project
from facespace.stimuli.space import frame
from facespace.stimuli.space.opening import SMOOTH
from facespace.stimuli.space.pca import gram
from facespace.stimuli.space.stored import Space

REPRESENTATIONS = ("PIX", "TEX", "SHP", "BTH")
PAPER_COMPONENTS, PAPER_FACES = 50, 200
SHIFT_SD_PX = 5  # in the frame, which is 256 px wide
SPLITS_PER_DRAW = 20  # then the shifts are drawn anew, so that no lucky draw decides
MAX_DRAWS = 10


def components_for(faces: int) -> int:
    """The paper's 50 for 200 faces, or the even number that is nearest in proportion."""
    in_proportion = min(faces / PAPER_FACES, 1) * PAPER_COMPONENTS
    return 2 * round(in_proportion / 2)


def halves(
    signs: np.ndarray, people: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Two halves of the faces, with half of each group in each, and no person in both.

    `signs` are 1 and -1, and `people` numbers each face's person from 0. People are dealt out in
    turn, with those together who have the same share of each sign and the same number of faces.
    """
    face_counts = np.bincount(people)
    mean_signs = np.bincount(people, signs) / face_counts
    shuffled = random.permutation(len(face_counts))
    in_turn = shuffled[np.lexsort([face_counts[shuffled], mean_signs[shuffled]])]
    turn_of_face = np.argsort(in_turn)[people]
    faces = np.argsort(turn_of_face, kind="stable")
    is_first = turn_of_face[faces] % 2 == 0
    return faces[is_first], faces[~is_first]


def mistakes(
    grams: Grams, signs: np.ndarray, train: np.ndarray, test: np.ndarray, components: int
) -> np.ndarray:
    """Equations 4 and 5: whether each `test` face is misclassified, as (REPRESENTATIONS, test)."""
    scores = {}  # of the training faces, and then of the testing ones
    for name, products in grams.items():
        pca, test_scores = project(products, train, test)
        # The scale changes no answer, but helps the solver.
        scores[name] = in_sd(pca, np.vstack([pca.scores, test_scores]), components)
    half = components // 2
    both = np.hstack([scores["texture"][:, :half], scores["shape"][:, :half]])

    wrong = []
    for inputs in (scores["pixels"], scores["texture"], scores["shape"], both):
        with_intercept = np.column_stack([inputs, np.ones(len(inputs))])
        train_inputs, test_inputs = np.split(with_intercept, [len(train)])
        weights, *_ = np.linalg.lstsq(train_inputs, signs[train])
        wrong.append(np.sign(test_inputs @ weights) != signs[test])
    return np.array(wrong)


def cross_validate(
    draws: Sequence[Grams],
    signs: np.ndarray,
    people: np.ndarray,
    components: int,
    splits: int,
    seed: int,
) -> np.ndarray:
    """Mistakes (splits, REPRESENTATIONS, faces). One seed gives every condition the same splits."""

    def split(number: int) -> np.ndarray:
        grams = draws[number % len(draws)]
        first, second = halves(signs, people, np.random.default_rng([seed, number]))
        wrong = np.empty((len(REPRESENTATIONS), len(signs)), bool)
        wrong[:, second] = mistakes(grams, signs, first, second, components)
        wrong[:, first] = mistakes(grams, signs, second, first, components)
        return wrong

    return np.array(parallel_map(split, range(splits), "Classifying"))


def unshifted(space: Space, faces: np.ndarray) -> Grams:
    """The inner products of some faces, as they are."""
    grams = grams_of(space, space.originals, space.textures, space.shapes)
    return {name: products[np.ix_(faces, faces)] for name, products in grams.items()}


def shifted(
    space: Space, faces: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The faces' images and shapes after a random shift of each. Their textures do not change."""
    size = space.settings.size
    sd_px = SHIFT_SD_PX * size / frame.SIZE
    shifts_px = np.rint(random.normal(0, sd_px, (len(faces), 2)))  # as a fraction would blur
    # A picture that keeps its own background goes on as it ends. A plain strip would add an edge.
    border = cv2.BORDER_REPLICATE if space.settings.mask == "none" else cv2.BORDER_CONSTANT
    images = np.empty((len(faces), *space.originals.shape[1:]), np.uint8)
    for row, (face, (x, y)) in enumerate(zip(faces, shifts_px, strict=True)):
        images[row] = cv2.warpAffine(
            space.originals[face],
            np.array([[1, 0, x], [0, 1, y]]),
            (size, size),
            flags=cv2.INTER_NEAREST,
            borderMode=border,
            borderValue=[space.settings.background] * 3,
        )
    shapes = space.shapes[faces].astype(float)
    shapes[..., SMOOTH] += (shifts_px * frame.SIZE / size)[:, None, None]
    return images, shapes


def aligned_and_shifted(
    space: Space, faces: np.ndarray, splits: int, seed: int
) -> dict[str, list[Grams]]:
    """Two conditions of Figure 7: the aligned faces, and several draws of shifted ones."""
    aligned = unshifted(space, faces)
    random = np.random.default_rng([seed, *b"shifts"])  # a stream apart from the splits'
    draws: list[Grams] = []
    for _ in range(np.clip(splits // SPLITS_PER_DRAW, 1, MAX_DRAWS)):
        images, shapes = shifted(space, faces, random)
        draws.append({**aligned, "pixels": gram(images), "shape": space.shape_gram(shapes)})
    return {"aligned": [aligned], "shifted": draws}
