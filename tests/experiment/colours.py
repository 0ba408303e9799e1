"""Studies whose images are plain colours, and a subject who reads those off the screen.

Each image's red value is its number, and its green value marks it as a stimulus. The benchmark
uses this too.
"""

import time

import numpy as np
from PIL import Image

import facespace

from .outsider import FASTEST_ANSWER_S

MARK = 201  # the green of every image. Texts and boxes are grey, so they never have it with blue 0
SIZE = (60, 80)


def write_images(folder, numbers, size=SIZE):
    folder.mkdir(parents=True, exist_ok=True)
    for number in numbers:
        Image.new("RGB", size, (number, MARK, 0)).save(folder / f"{number}.png")


def write_table(folder, rows, name="conditions.csv"):
    lines = [",".join(rows[0]), *(",".join(map(str, row.values())) for row in rows)]
    (folder / name).write_text("\n".join(lines), encoding="utf-8")
    return folder / name


def rows_for(task, count):
    """Image 2n goes with image 2n + 1, or in half of the same-different rows with itself."""
    rows = []
    for pair in range(count):
        first, second = f"{2 * pair}.png", f"{2 * pair + 1}.png"
        images = {
            "match": {"target": first, "foil": second},
            "choice": {"a": first, "b": second},
            "same-different": {"a": first, "b": second if pair % 2 else first},
            "identify": {"image": first, "answer": "odd" if pair % 2 else "even"},
            "rate": {"image": first},
        }
        rows.append(images[task] | {"face": f"f{pair}"})
    return rows


def colour_study(folder, task, rows, **options):
    write_images(folder / "images", range(2 * len(rows)))
    table = write_table(folder / "images", rows)
    facespace.new(folder / "study", task, conditions=table, **options)
    return folder / "study"


def images_on(shot):
    """Each image's number and box (left, top, width, height), in reading order."""
    import cv2

    marked = ((shot[..., 1] == MARK) & (shot[..., 2] == 0)).astype(np.uint8)
    _, _, boxes, _ = cv2.connectedComponentsWithStats(marked)
    boxes = sorted((box[:4].tolist() for box in boxes[1:]), key=lambda box: (box[1], box[0]))
    return [(int(shot[y + h // 2, x + w // 2, 0]), (x, y, w, h)) for x, y, w, h in boxes]


def choose(task, numbers):
    """The key to press for these images, and the response that it should be logged as."""
    if task == "match":
        top, left, _ = numbers
        return "left" if left == top else "right", "target"
    if task == "choice":  # always the left one
        return "left", "b" if numbers[0] % 2 else "a"
    if task == "same-different":
        return ("left", "same") if numbers[0] == numbers[1] else ("right", "different")
    if task == "identify":
        return ("right", "odd") if numbers[0] // 2 % 2 else ("left", "even")
    rating = str(numbers[0] // 2 % 7 + 1)
    return rating, rating


def begin(subject, task):
    return [subject.read(), subject.read()] if task == "rate" else subject.begin()


def next_images(subject):
    found = subject.until(images_on)
    time.sleep(FASTEST_ANSWER_S)
    return found
