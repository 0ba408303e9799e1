"""What the user has chosen on the Make screen, as a recipe and as the keywords of `mix`."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from facespace.stimuli.tools.mixtures import Operation, as_amounts
from facespace.stimuli.tools.palette import Dimension, Recipe


@dataclass
class Choices:
    """`amounts` holds only the operations that do something."""

    first: str = ""
    second: str = ""
    label: Dimension | None = None  # with none, a transform leads from one face to another
    away_from: str = ""
    towards: str = ""
    only: str | None = None
    amounts: dict[Operation, float] = field(default_factory=dict)

    @property
    def dimension(self) -> Dimension:
        return self.label or Dimension(towards=self.towards, away_from=self.away_from)

    def recipe(self) -> Recipe:
        second = self.second if "morph" in self.amounts else None
        dimension = self.dimension if "transform" in self.amounts else None
        return Recipe(self.first, second, dimension, as_amounts(self.amounts, self.only))

    def keywords(self, varied: Mapping[Operation, list[float]] | None = None) -> dict[str, Any]:
        """For `mix`. The `varied` amounts take the place of their sliders'."""
        keywords: dict[str, Any] = {"faces": [self.first], "only": self.only}
        amounts: dict[Operation, Any] = {**self.amounts, **(varied or {})}
        for operation, amount in amounts.items():
            if isinstance(operation, tuple):
                part, number = operation
                keywords.setdefault(part, {})[number] = amount
            else:
                keywords[operation] = amount
        if "morph" in amounts:
            keywords["second"] = self.second
        if "transform" in amounts:
            keywords |= asdict(self.dimension)
        return keywords


def dimension_in_words(dimension: Dimension | None) -> str:
    if dimension is None:
        return "One face to another"
    return f"{dimension.column}: {dimension.towards or 'higher'}"
