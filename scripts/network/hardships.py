"""Changes to a head that leave it the same person's: light, things worn, the crop, the camera."""

import cmath
from functools import cache
from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray

from eigenfaces.finder.faces import CHIP_POSE, CHIP_SIZE
from eigenfaces.finder.frame import ALIGNED_POSE, ALIGNED_SIZE
from eigenfaces.finder.landmarks import LANDMARKS, Points
from eigenfaces.loader.images import Grey
from eigenfaces.pca import Floats

# How often each hardship is dealt. More of one holds better there, and costs a little elsewhere.
TIGHT, INFRARED, MASKED, GLASSES, SUNGLASSES = 0.06, 0.03, 0.03, 0.06, 0.02
BLURRED, SMALL, SMEARED, SHARPENED, COMPRESSED = 0.06, 0.07, 0.02, 0.25, 0.06
# The made-up heads that cast the shadows face the camera. So a head is relit this often if its nose
# is within `FRONTAL` pixels of the middle, and that often if not.
RELIT, RELIT_IF_TURNED, FRONTAL = 0.42, 0.08, 8
# Pictures under one lamp are often cropped to the inner face too, so the two often come together.
TIGHT_IF_RELIT = 0.6
# Deep shadow through a poor camera leaves nothing to learn from, so the two seldom do.
POOR_CAMERA_IF_RELIT = 0.2
# How many made-up heads are lit. More are more varied, and take longer to start.
LAMPS = 2000

EYE_DISTANCE = abs(CHIP_POSE.axis)
_SHAPE = CHIP_SIZE[::-1]
_STATIC = np.random.default_rng(0).standard_normal((512, 512), np.float32)
_EYES = [[LANDMARKS.index(f"{s}_eye_{c}") for c in ("inner", "outer")] for s in ("left", "right")]
_BRIDGE, _NOSE, _CHIN = map(LANDMARKS.index, ("nose_bridge", "nose_tip", "chin"))
_CHEEKS, _JAW = ([LANDMARKS.index(f"{s}_{p}") for s in ("left", "right")] for p in ("cheek", "jaw"))


def varied(head: Grey, points: Points, random: Random) -> Floats:
    """Return a head as the network's input, shape (96, 80), under random hardships."""
    canvas = head.astype(np.float32)
    worn = random.random()
    if worn < MASKED:
        wear_mask(canvas, points, random)
    elif worn < MASKED + GLASSES + SUNGLASSES:
        wear_glasses(canvas, points, random, dark=worn < MASKED + SUNGLASSES)
    frontal = abs(points[_NOSE].real - CHIP_POSE.origin.real) < FRONTAL
    if harsh := random.random() < (RELIT if frontal else RELIT_IF_TURNED):
        canvas = relit(canvas, points, random)
    elif random.random() < INFRARED:
        canvas = infrared(canvas, points, random)
    if random.random() < (TIGHT_IF_RELIT if harsh else TIGHT):
        canvas = tightly_cropped(canvas, random)
    canvas = _misaligned(canvas, random)
    if not harsh or random.random() < POOR_CAMERA_IF_RELIT:
        canvas = _photographed(canvas, random)
    return canvas.clip(0, 255).round()


def clouds(cells: int, random: Random) -> Floats:
    """Return smooth noise of a head's size, with about `cells` bumps along each side."""
    return cv2.resize(_noise((cells, cells), random), CHIP_SIZE, interpolation=cv2.INTER_CUBIC)


def _noise(shape: tuple[int, ...], random: Random) -> Floats:
    top, left = (random.randrange(len(_STATIC) - side) for side in shape)
    return _STATIC[top : top + shape[0], left : left + shape[1]]


def log_uniform(low: float, high: float, random: Random) -> float:
    return low * (high / low) ** random.random()


def _shifted(canvas: Floats, shift: complex) -> Floats:
    matrix = np.array([[1, 0, shift.real], [0, 1, shift.imag]])
    return cv2.warpAffine(canvas, matrix, CHIP_SIZE, borderMode=cv2.BORDER_REPLICATE)


