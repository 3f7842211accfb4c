"""Writes source.npy and, with NumPy alone, the blurred.npy that the shader must reproduce."""

from pathlib import Path

import numpy as np

HEIGHT, WIDTH = 60, 100

source = np.random.default_rng(1).integers(0, 256, (HEIGHT, WIDTH, 4), dtype=np.uint8)
padded = np.pad(source.astype(float), ((1, 1), (1, 1), (0, 0)), mode="edge")
blurred = np.mean([padded[y : y + HEIGHT, x : x + WIDTH] for y in range(3) for x in range(3)], axis=0)
np.save(Path(__file__).with_name("source.npy"), source)
np.save(Path(__file__).with_name("blurred.npy"), blurred.round().astype(np.uint8))
