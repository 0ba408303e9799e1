"""A space as if it had been built otherwise, without the time that building takes."""

from dataclasses import replace


def with_record(space, **changes):
    return replace(space, record=space.record.model_copy(update=changes))


def with_settings(space, **changes):
    return with_record(space, settings=space.settings.model_copy(update=changes))
