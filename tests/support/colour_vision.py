"""How colours look to people who lack one kind of cone, and how they stand out from a background."""

from itertools import combinations

import numpy as np

# Machado, Oliveira and Fernandes (2009), at full severity. They act on linear RGB.
VISIONS = {
    "usual": np.eye(3),
    "protan": [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216], [-0.003882, -0.048116, 1.051998]],
    "deutan": [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.011820, 0.042940, 0.968881]],
    "tritan": [[1.255528, -0.076749, -0.178779], [-0.078411, 0.930809, 0.147602], [0.004733, 0.691367, 0.303900]],
}
_TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def _linear(colour):
    encoded = np.array(list(bytes.fromhex(colour[1:]))) / 255
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


def _lab(colour, vision):
    relative = _TO_XYZ @ np.clip(np.dot(vision, _linear(colour)), 0, 1) / _TO_XYZ.sum(axis=1)
    x, y, z = np.where(relative > (6 / 29) ** 3, np.cbrt(relative), relative / (3 * (6 / 29) ** 2) + 4 / 29)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def least_distance(colours):
    """CIELAB's ΔE of the closest pair, under the worst vision. About 2 is just noticeable."""
    return min(
        float(np.linalg.norm(_lab(one, vision) - _lab(other, vision)))
        for vision in VISIONS.values()
        for one, other in combinations(colours, 2)
    )


def contrast(one, other):
    """WCAG's ratio. It asks for 4.5 in text, and 3 in graphics."""
    darker, lighter = sorted(float(_TO_XYZ[1] @ _linear(colour)) for colour in (one, other))
    return (lighter + 0.05) / (darker + 0.05)
