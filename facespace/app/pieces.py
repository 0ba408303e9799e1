"""The small pieces that screens are made of: headings, notices, explained terms and pictures."""

from collections.abc import Mapping

from nicegui import ui


def waiting(text: str) -> ui.element:
    """What stands in for a screen while that reads the study."""
    with ui.column().classes("empty").props("role=status") as column:
        ui.spinner(size="32px")
        ui.label(text)
    return column


def heading(text: str, level: int = 2) -> ui.label:
    label = ui.label(text).classes("title" if level == 1 else "subheading")
    return label.props(f"role=heading aria-level={level}")


def notice(text: str = "", kind: str = "note") -> ui.label:
    """A boxed message, which takes no room while empty. `kind`: note, good, warning or error."""
    label = ui.label(text).classes(f"notice {kind}")
    label.props["role"] = "alert" if kind == "error" else "status"
    return label


def term(word: str, explanation: str) -> ui.label:
    """A word with a dotted line under it. The pointer or the keyboard's focus shows its meaning."""
    with ui.label(word).classes("term").props("tabindex=0") as label:
        tooltip = ui.tooltip(explanation).classes("explanation")
        tooltip.props('anchor="bottom left" self="top left" :offset="[0, 6]"')
    label.props["aria-description"] = explanation
    label.on("focus", js_handler=f"() => getElement({tooltip.id}).show()")
    label.on("blur", js_handler=f"() => getElement({tooltip.id}).hide()")
    return label


def glossary(meanings: Mapping[str, str]) -> ui.row:
    """A line of terms. Without its first words, it would look like a row of links."""
    with ui.row().classes("caption glossary") as row:
        ui.label("What these mean:")
        for word, meaning in meanings.items():
            term(word, meaning)
    return row


def captioned_picture(address: str, caption: str) -> None:
    """The browser fetches it only once it is scrolled into view."""
    with ui.element("figure").classes("captioned"):
        ui.element("img").props.update(src=address, alt=caption, loading="lazy")
        ui.label(caption).classes("caption").props("aria-hidden=true")