def _made_up_head(random: Random) -> Floats:
    """Return the depth of a head that faces the camera, in pixels."""
    rows, columns = np.indices(_SHAPE, np.float32) + 0.5
    x = (columns - CHIP_POSE.origin.real) / EYE_DISTANCE
    y = (rows - CHIP_POSE.origin.imag) / EYE_DISTANCE
    between = random.uniform

    def bump(across: float, down: float, width: float, height: float | NDArray) -> Floats:
        return np.exp(-(((abs(x) - across) / width) ** 2) - ((y - down) / height) ** 2)

    width = between(1.15, 1.35) - between(0.05, 0.2) * (y - 0.5).clip(0) ** 2
    dome = 1 - abs(x / width) ** between(2, 2.8) - abs((y - 0.2) / between(1.9, 2.3)) ** 2.5
    depth = between(0.9, 1.3) * np.sqrt(dome.clip(0))
    tip = between(0.44, 0.54)
    nose = bump(0, tip, between(0.14, 0.2), np.where(y < tip, between(0.35, 0.5), 0.14))
    depth += between(0.26, 0.44) * nose + between(0.04, 0.1) * bump(0.2, tip + 0.06, 0.09, 0.09)
    depth -= between(0.08, 0.22) * bump(0.42, -0.02, 0.32, 0.2)  # The eyes' sockets.
    depth += between(0.04, 0.1) * bump(0.48, 0, 0.17, 0.1)  # The eyes.
    depth += between(0, 0.07) * bump(0.4, -0.3, 0.4, 0.12)  # The brows.
    depth += between(0.02, 0.12) * bump(0.58, 0.48, 0.28, 0.3)  # The cheeks.
    depth += between(0.04, 0.1) * (bump(0, 0.9, 0.35, 0.1) + bump(0, 1.13, 0.3, 0.09))  # The lips.
    depth += between(0.03, 0.12) * bump(0, 1.52, 0.3, 0.17)  # The chin.
    depth += 0.012 * clouds(10, random) + 0.002 * clouds(28, random)
    return np.float32(EYE_DISTANCE * depth)


@cache
def shadings() -> list[Floats]:
    """Return made-up heads under one lamp each, by Lambert's law, with the shadows they cast."""
    random, maps = Random(0), []
    while len(maps) < LAMPS:
        depth = _made_up_head(random)
        azimuth, elevation = np.radians([random.uniform(-125, 125), random.uniform(-50, 75)])
        lamp = complex(np.sin(azimuth) * np.cos(elevation), -np.sin(elevation))
        towards = float(np.cos(azimuth) * np.cos(elevation))
        slope_y, slope_x = np.gradient(depth)
        lit = (towards - slope_x * lamp.real - slope_y * lamp.imag).clip(0)
        lit /= np.sqrt(1 + slope_x**2 + slope_y**2)
        for distance in range(2, 50, 2):
            lit *= _shifted(depth, -distance * lamp) < depth + distance * towards + 0.5
        lit = lit ** random.uniform(1, 1.6)  # Cameras differ in their gamma.
        lit = cv2.GaussianBlur(np.float32(lit), (0, 0), log_uniform(0.5, 1.6, random))
        maps.append(lit / max(lit[30:100, 20:76].max(), 0.4))
    return maps


def relit(canvas: Floats, points: Points, random: Random) -> Floats:
    """Light a head by one lamp. The shadows keep only a little of the room's light."""
    nose = points[_NOSE] - (CHIP_POSE.origin + 0.48j * EYE_DISTANCE)
    shading = _shifted(random.choice(shadings()), 0.6 * nose)
    if random.random() < 0.15:  # The shadow of something else.
        shading = shading * (0.7 + 6 * clouds(random.randint(2, 4), random)).clip(0, 1)
    ambient = log_uniform(0.015, 0.22, random) * cv2.exp(0.3 * clouds(3, random))
    if random.random() < 0.5:
        ambient = ambient * (0.5 + random.choice(shadings()))
    even = cv2.blur(canvas, (41, 41)) + 8  # Takes out most of the photo's own light.
    canvas = (
        (canvas / even) ** random.uniform(0.9, 1.5) * (ambient + shading) * random.uniform(100, 260)
    )
    return canvas + log_uniform(0.2, 1.5, random) * _noise(_SHAPE, random)


def infrared(canvas: Floats, points: Points, random: Random) -> Floats:
    """A night camera's own lamp pales skin and hair, falls off quickly, and lights the pupils."""
    rows, columns = np.indices(_SHAPE, np.float32)
    distance = np.hypot(columns - points[_NOSE].real, rows - points[_NOSE].imag)
    canvas = (canvas / (canvas.max() + 1)) ** random.uniform(0.4, 0.8)
    canvas *= random.uniform(40, 200) * np.exp(-((distance / random.uniform(40, 80)) ** 2))
    glint, ring = random.uniform(0, 255), np.exp(2j * np.pi * np.arange(8) / 8)
    for eye in points[_EYES].mean(axis=1):
        _paint(canvas, eye + 1.2 * ring, glint, 0.8)
    return canvas + random.uniform(2, 6) * _noise(_SHAPE, random)


def wear_mask(canvas: Floats, points: Points, random: Random) -> None:
    top = points[_BRIDGE] + random.uniform(0.1, 1) * (points[_NOSE] - points[_BRIDGE])
    (left, right), jaw = points[_CHEEKS] + 1j * random.uniform(-3, 5), points[_JAW]
    outline = [left, top - 4, top + 4, right, jaw[1] + 2, points[_CHIN] + 4j, jaw[0] - 2]
    pleats = cv2.resize(_noise((random.randint(4, 30), random.randint(2, 12)), random), CHIP_SIZE)
    tone = random.uniform(15, 250) * (1 + log_uniform(0.02, 0.2, random) * pleats)
    _paint(canvas, np.array(outline), tone, 1)


