"""The methods' paragraph on the procedure, from the settings that the sessions recorded."""

from dataclasses import dataclass

from facespace.analysis.report.apparatus_methods import apparatus_sentences, measured_times
from facespace.analysis.report.notation import either
from facespace.analysis.trials.data import Data
from facespace.analysis.trials.factors import planned_design
from facespace.study.design import Design, Factor
from facespace.study.sessions import SessionInfo
from facespace.study.settings.experiment import ExperimentSettings, names_a_picture
from facespace.wording import count, some

SPEED_AND_ACCURACY = "as accurately and as quickly as possible"
IRREGULAR_PAST = {"be": "were", "begin": "began", "choose": "chose", "give": "gave"}


def procedure_sentences(data: Data, infos: list[SessionInfo], foil: str) -> list[str]:
    """`infos` are the analysed sessions, and `foil` names the wrong image of a match."""
    assert data.study is not None
    info = infos[0]  # sessions with one fingerprint share their settings
    settings = ExperimentSettings.model_construct(**info.settings)
    design = planned_design(data.study)  # the sessions had this, whatever the options analyse
    is_simulated = data.kind == "simulated"
    sessions = _session_sentences(design, info) + _item_sentences(data)
    trial = _TrialWording(design, settings, foil, is_simulated).sentences()
    if is_simulated:
        observers = {each.observer for each in infos}
        return [
            *sessions,
            "No person took part: the responses came from facespace's simulated observer, and are "
            "no evidence about human perception.",
            observers.pop() if len(observers) == 1 else "",
            "With real subjects, the procedure would be as follows.",
            *trial,
        ]
    if all(SPEED_AND_ACCURACY in each.instructions for each in infos):
        trial.append(f"Subjects were told to respond {SPEED_AND_ACCURACY}.")
    return [
        *sessions,
        *trial,
        *measured_times(data.analysed, settings),
        *apparatus_sentences(infos),
    ]


def _one_for_each(factors: tuple[Factor, ...]) -> str:
    noun = "combination" if len(factors) > 1 else "level"
    return f"one for each {noun} of {some(factor.label for factor in factors)}"


def _session_sentences(design: Design, info: SessionInfo) -> list[str]:
    length = count(info.trials_per_block, "trial")
    if info.blocks > 1:
        length = f"{count(info.blocks, 'block')} of {length}"
    if info.blocks > 1 and design.blocked:
        length += f", {_one_for_each(design.blocked)}"
    sentences = [f"A session had {length}."]
    mixed = design.factors_that_are("mixed")
    if design.adaptive:
        trials = count(design.staircase_trials or 0, "trial")
        staircases = f"a QUEST+ staircase (Watson, 2017) of {trials}"
        if mixed:
            staircases = f"interleaved QUEST+ staircases (Watson, 2017) of {trials}"
            staircases += f", {_one_for_each(mixed)}"
        elif info.blocks > 1:
            staircases += " in each block"
        sentences.append(f"The level of {design.adaptive.label} was chosen by {staircases}.")
    elif mixed:
        names = some(factor.label for factor in mixed)
        sentences.append(f"The levels of {names} came in a shuffled order.")
    return sentences


def _item_sentences(data: Data) -> list[str]:
    item = data.design.item
    if item is None:
        return []
    number = data.analysed[item].nunique()
    items = count(number, item) if item in ("face", "item") else f"{count(number, 'item')} ({item})"
    return [f"The analysed trials had {items} in all."]


