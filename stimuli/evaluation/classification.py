"""`facespace classify`: section 4 and Figure 7 of the 1996 paper, for any two-valued label."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import pandas as pd

from facespace import papers
from facespace.errors import FacespaceError
from facespace.files.text import PathLike
from facespace.parallel import parallel_map
from facespace.stimuli.evaluation import plots
from facespace.stimuli.evaluation.projection import grams_of, project
from facespace.stimuli.sets.drawing import output_for
from facespace.stimuli.sets.labels import read_labels
from facespace.stimuli.sets.output import Made, Output, some, within
from facespace.stimuli.sets.selection import Texts
from facespace.stimuli.space import frame
from facespace.stimuli.space.pca import gram
from facespace.stimuli.space.stored import Space, open_space
from facespace.study.folder import Study

REPRESENTATIONS = ("PIX", "TEX", "SHP", "BTH")
PAPER_COMPONENTS, PAPER_FACES = 50, 200
SHIFT_SD_PX = 5  # in the frame, which is 256 px wide
SPLITS_PER_SHIFT = 20  # then the shifts are drawn anew, so that no lucky draw decides
MIN_GROUP = 4  # two to train on, and two to test
MAX_SPLITS = 2000
Z_95 = 1.959964

Grams = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Classification:
    """`table` is `classification.csv`. `faces` says how often each face was misclassified."""

    column: str
    counts: dict[str, int]
    components: int
    splits: int
    table: pd.DataFrame
    faces: pd.DataFrame
    made: Made

    def error(self, condition: str, representation: str) -> float:
        table = self.table.set_index(["condition", "representation"])
        return float(table.loc[(condition, representation), "error_rate"])

    def __str__(self) -> str:
        groups = " and ".join(f"{count} {value}" for value, count in self.counts.items())
        lines = [
            f"Classifying {self.column}: {groups}; {self.components} components; "
            f"{self.splits} splits into halves, each swapped.",
            f"{'':14}{'error':>7}{'95% interval':>18}{'95% of splits':>18}  1996 paper (sex)",
        ]
        for row in self.table.itertuples():
            paper = papers.SEX_CLASSIFICATION_ERROR.get((row.condition, row.representation))
            lines.append(
                f"{row.condition:9}{row.representation:5}{row.error_rate:7.1%}"
                f"{f'{row.ci_low:.1%} to {row.ci_high:.1%}':>18}"
                f"{f'{row.splits_low:.1%} to {row.splits_high:.1%}':>18}"
                + (f"{paper:12.1%}" if paper else "")
            )
        rarer = min(self.counts.values()) / sum(self.counts.values())
        lines.append(f"Always naming the larger group would err on {rarer:.1%}.")
        return "\n".join([*lines, str(self.made)])


def components_for(count: int) -> int:
    """The paper's 50 for 200 faces, or the even number that is nearest in proportion."""
    return 2 * round(min(count / PAPER_FACES, 1) * PAPER_COMPONENTS / 2)