def wear_glasses(canvas: Floats, points: Points, random: Random, dark: bool) -> None:
    left, right = points[_EYES].mean(axis=1) + 1j * random.uniform(0, 3)
    ring, squareness = np.exp(2j * np.pi * np.arange(20) / 20), random.uniform(2, 5)
    ring /= (abs(ring.real) ** squareness + abs(ring.imag) ** squareness) ** (1 / squareness)
    width = random.uniform(0.36, 0.46) * abs(right - left)
    lens = width * ring.real + 1j * random.uniform(6, 12) * ring.imag
    tint = random.uniform(0, 40 if dark else 255)
    opacity = random.uniform(0.7, 1) if dark else random.uniform(0, 0.2)
    for eye in (left, right):
        _paint(canvas, eye + lens, tint, opacity)
    rim, (left_ear, right_ear) = np.zeros(_SHAPE, np.uint8), points[_CHEEKS] - 14j
    lines = [left + np.r_[lens, lens[0]], right + np.r_[lens, lens[0]]]
    lines += [np.array([left + width, right - width]) - 2j]
    lines += [np.array([left - width - 2j, left_ear]), np.array([right + width - 2j, right_ear])]
    cv2.polylines(rim, [*map(_fixed, lines)], False, 255, random.choice([1, 1, 2]), cv2.LINE_AA, 4)
    tone = random.uniform(0, 60 if random.random() < 0.8 else 255)
    canvas += rim * np.float32(random.uniform(0.5, 1) / 255) * (tone - canvas)


def _paint(canvas: Floats, outline: Points, tone: float | Floats, opacity: float) -> None:
    shape = cv2.fillPoly(np.zeros(_SHAPE, np.uint8), [_fixed(outline)], 255, cv2.LINE_AA, 4)
    canvas += shape * np.float32(opacity / 255) * (tone - canvas)


def _fixed(points: Points) -> NDArray[np.int32]:
    """Return points as OpenCV draws them, in sixteenths of a pixel."""
    return (np.column_stack([points.real, points.imag]) * 16 - 8).astype(np.int32)


def tightly_cropped(canvas: Floats, random: Random) -> Floats:
    """Keep the inner face, and mirror it outwards as `warp` does where a picture ends."""
    top, bottom, side = random.randint(24, 39), random.randint(10, 26), random.randint(12, 22)
    left, right = side + random.randint(-2, 2), side + random.randint(-2, 2)
    inner = canvas[top:-bottom, left:-right]
    return cv2.copyMakeBorder(inner, top, bottom, left, right, cv2.BORDER_REFLECT)


def _misaligned(canvas: Floats, random: Random) -> Floats:
    """Cut out the face with the errors that a finder makes."""
    step = cmath.exp(complex(random.gauss(0, 0.03), random.gauss(0, 0.03)))
    centre = CHIP_POSE.centre + complex(random.gauss(0, 1), random.gauss(0, 1))
    start = centre - step * ALIGNED_POSE.centre
    matrix = np.array([[step.real, -step.imag, start.real], [step.imag, step.real, start.imag]])
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(canvas, matrix, ALIGNED_SIZE, None, flags, cv2.BORDER_REFLECT)


def _photographed(canvas: Floats, random: Random) -> Floats:
    lens = random.choices(
        ["blurred", "small", "smeared", "sharpened", "true"],
        [BLURRED, SMALL, SMEARED, SHARPENED, 1 - BLURRED - SMALL - SMEARED - SHARPENED],
    )[0]
    if lens == "blurred":
        canvas = cv2.GaussianBlur(canvas, (0, 0), log_uniform(0.7, 4.5, random))
    elif lens == "small":
        scale = log_uniform(0.2, 0.7, random)
        small = cv2.resize(canvas, None, None, scale, scale, cv2.INTER_AREA)
        canvas = cv2.resize(small + 2 * random.random() * _noise(small.shape, random), ALIGNED_SIZE)
    elif lens == "smeared":
        length = random.randrange(3, 11, 2)
        canvas = cv2.blur(canvas, random.choice([(1, length), (length, 1)]))
    elif lens == "sharpened":
        canvas = canvas + random.uniform(0.3, 1.5) * (canvas - cv2.GaussianBlur(canvas, (0, 0), 1))
    canvas = cv2.pow(canvas.clip(0) / 255, log_uniform(0.7, 1.4, random))
    canvas *= 255 * log_uniform(0.7, 1.3, random)
    if random.random() < 0.35:
        canvas += log_uniform(0.5, 6, random) * _noise(canvas.shape, random)
    grey = canvas.clip(0, 255).astype(np.uint8)
    if random.random() < COMPRESSED:
        file = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, random.randint(15, 70)])[1]
        grey = cv2.imdecode(file, cv2.IMREAD_GRAYSCALE)
    return grey.astype(np.float32)
