"""Moves numpy's arrays to and from the engine's files, with one copy at most."""

import io
import mmap
import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from ..files import Json
from .scratch import LARGE_BYTES

Array = NDArray[Any]
MOST_THREADS = 16


def _copy_in_parallel(target: Array, source: Array) -> None:
    if source.flags.c_contiguous:
        target, source = target.reshape(-1), source.reshape(-1)
    threads = min(os.cpu_count() or 1, MOST_THREADS)
    axis = next((axis for axis, side in enumerate(source.shape) if side >= threads), 0)
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(np.copyto, np.array_split(target, threads, axis), np.array_split(source, threads, axis)))


def write_array(file: BinaryIO, array: Array) -> None:
    """As .npy, little-endian and in C order, whatever the array is."""
    dtype = array.dtype.newbyteorder("<")
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": dtype.str, "fortran_order": False, "shape": array.shape})
    file.write(header.getvalue())
    if array.nbytes < LARGE_BYTES:
        file.write(np.ascontiguousarray(array, dtype).tobytes())
        return
    file.truncate(header.tell() + array.nbytes)
    mapped = mmap.mmap(file.fileno(), 0)  # it goes with the last array that uses it
    _copy_in_parallel(np.ndarray(array.shape, dtype, mapped, header.tell()), array)


def read_array(file: BinaryIO, field: Json) -> Array:
    """`field` is an entry of the worker's index of outputs."""
    dtype = np.dtype(f"<{field['type'][0]}{int(field['type'][1:]) // 8}")
    count = int(np.prod(field["shape"]))
    if count * dtype.itemsize < LARGE_BYTES or os.name == "nt":  # Windows cannot remove a file that is mapped
        file.seek(field["offset"])
        return np.fromfile(file, dtype, count).reshape(field["shape"])
    mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    return np.ndarray(field["shape"], dtype, mapped, field["offset"])