@dataclass(frozen=True)
class _TrialWording:
    """One trial's screens and response. Simulated subjects saw none, so there they "would" come."""

    design: Design
    settings: ExperimentSettings
    foil: str
    is_simulated: bool

    def sentences(self) -> list[str]:
        parts = [self._fixation(), self._adaptor(), self._faces(), self._mask(), self._rotation()]
        parts += [self._response(), self._timeout(), self._practice(), self._feedback()]
        return [sentence for sentence in parts if sentence]

    def _verb(self, verb: str) -> str:
        if self.is_simulated:
            return f"would {verb}"
        return IRREGULAR_PAST.get(verb, f"{verb.removesuffix('e')}ed")

    def _fixation(self) -> str:
        if not self.settings.fixation_s:
            return ""
        cross = f"a fixation cross for {_time(self.settings.fixation_s)}"
        return f"Each trial {self._verb('begin')} with {cross}."

    def _adaptor(self) -> str:
        settings = self.settings
        has_adaptor = ["adaptor" in condition.images for condition in self.design.conditions]
        if not any(has_adaptor):
            return ""
        sentence = (
            "An adaptor" if all(has_adaptor) else "In the conditions that had one, an adaptor"
        )
        if settings.adaptor_scale != 1:
            sentence += f" of {settings.adaptor_scale:.0%} of the other images' size"
        sentence += f" {self._verb('appear')} for {_time(settings.adaptor_first_s)}"
        sentence += " at the start of each block and after any break"
        if settings.adaptor_top_up_s:
            sentence += f", and for {_time(settings.adaptor_top_up_s)} in each further trial"
        if settings.gap_s:
            sentence += f", followed by a blank screen for {_time(settings.gap_s)}"
        return f"{sentence}."

    def _faces(self) -> str:
        settings, task, appeared = self.settings, self.design.task, self._verb("appear")
        test_faces = f"two test faces, the same image and {self.foil},"
        if task in ("identify", "rate"):
            return f"One face {appeared} in the centre {self._exposure()}."
        if task == "match" and not settings.in_turn:
            return f"A target face {appeared} above {test_faces} {self._exposure()}."
        if not settings.in_turn:
            return f"Two faces {appeared} side by side {self._exposure()}."
        first, last = ("A target face", test_faces) if task == "match" else ("One face", "another")
        screens = [f"{first} {appeared} for {_time(settings.first_s)}"]
        if settings.mask_s:
            screens.append(f"a scrambled mask for {_time(settings.mask_s)}")
        if settings.gap_s:
            screens.append(f"a blank screen for {_time(settings.gap_s)}")
        screens.append(f"{last} {self._exposure()}")
        return f"{', then '.join(screens)}."

    def _exposure(self) -> str:
        if self.settings.exposure_frames:
            planned = count(self.settings.exposure_frames, "frame")
        elif self.settings.exposure_s:
            planned = _time(self.settings.exposure_s)
        else:
            return "until the response"
        return f"for a planned {planned}, or until an earlier response"

    def _mask(self) -> str:
        settings = self.settings
        if settings.mask_s and (settings.exposure_s or settings.exposure_frames):
            return f"A scrambled mask {self._verb('follow')} for up to {_time(settings.mask_s)}."
        return ""

    def _rotation(self) -> str:
        planned = [condition.rotation_deg for condition in self.design.conditions] or [0]
        angles = sorted({(angle + self.settings.rotation_deg) % 360 for angle in planned})
        if angles == [0]:
            return ""
        if angles == [0, 180]:
            return f"The faces {self._verb('be')} upright or upside down."
        turns = either(f"{angle:g}°" for angle in angles)
        return f"The faces {self._verb('be')} turned clockwise by {turns}."

    def _response(self) -> str:
        settings, task, responses = self.settings, self.design.task, self.design.responses
        keys = f"the “{settings.left_key}” or “{settings.right_key}” key"
        if (settings.left_key, settings.right_key) == ("left", "right"):
            keys = "the left or right arrow key"
        if task == "rate" or len(responses) > 2:
            keys = "the number keys or the mouse"
        if task == "match":
            action = f"{self._verb('choose')} the identical image"
        elif task == "choice":
            action = f"{self._verb('choose')} one of the two"
        elif task == "rate":
            low = responses[0] + _in_brackets(settings.low_text)
            high = responses[-1] + _in_brackets(settings.high_text)
            action = f"{self._verb('rate')} it from {low} to {high}"
        else:
            action = f"{self._verb('answer')} {either(f'“{name}”' for name in responses)}"
        question = _quoted(settings.question_text)
        subjects = f"Asked {question}, subjects" if question else "Subjects"
        return f"{subjects} {action} with {keys}."

    def _timeout(self) -> str:
        if not self.settings.timeout_s:
            return ""
        limit = _time(self.settings.timeout_s)
        return f"A trial {self._verb('end')} if there was no response within {limit}."

    def _practice(self) -> str:
        if not self.settings.practice_trials:
            return ""
        practice = count(self.settings.practice_trials, "practice trial")
        feedback = " with feedback" if self.design.chance else ""
        return f"The session {self._verb('open')} with {practice}{feedback}."

    def _feedback(self) -> str:
        if not self.design.chance:
            return ""
        trials = "The other trials" if self.settings.practice_trials else "The trials"
        feedback = "feedback" if self.settings.feedback else "no feedback"
        return f"{trials} {self._verb('give')} {feedback}."


def _time(seconds: float) -> str:
    return f"{seconds * 1000:g} ms" if seconds < 1 else f"{seconds:g} s"


def _quoted(setting: str | None) -> str:
    """A text on one line. A picture that stands in for a text has no words to quote."""
    text = " ".join((setting or "").replace("\\n", " ").split())
    return f"“{text}”" if text and not names_a_picture(setting) else ""


def _in_brackets(setting: str | None) -> str:
    return f" ({_quoted(setting)})" if _quoted(setting) else ""