def halves(signs: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Two halves of the faces, with half of each group in each."""
    order = random.permutation(len(signs))
    order = order[np.argsort(signs[order], kind="stable")]
    return order[::2], order[1::2]


def mistakes(
    grams: Grams, signs: np.ndarray, train: np.ndarray, test: np.ndarray, components: int
) -> np.ndarray:
    """Equations 4 and 5: whether each `test` face is misclassified, as (representations, test)."""
    inputs = {}
    for name, products in grams.items():
        pca, scores = project(products, train, test)
        inputs[name] = np.vstack([pca.scores, scores])[:, :components]
        inputs[name] /= np.sqrt(pca.variances[:components])  # only for the solver's sake
    both = np.hstack([inputs[name][:, : components // 2] for name in ("texture", "shape")])
    wrong = []
    for scores in (inputs["pixels"], inputs["texture"], inputs["shape"], both):
        design = np.column_stack([scores, np.ones(len(scores))])
        weights = np.linalg.lstsq(design[: len(train)], signs[train])[0]
        wrong.append(np.sign(design[len(train) :] @ weights) != signs[test])
    return np.array(wrong)


def cross_validate(
    draws: Sequence[Grams], signs: np.ndarray, components: int, splits: int, seed: int
) -> np.ndarray:
    """Mistakes (splits, representations, faces). One seed gives every condition the same splits."""

    def split(number: int) -> np.ndarray:
        a, b = halves(signs, np.random.default_rng([seed, number]))
        wrong = np.empty((len(REPRESENTATIONS), len(signs)), bool)
        for train, test in ((a, b), (b, a)):
            wrong[:, test] = mistakes(draws[number % len(draws)], signs, train, test, components)
        return wrong

    return np.array(parallel_map(split, range(splits), "Classifying"))


def shifted(space: Space, faces: np.ndarray, random: np.random.Generator) -> dict[str, np.ndarray]:
    """Inner products of pixels and shapes after each face is shifted. Textures do not change."""
    size, images = space.settings.size, space.originals[faces]
    # Whole pixels, since interpolation would blur the images as well.
    shifts = np.rint(random.normal(0, SHIFT_SD_PX * size / frame.SIZE, (len(faces), 2)))
    for image, shift in zip(images, shifts, strict=True):
        image[:] = cv2.warpAffine(
            image,
            frame.scaling(1, *shift)[:2],
            (size, size),
            flags=cv2.INTER_NEAREST,
            borderValue=[space.settings.background] * 3,
        )
    shapes = space.shapes[faces] + shifts[:, None, None] * frame.SIZE / size
    return {"pixels": gram(images), "shape": space.shape_gram(shapes)}


def aligned(space: Space, faces: np.ndarray) -> Grams:
    grams = grams_of(space, space.originals, space.textures, space.shapes)
    return {name: products[np.ix_(faces, faces)] for name, products in grams.items()}


def conditions_of(
    space: Space, faces: np.ndarray, splits: int, seed: int
) -> dict[str, list[Grams]]:
    """The aligned faces, and several draws of shifted ones."""
    own, random = aligned(space, faces), np.random.default_rng([seed, *b"shifts"])
    draws = range(int(np.clip(splits // SPLITS_PER_SHIFT, 1, 10)))
    return {"aligned": [own], "shifted": [{**own, **shifted(space, faces, random)} for _ in draws]}


def _summary(wrong: np.ndarray, signs: np.ndarray) -> dict[str, float]:
    """Wilson's interval counts each face once, as further splits bring no new faces."""
    rate, pull = wrong.mean(), Z_95**2 / len(signs)
    half = np.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    low, high = np.percentile(wrong.mean(axis=1), [2.5, 97.5])
    return {
        "error_rate": rate,
        "ci_low": max((rate + pull / 2 - half) / (1 + pull), 0),
        "ci_high": (rate + pull / 2 + half) / (1 + pull),
        "splits_low": low,
        "splits_high": high,
        "balanced_error_rate": np.mean([wrong[:, signs == sign].mean() for sign in (-1, 1)]),
    }


def run_conditions(
    output: Output,
    conditions: Mapping[str, Sequence[Grams]],
    labelled: pd.Series,
    components: int,
    splits: int,
    seed: int,
) -> Classification:
    """Classify faces, whose labels `labelled` holds under their names, and write the results."""
    signs = np.where(labelled == labelled.iloc[0], 1, -1)
    rows, faces = [], {"face": labelled.index, "label": labelled.to_numpy()}
    shared = {"label": labelled.name, "faces": len(signs), "components": components}
    for condition, draws in conditions.items():
        wrong = cross_validate(draws, signs, components, splits, seed)
        for name, own in zip(REPRESENTATIONS, wrong.swapaxes(0, 1), strict=True):
            row = {"condition": condition, "representation": name}
            rows.append(row | _summary(own, signs) | shared | {"splits": splits, "seed": seed})
            faces[f"{condition}_{name}"] = own.mean(axis=0)
    table, by_face = pd.DataFrame(rows), pd.DataFrame(faces)
    output.table("classification.csv", rows)
    output.table("classification_of_faces.csv", by_face.to_dict("records"))
    plots.save(output, "classification", plots.error_bars(table))
    counts = labelled.value_counts().sort_index().to_dict()
    return Classification(
        str(labelled.name), counts, components, splits, table, by_face, output.made
    )


def classify(
    study: PathLike,
    labels: PathLike,
    *,
    column: str | None = None,
    where: Texts = (),
    face_column: str | None = None,
    components: int | None = None,
    splits: int | None = None,
    out: PathLike | None = None,
) -> Classification:
    """Tell two groups of faces apart by PIX, TEX, SHP and BTH, aligned and shifted."""
    space, folder = open_space(study), Study(study)
    table = read_labels(labels, space.names, face_column)
    among = table.where(where)
    column = table.two_valued(column, among)
    groups = table.groups(column, among)
    if len(groups) != 2 or min(map(len, groups.values())) < MIN_GROUP:
        counts = some(f"{value} ({len(own)})" for value, own in groups.items())
        raise FacespaceError(
            f"{labels}: {column} must have two values, with at least {MIN_GROUP} faces each, and "
            f"has {counts}. Correct the file, or keep two with --where {column}=ONE,OTHER."
        )
    faces = np.sort(np.concatenate(list(groups.values())))
    components = components_for(len(faces)) if components is None else components
    within("--components", components, 2, len(faces) // 2 - 1)
    if components % 2:
        raise FacespaceError("--components must be even, as BTH takes half from each part.")
    # A large set's splits differ little, and each takes longer.
    splits = int(np.clip(20_000 // len(faces), 20, 100)) if splits is None else splits
    within("--splits", splits, 1, MAX_SPLITS)
    seed = folder.settings.seed
    labelled = pd.Series(table.values(column), space.names, name=column).iloc[faces]
    with output_for(study, space, folder.report if out is None else out, "classify") as output:
        output.made.notes += [
            *table.notes(column),
            "Photographs cannot be turned, so there is no rotated condition. "
            "For that, on synthetic heads: facespace misalignment DIR",
        ]
        conditions = conditions_of(space, faces, splits, seed)
        return run_conditions(output, conditions, labelled, components, splits, seed)
