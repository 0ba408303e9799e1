"""d′ and criterion in words."""

from facespace.analysis.models.detection import Detection
from facespace.wording import some


def detection_methods(result: Detection) -> list[str]:
    """How d′ and c were computed, or why they were not."""
    if result.problem:
        return [f"There is no d′, as {result.problem}."]
    each = "each subject and condition" if result.factors else "each subject"
    sentences = [
        f"Sensitivity, d′ = z(H) − z(F), and criterion, c = −[z(H) + z(F)] / 2, were computed for "
        f"{each} by the equal-variance Gaussian model of a yes-no decision. Hits (H) were right "
        f"“{result.signal}” responses and false alarms (F) wrong ones, so a positive c is a bias "
        f"towards “{result.noise}”.",
        "So that no rate was 0 or 1, 0.5 was added to every count and 1 to every number of trials "
        "(the log-linear correction).",
    ]
    if result.signal.casefold() == "different":
        sentences.append("No differencing or independent-observation model was applied.")
    for factor in result.factors:
        if factor.name in result.shared:
            answer = result.shared[factor.name]
            rate = "hit" if answer == result.signal else "false-alarm"
            sentences.append(
                f"One level of {factor.label} held all trials whose right answer was “{answer}”, "
                f"so the levels shared its {rate} rate."
            )
    if result.pooled:
        names = some(factor.label for factor in result.pooled)
        sentences.append(f"Trials were pooled over {names}, on which the right answer depended.")
    return sentences
