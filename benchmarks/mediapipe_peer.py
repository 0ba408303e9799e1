"""The job of `facespace build` as a lab would script it, with MediaPipe's mesh and OpenCV's warps.

    python benchmarks/mediapipe_peer.py PHOTOS OUT

It needs an environment of its own, with mediapipe==0.10.21, which speed.py makes. It writes each
face's ORIG and its leave-one-out TEX, SHP, BTH and PIX images, and `meshes.npz` with the landmarks.
Unlike `build`, it measures no cues, finds no repeated people, and writes no report.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import mediapipe
import numpy as np
from scipy.spatial import Delaunay

LEVELS = (5, 15, 98)
SIZE = 256
PUPILS = [93.5 + 98j, 161.5 + 98j]  # where facespace puts them, as x + iy
IRIS_CENTRES = [468, 473]  # of the mesh's 478 points


def find_mesh(finder: mediapipe.solutions.face_mesh.FaceMesh, photo: np.ndarray) -> np.ndarray:
    """The landmarks (478, 2) in an RGB photograph's pixels."""
    (face,) = finder.process(photo).multi_face_landmarks
    height, width = photo.shape[:2]
    return np.array([(point.x * width, point.y * height) for point in face.landmark]) - 0.5


def aligned(photo: np.ndarray, mesh: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A small grey image with its pupils in their place, and the mesh in that image."""
    turn, shift = np.polyfit(mesh[IRIS_CENTRES] @ [1, 1j], PUPILS, 1)
    matrix = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
    grey = cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)
    smooth = cv2.GaussianBlur(grey, (0, 0), 0.4 / abs(turn))  # or shrinking it would alias
    return cv2.warpAffine(smooth, matrix, (SIZE, SIZE)), cv2.transform(mesh[None], matrix)[0]


class Warp:
    """A piecewise affine warp from one mesh to another. Outside the mesh, the image is black."""

    def __init__(self, source: np.ndarray, target: np.ndarray, triangles: np.ndarray) -> None:
        triangle_of_pixel = np.full((SIZE, SIZE), -1, np.int32)
        for number, corners in enumerate(np.rint(target[triangles]).astype(np.int32)):
            cv2.fillConvexPoly(triangle_of_pixel, corners, number)
        with_ones = np.column_stack([target, np.ones(len(target))])
        matrices = np.linalg.solve(with_ones[triangles], source[triangles])

        y, x = np.nonzero(triangle_of_pixel >= 0)
        matrix = matrices[triangle_of_pixel[y, x]]
        self.source = np.full((SIZE, SIZE, 2), -SIZE, np.float32)
        self.source[y, x] = x[:, None] * matrix[:, 0] + y[:, None] * matrix[:, 1] + matrix[:, 2]

    def __call__(self, image: np.ndarray) -> np.ndarray:
        return cv2.remap(image, self.source, None, cv2.INTER_CUBIC)


def leave_one_out(data: np.ndarray) -> np.ndarray:
    """Each item of `data` (n, ...) from the others' components, as (n, LEVELS, ...)."""
    count = len(data)
    mean = data.mean(axis=0).ravel()
    rows = data.reshape(count, -1) - mean
    gram = rows @ rows.T
    weights = np.empty((count, len(LEVELS), count))
    for face in range(count):
        is_other = np.arange(count) != face
        others_mean = is_other / (count - 1)
        centred = np.eye(count) - others_mean  # every face less that mean, as weights on the rows
        others = centred[is_other]
        values, vectors = np.linalg.eigh(others @ gram @ others.T)
        for level, k in enumerate(LEVELS):
            axes = (vectors[:, -k:] / np.sqrt(values[-k:])).T @ others
            weights[face, level] = others_mean + (axes @ gram @ centred[face]) @ axes
    results = weights.reshape(-1, count).astype(np.float32) @ rows.astype(np.float32) + mean
    return results.astype(np.float32).reshape(count, len(LEVELS), *data.shape[1:])


def main(photos: Path, out: Path) -> None:
    meshes, images, shapes = {}, [], []
    finder = mediapipe.solutions.face_mesh.FaceMesh(static_image_mode=True, refine_landmarks=True)
    for path in sorted(photos.glob("[!.]*.jpg")):
        photo = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
        meshes[path.stem] = find_mesh(finder, photo)
        image, shape = aligned(photo, meshes[path.stem])
        images.append(image)
        shapes.append(shape)
    out.mkdir(parents=True, exist_ok=True)
    np.savez(out / "meshes.npz", **meshes)

    reference = np.mean(shapes, axis=0)
    triangles = Delaunay(reference).simplices
    own_warps = [Warp(reference, shape, triangles) for shape in shapes]
    textures = [
        Warp(shape, reference, triangles)(image)
        for image, shape in zip(images, shapes, strict=True)
    ]
    originals = [warp(texture) for warp, texture in zip(own_warps, textures, strict=True)]
    new_shapes = leave_one_out(np.array(shapes))
    new_textures = leave_one_out(np.array(textures))
    new_pixels = leave_one_out(np.array(originals))

    def write_stimuli(face: int, name: str) -> None:
        stimuli = {"ORIG": originals[face]}
        for level, k in enumerate(LEVELS):
            warp = Warp(reference, new_shapes[face, level], triangles)
            stimuli[f"TEX{k}"] = own_warps[face](new_textures[face, level])
            stimuli[f"SHP{k}"] = warp(textures[face])
            stimuli[f"BTH{k}"] = warp(new_textures[face, level])
            stimuli[f"PIX{k}"] = new_pixels[face, level]
        for condition, image in stimuli.items():
            as_bytes = image.clip(0, 255).round().astype(np.uint8)
            cv2.imwrite(str(out / f"{name}_{condition}.png"), as_bytes)

    with ThreadPoolExecutor() as pool:
        list(pool.map(write_stimuli, range(len(meshes)), meshes))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
