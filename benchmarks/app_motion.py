"""How closely the app follows a hand: on the sliders, and while the faces scroll."""

import numpy as np
from app_waits import go_to, until_shown
from playwright.sync_api import Page

MOVES = 15
SCROLLED_PX_PER_FRAME = 120  # two rows, which is a hard flick
START = {"k": 2, "Morph": 40, "Caricature": 20, "Transform": 30, "Shape 1": 1, "Texture 2": -1}
SETTLING_MS = 1500

# From a key's press on a slider, to the first frame after its picture has been decoded.
TIME_A_MOVE = """() => {
    const image = document.querySelector(".live-face");
    window.move = new Promise(resolve => addEventListener("keydown", key => {
        image.addEventListener("load", async () => {
            await image.decode();
            requestAnimationFrame(() => resolve(performance.now() - key.timeStamp));
        }, {once: true});
    }, {once: true, capture: true}));
}"""
TIME_THE_FRAMES = """async step => {
    const list = document.querySelector(".face-list"), times = [];
    while (list.scrollTop + list.clientHeight < list.scrollHeight - 1) {
        list.scrollTop += step;
        times.push(await new Promise(requestAnimationFrame));
    }
    return times;
}"""


def slider_times(page: Page) -> dict[str, list[float]]:
    """The milliseconds of each move. Every operation is in use while each slider moves."""
    go_to(page, "Make")
    until_shown(page, ".live-face")
    for title, amount in START.items():
        page.get_by_label(f"{title}, as a number", exact=True).fill(str(amount))
    page.wait_for_timeout(2 * SETTLING_MS)
    others = [ms for title in START if title != "k" for ms in _moves(page, title)]
    return {"From a key on a slider to the picture": others, "The same for k": _moves(page, "k")}


def _moves(page: Page, title: str) -> list[float]:
    page.get_by_role("slider", name=title, exact=True).focus()
    times_ms = []
    for _ in range(MOVES):
        page.evaluate(TIME_A_MOVE)
        page.keyboard.press("ArrowRight")
        times_ms.append(page.evaluate("window.move"))
    return times_ms


def scrolling_times(page: Page) -> dict[str, list[float]]:
    """The milliseconds of each frame, from the first face to the last."""
    go_to(page, "Faces")
    until_shown(page, ".point")
    page.wait_for_timeout(SETTLING_MS)
    frames = page.evaluate(TIME_THE_FRAMES, SCROLLED_PX_PER_FRAME)
    return {"One frame while the faces scroll": np.diff(frames).tolist()}
