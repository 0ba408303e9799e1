"""Which columns are the factors, the measures and the item."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from facespace.errors import FacespaceError
from facespace.files.tables import column_key
from facespace.study.design import Design
from facespace.study.paper_trials import BETWEEN_COLUMN, WITHIN_COLUMN
from facespace.study.settings import AnalysisSettings
from facespace.wording import some

Names = str | Sequence[str] | None

MAX_BETWEEN = 2
MAX_WITHIN = 3
# Columns that mean something to facespace have one spelling, however they are typed.
KNOWN_COLUMNS = (
    *("subject", BETWEEN_COLUMN, WITHIN_COLUMN, "correct", "rt", "response"),
    *("block", "trial", "face", "status", "kind"),
)


@dataclass(frozen=True)
class Roles:
    """Columns by their role. What is empty has not been said."""

    between: tuple[str, ...] = ()
    within: tuple[str, ...] = ()
    measures: tuple[str, ...] = ()
    item: str | None = None
    psychometric: str | None = None

    @property
    def factors(self) -> tuple[str, ...]:
        return (*self.between, *self.within)

    @property
    def answers(self) -> tuple[str, ...]:
        """The measures that say what a subject answered, and not how fast."""
        return tuple(name for name in self.measures if name != "rt")

    @property
    def columns(self) -> list[str]:
        named = ["subject", *self.factors, self.psychometric, *self.measures, self.item]
        return list(dict.fromkeys(name for name in named if name))


def roles_asked_for(
    between: Names, within: Names, measure: Names, item: str | None, psychometric: str | None
) -> Roles:
    """The roles that the options name."""
    measures = ["correct" if name == "error_rate" else name for name in _names(measure)]
    roles = Roles(
        between=_names(between),
        within=_names(within),
        measures=tuple(dict.fromkeys(measures)),
        item=_spelling(item) if item else None,
        psychometric=_spelling(psychometric) if psychometric else None,
    )
    along = column_key(roles.psychometric or "")
    crossed = [name for name in roles.within if column_key(name) != along]
    limits = {"between": (roles.between, MAX_BETWEEN), "within": (crossed, MAX_WITHIN)}
    for setting, (names, limit) in limits.items():
        if len(names) > limit:
            raise FacespaceError(
                f"`{setting}` names {len(names)} factors, and the limit is {limit}. Leave one out "
                "to average over it, or choose one of its levels with `where`."
            )
    return roles


def study_roles(asked: Roles, design: Design, logged: Collection[str]) -> Roles:
    """The design's roles. Each option that was given replaces its own part of them."""
    spelling = {column_key(name): name for name in logged}
    spelling |= {column_key(factor.name): factor.name for factor in design.factors}

    def as_logged(name: str) -> str:
        return spelling.get(column_key(name), name)

    between = tuple(map(as_logged, asked.between))
    within = tuple(map(as_logged, asked.within))
    planned_between = tuple(f.name for f in design.between if f.name not in within)
    planned_within = tuple(f.name for f in design.within if f.name not in between)
    roles = Roles(
        between=between or planned_between,
        within=within or planned_within,
        measures=tuple(map(as_logged, asked.measures)) or design.measures,
        item=as_logged(asked.item) if asked.item else design.item,
        psychometric=as_logged(asked.psychometric) if asked.psychometric else None,
    )
    return _completed(roles)


def table_roles(asked: Roles, columns: Collection[str]) -> Roles:
    """The options' roles. Where they are silent, columns with the usual names take them."""
    names_factors = bool(asked.factors or asked.psychometric)
    roles = asked
    if not names_factors:
        roles = replace(
            roles,
            between=(BETWEEN_COLUMN,) if BETWEEN_COLUMN in columns else (),
            within=(WITHIN_COLUMN,) if WITHIN_COLUMN in columns else (),
        )
    if not roles.measures:
        found = [name for name in ("rt", "correct") if name in columns]
        if "correct" not in columns:
            found = [name for name in ("rating", "response") if name in columns][:1] + found
        measures = tuple(name for name in found if name not in roles.factors)
        is_enough = measures and (names_factors or not roles.factors)
        roles = replace(roles, measures=measures if is_enough else ("rt", "correct"))
    if not roles.item and "face" in columns and "face" not in map(column_key, roles.columns):
        roles = replace(roles, item="face")
    return _completed(roles)


def needed_by_rules(rules: AnalysisSettings) -> dict[str, str]:
    """The columns that the exclusion rules in force look at, each with one of those rules."""
    needed = {}
    for setting in ("rt_min_s", "rt_max_s", "rt_max_sd"):
        if getattr(rules, setting) is not None:
            needed["rt"] = setting
    if rules.exclude_at_chance:
        needed["correct"] = "exclude_at_chance"
    if rules.max_error_rate is not None:
        needed["correct"] = "max_error_rate"
    return needed


def _completed(roles: Roles) -> Roles:
    """The roles with the psychometric factor among those within subjects, and no clash."""
    if roles.psychometric:
        within = {column_key(name): name for name in roles.within}
        along = within.setdefault(column_key(roles.psychometric), roles.psychometric)
        roles = replace(roles, within=tuple(within.values()), psychometric=along)
    taken = {"subject": "the subject's ID"}
    named = {"between": roles.between, "within": roles.within, "measure": roles.measures}
    for setting, names in named.items():
        for name in names:
            if column_key(name) in taken:
                uses = some([f"in `{setting}`", taken[column_key(name)]])
                raise FacespaceError(f"{name} cannot be both {uses}. Give each column one role.")
            taken[column_key(name)] = f"in `{setting}`"
    if roles.item and roles.item in ("subject", *roles.measures):
        raise FacespaceError(f"`item` cannot be {roles.item}. Give the column that names the face.")
    return roles


def _names(given: Names) -> tuple[str, ...]:
    names = given.split(",") if isinstance(given, str) else given or ()
    return tuple(_spelling(name) for name in names if name.strip())


def _spelling(name: str) -> str:
    return column_key(name) if column_key(name) in KNOWN_COLUMNS else name.strip()
