"""The stimulus files, each checked against the manifest before it is used."""

from collections.abc import Iterable
from hashlib import sha256
from io import BytesIO

from PIL import Image

from facespace.errors import FacespaceError
from facespace.experiment.design.plan import Trial
from facespace.study.folder import Study
from facespace.study.paper import ORIG, Stimulus, built_stimuli


class Images:
    def __init__(self, study: Study) -> None:
        self._folder = study.stimuli
        self._index = {(s.face, s.mode, s.components): s for s in built_stimuli(study.stimulus_set)}

    def find(self, face: str, mode: str = ORIG, components: int | None = None) -> Stimulus:
        return self._index[face, mode, components]

    def original(self, trial: Trial) -> Stimulus:
        return self.find(trial.face)

    def reconstruction(self, trial: Trial) -> Stimulus:
        return self.find(trial.face, trial.mode, trial.components)

    def needed_for(self, trials: Iterable[Trial]) -> list[Stimulus]:
        pairs = ((self.original(trial), self.reconstruction(trial)) for trial in trials)
        return list(dict.fromkeys(stimulus for pair in pairs for stimulus in pair))

    def content(self, stimulus: Stimulus) -> bytes:
        """The file's bytes, if they are the ones that were built."""
        path = self._folder / stimulus.file
        content = path.read_bytes() if path.is_file() else None
        if content is None or sha256(content).hexdigest() != stimulus.sha256:
            raise FacespaceError(
                f"{path} {'is missing' if content is None else 'has changed since the build'}. "
                "Restore it from a backup or, if no subject has been run, build the study again."
            )
        return content

    def load(self, stimulus: Stimulus) -> Image.Image:
        return Image.open(BytesIO(self.content(stimulus)))
