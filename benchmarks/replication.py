"""Print the table in docs/replication.md: the papers' values, London's and the synthetic heads'.

    python benchmarks/replication.py LONDON

LONDON is the folder that `facespace fetch london` made. Its templates are not used.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import facespace
from facespace import papers
from facespace.stimuli.evaluation.classification import Classification
from facespace.stimuli.evaluation.classifier import REPRESENTATIONS
from facespace.stimuli.evaluation.errors import Evaluation

HEADS, SEED = 100, 1996
LABELS = "london_info.csv"
HEADER = ["Measure", "Papers", "London", "Synthetic heads"]


def by_sex(result: Evaluation) -> str:
    """The combined error at the top level, of women and of men."""
    assert result.by_label is not None
    rows = result.by_label.query("representation == 'combined' and components == components.max()")
    rows = rows.set_index("value")
    women, men = rows.loc["female"], rows.loc["male"]
    return f"{women['error']:.1%}, {men['error']:.1%} (p = {women['p']:.2g})"


def rate(result: Classification, condition: str, representation: str) -> str:
    """An error rate with its interval."""
    rows = result.table.set_index(["condition", "representation"])
    if (condition, representation) not in rows.index:
        return "cannot be turned"
    row = rows.loc[(condition, representation)]
    return f"{row['error_rate']:.1%} ({100 * row['ci_low']:.0f} to {100 * row['ci_high']:.0f})"


def stated_rate(condition: str, representation: str) -> str:
    """The paper's error rate or, where its text gives none, its words."""
    stated = papers.SEX_CLASSIFICATION_ERROR.get((condition, representation))
    if stated is not None:
        return f"{100 * stated:g}%"
    return "as aligned" if representation == "TEX" else "slightly above aligned"


def reconstruction_rows(london: Evaluation, heads: Evaluation) -> list[list[str]]:
    rows = [["**Reconstruction: faces**", "100", str(london.count), str(heads.count)]]
    for of_london, of_heads in zip(london.headlines, heads.headlines, strict=True):
        rows.append([of_london.measure, of_london.paper, of_london.study, of_heads.study])
    rows.append(
        ["Combined error at 98: women, men", "women's lower", by_sex(london), by_sex(heads)]
    )
    return rows


def classification_rows(london: Classification, heads: Classification) -> list[list[str]]:
    sizes = [f"{len(result.faces)}, {result.components}" for result in (london, heads)]
    rows = [["**Sex classification: faces, components**", "200, 50", *sizes]]
    for condition in ("aligned", "shifted", "rotated"):
        for name in REPRESENTATIONS:
            rates = [rate(result, condition, name) for result in (london, heads)]
            rows.append([f"{name}, {condition}", stated_rate(condition, name), *rates])
    return rows


def measure(london: Path, labels: Path, work: Path) -> str:
    """Build both studies in `work`, and return the table as Markdown."""
    photos, heads = work / "photos", work / "heads"
    photos.mkdir()
    for path in london.rglob("*.jpg"):
        if not path.name.startswith("."):  # macOS leftovers come with the set
            shutil.copyfile(path, photos / path.name)
    facespace.build(photos, work / "london")
    facespace.write_heads(heads, HEADS, SEED)
    facespace.build(heads, work / "synthetic", aligned=True)

    rows = [HEADER, ["---"] * len(HEADER)]
    rows += reconstruction_rows(
        london=facespace.evaluate(work / "london", labels=labels),
        heads=facespace.evaluate(work / "synthetic", labels=heads / "labels.csv"),
    )
    rows += classification_rows(
        london=facespace.classify(work / "london", labels),
        heads=facespace.misalignment(work / "figure7"),
    )
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("london", type=Path, help=f"with {LABELS} in it or beside it")
    parser.add_argument("--keep", type=Path, help="a new folder, to keep the studies and figures")
    options = parser.parse_args()
    london = options.london.resolve()
    found = [path for path in (london / LABELS, london.parent / LABELS) if path.exists()]
    if not found:
        parser.error(f"{LABELS} is neither in {london} nor beside it")
    with tempfile.TemporaryDirectory() as scratch:
        work = options.keep or Path(scratch)
        work.mkdir(parents=True, exist_ok=True)
        print(measure(london, found[0], work))
