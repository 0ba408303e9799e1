"""What the methods say of the paper's factors, and of the reconstructions that `build` made."""

from facespace.analysis.report.notation import either
from facespace.analysis.report.results import Results
from facespace.analysis.trials.data import Data
from facespace.study.cues import CUES, CueScore, read_cues
from facespace.study.folder import Study
from facespace.study.paper import level_name
from facespace.wording import count, some

FOIL = "its reconstruction"
MODE_MEANINGS = {
    "TEX": "texture reconstructed",
    "SHP": "shape reconstructed",
    "BTH": "both shape and texture reconstructed",
    "PIX": "reconstructed in pixel space",
}
MASKS = {
    "face": "cut out along its outline",
    "oval": "seen through the same oval window",
    "head": "cut out with the whole head",
}
MAX_LEVELS_LISTED = 20
FURTHER_MATCHING = {
    "head": "The face and the whole head were then each made equally sharp in all images.",
    "none": "Around the face, fine detail was scaled so that all whole images were equally sharp.",
}


def design_sentences(results: Results) -> list[str]:
    groups = [f"{name} ({MODE_MEANINGS[name]}, n = {n})" for name, n in results.group_sizes.items()]
    levels = results.data.design.within[0].levels
    mode = some(groups)
    if len(groups) > 1:
        mode = f"a between-subjects factor: {mode}"
    quality = some(levels, MAX_LEVELS_LISTED)
    if len(levels) > 1:
        quality = f"a within-subjects factor: {quality}"
    return [
        f"Following Troje and Vetter (1996), the kind of reconstruction (MODE) was {mode}.",
        f"The number of principal components (QUALITY) was {quality}.",
    ]


def making_sentences(study: Study) -> list[str]:
    """How `build` made the images."""
    rows = study.stimulus_set.rows
    faces = len({row["face"] for row in rows})
    people = len({row.get("person", row["face"]) for row in rows})
    sources, others = count(faces, "face image"), "other faces"
    if people < faces:
        sources, others = f"{sources} of {people} people", "other people's faces"
    sentences = [
        f"The stimuli were made with facespace from {sources}, which were brought into dense "
        "correspondence and separated into shape and texture (Vetter & Troje, 1995).",
        f"Each face was reconstructed from the mean and the principal components of {others} "
        "only. Its original was rendered by the same procedure, from its own shape and texture.",
    ]
    built = study.settings_as_built
    if people < faces and built.get("people") == "auto":
        sentences.append("The program compared skin detail to find images of one person.")
    if not built:
        return sentences
    size, colour = built["size"], "colour" if built["colour"] else "grey"
    images = f"The images had {size} × {size} pixels, in {colour}"
    keeps_its_own_cut = built["aligned"] and built["mask"] == "face"
    if built["mask"] in MASKS and not keeps_its_own_cut:
        images += f", and each face was {MASKS[built['mask']]}"
    verb = "were" if built["match_luminance"] else "were not"
    sentences += [f"{images}.", f"They {verb} matched in mean luminance and contrast."]
    if built.get("match_detail"):
        where = "the face" if built["mask"] == "none" else "its mask"
        sentences.append(
            f"Their fine detail was matched: within {where}, each image's own high spatial "
            "frequencies were scaled to the originals' mean spectrum, in originals and "
            "reconstructions alike. No detail was copied between images."
        )
        if study.built_with and built["mask"] in FURTHER_MATCHING and not built["aligned"]:
            sentences.append(FURTHER_MATCHING[built["mask"]])
    return sentences


def cue_sentences(study: Study, data: Data) -> list[str]:
    """The cues by which the audit could tell originals from the reconstructions analysed."""
    levels = {
        factor.name: factor.levels for factor in (*study.design.factors, *data.design.factors)
    }
    audited = [
        score
        for score in read_cues(study)
        if score.mode in levels["mode"] and score.components in levels["components"]
    ]
    if not audited:
        return []
    sentences = []
    for cue in CUES:
        telling = [score for score in audited if score.cue == cue and score.above_guessing]
        if telling:
            places = _conditions(telling, len(levels["components"]))
            sentences.append(
                f"{cue.capitalize()} did so for {places} ({_shares(telling)} of pairs)."
            )
    audit = (
        f"An audit tested whether {either(CUES)} alone picked the original of a pair more often "
        "than guessing would, with no look at the target."
    )
    if not sentences:
        return [audit, "None did."]
    return [audit, *sentences, "The audit also counted differences that may be too small to see."]


def _conditions(scores: list[CueScore], level_count: int) -> str:
    """As in `TEX and BTH, and for SHP at REC05`."""
    at_every_level, at_some_levels = [], []
    for mode in dict.fromkeys(score.mode for score in scores):
        levels = [level_name(score.components) for score in scores if score.mode == mode]
        if len(levels) == level_count:
            at_every_level.append(mode)
        else:
            at_some_levels.append(f"{mode} at {some(levels)}")
    return ", and for ".join(filter(None, [some(at_every_level), *at_some_levels]))


def _shares(scores: list[CueScore]) -> str:
    percents = [round(100 * score.picked) for score in scores]
    return " to ".join(f"{end}%" for end in sorted({min(percents), max(percents)}))
