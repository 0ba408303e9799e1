"""Every person's leave-one-out PCA with all its components, solved once and kept in little room."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from facespace.parallel import parallel_map
from facespace.stimuli.evaluation.projection import remaining
from facespace.stimuli.space.downdate import Downdate
from facespace.stimuli.space.pca import Components

MOST_DOWNDATES = 24  # for a person with more faces, one new PCA is quicker


@dataclass(frozen=True)
class Fold:
    """The PCA without one person, as `steps` from the whole set's.

    A step is given a count, and returns that many components in terms of those before it.
    `scores` has each of the person's faces, about the others' mean.
    """

    steps: list[Callable[[int], np.ndarray]]
    scores: dict[int, np.ndarray]


class Folds:
    """What `Components.leave_one_out` gives, for a job that asks about every face many times."""

    def __init__(self, pca: Components) -> None:
        self.pca = pca
        people = np.unique(pca.people).tolist()
        folds = parallel_map(self._solve, people, "Leaving out each person")
        self._fold_of = dict(zip(people, folds, strict=True))

    def _solve(self, person: object) -> Fold:
        pca = self.pca
        faces = np.flatnonzero(pca.people == person).tolist()
        if len(faces) > MOST_DOWNDATES:
            scores = {face: pca.fold(face, pca.most_components)[1] for face in faces}
            return Fold([partial(pca.basis_without, tuple(faces))], scores)

        steps: list[Callable[[int], np.ndarray]] = []
        scatter, from_mean = pca.scatter, pca.scores[faces]
        for place in range(len(faces)):  # the faces are taken out one after another
            size = pca.count - place
            removed = from_mean[place] * np.sqrt(size / (size - 1))
            downdate = Downdate(scatter, removed, size - 2, pca.null)
            from_new_mean = from_mean + from_mean[place] / (size - 1)
            scatter, from_mean = downdate.scatter, from_new_mean @ downdate.basis(size).T
            steps.append(downdate.basis)
        return Fold(steps, dict(zip(faces, from_mean, strict=True)))

    def errors(self, face: int) -> np.ndarray:
        """The face's squared error, for k from 0 to the smallest fold's most."""
        pca = self.pca
        from_the_others_mean = pca.scores[face] - pca.mean_of_others(face)
        scores = self._fold_of[pca.people[face]].scores[face]
        return remaining((from_the_others_mean**2).sum(), scores**2, max_k=pca.most_components)

    def weights(self, pictures: Sequence[tuple[int, int]]) -> np.ndarray:
        """The weights (pictures, n) that reconstruct each pair of a face and k."""
        pca = self.pca
        faces, levels = np.transpose(pictures)
        reconstructions = np.empty((len(pictures), len(pca.scatter)))
        for person in np.unique(pca.people[faces]):
            rows = np.flatnonzero(pca.people[faces] == person)
            fold = self._fold_of[person]
            basis = fold.steps[-1](levels[rows].max())
            scores = np.array([fold.scores[face][: len(basis)] for face in faces[rows]])
            is_used = np.arange(len(basis)) < levels[rows, None]
            projections = (is_used * scores) @ basis
            for step in reversed(fold.steps[:-1]):
                projections = projections @ step(pca.count)
            reconstructions[rows] = projections + pca.mean_of_others(faces[rows[0]])
        return reconstructions @ pca.axes + 1 / pca.count
