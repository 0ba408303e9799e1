"""The methods' sentences on how facespace made the images of a lab's own study.

They say what the study's manifest records, and nothing of images that it records nothing for.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from facespace.analysis.report.notation import span
from facespace.study.conditions import as_number
from facespace.study.design import Design
from facespace.study.folder import Study
from facespace.study.origins import Origin
from facespace.wording import count, some

# What each tool's pictures show.
SHOWN = {
    "build": "faces or their reconstructions from principal components",
    "encode": "faces or their reconstructions from principal components",
    "average": "averaged faces",
    "morph": "morphs between two faces",
    "caricature": "faces that were moved along the line from an average face to themselves",
    "transform": "faces that were transformed along a dimension",
    "symmetrise": "faces that were moved along the line to their symmetric versions",
    "components": "faces that were moved along single principal components, or left unmoved",
    "random": "random faces from a normal distribution that was fitted to a set of faces",
    "mix": "faces or averages of faces",
}
# What 0% and 100% mean. A transform's manifest has words of its own.
SCALES = {
    "morph": "0% is the first face and 100% the second",
    "caricature": "0% is the face itself and −100% the average",
    "symmetrise": "0% is the face itself and 100% is symmetric",
}
MASKS = {
    "face mask": "had a mask that kept the face alone",
    "oval mask": "had an oval mask",
    "head mask": "had a mask that kept the whole head",
    "none mask": "had no mask",
}


def making_sentences(study: Study) -> list[str]:
    """Empty if facespace made none of the images, or if an earlier release made the study."""
    total = len(study.stimulus_set.rows)
    origins = [Origin.from_row(row) for row in study.stimulus_set.rows]
    known = [origin for origin in origins if origin.tool in SHOWN]
    if not known:
        return []
    by_kind = defaultdict(list)
    by_build = defaultdict(list)  # images are matched only to those of their own build
    for origin in known:
        by_kind[_kind(origin)].append(origin)
        if origin.finish:
            by_build[origin.space, origin.finish].append(origin)

    verb = "was" if len(known) == 1 else "were"
    sentences = [
        f"{_share(len(known), total)} {verb} made with facespace, which brings faces into dense "
        "correspondence and separates shape from texture (Vetter & Troje, 1995)."
    ]
    for alike in by_kind.values():
        tool = alike[0].tool
        sentences.append(f"{_share(len(alike), total)} showed {SHOWN[tool]}.")
        sentences.append(_steps_of_mix(alike) if tool == "mix" else _amounts(alike))
    for (_, finish), alike in by_build.items():
        sentences.append(_finish(finish, len(alike), total))
    return [sentence for sentence in sentences if sentence]


def what_a_and_b_were(design: Design, study: Study | None) -> str:
    """The amounts of a choice's two images, if those are all that differ, and else an example."""
    pairs = [condition.images for condition in design.conditions]
    amounts = _amounts_of_pairs(pairs, study) if study else None
    if amounts:
        a, b = (_range([amount]) for amount in amounts)
        return f"In every pair, the amount was {a}% in image a and {b}% in image b."
    return f"In one pair, for example, image a was {pairs[0]['a']} and image b was {pairs[0]['b']}."


def _amounts_of_pairs(pairs: Sequence[Mapping[str, str]], study: Study) -> tuple[str, str] | None:
    origin_of = {row["file"]: Origin.from_row(row) for row in study.stimulus_set.rows}
    of_a, of_b = ({origin_of[pair[column]] for pair in pairs} for column in ("a", "b"))
    if len(of_a) > 1 or len(of_b) > 1:
        return None
    amounts = set()
    for field, a, b in zip(Origin._fields, of_a.pop(), of_b.pop(), strict=True):
        if a == b:
            continue
        if not (field.endswith("_percent") and a and b):
            return None
        amounts.add((a, b))
    return amounts.pop() if len(amounts) == 1 else None


def _kind(origin: Origin) -> tuple[object, ...]:
    """Images of one kind differ in their amounts alone, so one sentence is true of them all."""
    if origin.tool == "mix":
        amounts = (origin.morph_percent, origin.caricature_percent, origin.transform_percent)
        steps = [amount != "" for amount in (origin.components, *amounts)]
        return origin.tool, origin.dimension, origin.only, origin.moved_along, *steps
    if origin.tool == "transform":
        return origin.tool, origin.dimension
    return (origin.tool,)


def _range(cells: Iterable[str]) -> str:
    return span(map(as_number, cells)).replace("-", "−")


def _steps_of_mix(alike: list[Origin]) -> str:
    first = alike[0]
    in_part = f" in {first.only or 'shape and texture'}"
    steps = []
    if first.components:
        levels = _range(origin.components for origin in alike)
        steps.append(f"reconstructed{in_part} from principal components (k = {levels})")
    in_percent = {
        "morph_percent": ("morphed", " towards a second face"),
        "caricature_percent": ("caricatured", ""),
        "transform_percent": ("transformed", f" (100% is {first.dimension})"),
    }
    for column, (verb, ending) in in_percent.items():
        percents = _range(getattr(origin, column) for origin in alike)
        if percents:
            steps.append(f"{verb}{in_part} by {percents}%{ending}")
    if first.moved_along:
        steps.append(f"moved along {count(len(first.moved_along.split()), 'principal component')}")
    return f"These were {', then '.join(steps)}." if steps else ""


def _share(number: int, total: int, all_of_them: str = "They") -> str:
    if number == total:
        return "It" if total == 1 else all_of_them
    return f"Of the {total:,} images, {number:,}"


def _amounts(alike: list[Origin]) -> str:
    """How far one tool changed the shape and the texture."""
    tool, dimension = alike[0].tool, alike[0].dimension
    scale = f"100% is {dimension}" if tool == "transform" and dimension else SCALES.get(tool)
    shape = _range(origin.shape_percent for origin in alike)
    texture = _range(origin.texture_percent for origin in alike)
    if not (scale and shape and texture):
        return ""
    return f"The amount was {shape}% for shape and {texture}% for texture, where {scale}."


def _finish(finish: str, number: int, total: int) -> str:
    """`finish` is a mask, and then any matching, as in "oval mask and matched detail"."""
    mask, *matchings = finish.split(" and ")
    if mask not in MASKS:
        return ""
    verb = "was" if number == 1 else "were"
    matched = []
    if "matched luminance" in matchings:
        matched += ["mean luminance", "contrast"]
    if "matched detail" in matchings:
        matched.append("the face's fine detail" if mask == "none mask" else "fine detail")
    matching = "not matched in luminance, contrast or fine detail"
    if matched:
        matching = f"matched in {some(matched)} to the average of the source set's originals"
    return f"{_share(number, total, 'All')} {MASKS[mask]}, and {verb} {matching}."
