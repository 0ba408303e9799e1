"""Explaining a term where it appears."""

from nicegui import ui


def term(word: str, explanation: str) -> ui.label:
    """A word with a dotted line under it. The pointer or the keyboard's focus shows its meaning."""
    with ui.label(word).classes("term").props("tabindex=0") as label:
        tooltip = ui.tooltip(explanation).classes("explanation")
        tooltip.props('anchor="bottom left" self="top left" :offset="[0, 6]"')
    label.props["aria-description"] = explanation
    label.on("focus", js_handler=f"() => getElement({tooltip.id}).show()")
    label.on("blur", js_handler=f"() => getElement({tooltip.id}).hide()")
    return label
