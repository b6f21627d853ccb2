"""The jobs beside this file, in CuPy: baseline.py main | square-numpy N | square-device N."""

import sys
from pathlib import Path
from types import ModuleType

import cupy
import numpy


def load(source: str) -> cupy.RawModule:
    return cupy.RawModule(code=Path(__file__).with_name(source).read_text())


def write_global(module: cupy.RawModule, name: str, values: numpy.ndarray) -> None:
    cupy.ndarray(values.shape, values.dtype, module.get_global(name)).set(values)


def main_job() -> bool:
    module = load("globals.cu")
    a = numpy.arange(64, dtype=numpy.float32)
    on_a, on_b = cupy.asarray(a), cupy.zeros(64, numpy.float32)
    module.get_function("copy_floats")((1,), (64,), (on_a, on_b))
    copied = numpy.array_equal(on_b.get(), a)

    table = numpy.arange(16, dtype=numpy.float32) * 1000
    write_global(module, "offset", numpy.array([42], numpy.float32))
    write_global(module, "table", table)
    module.get_function("add_globals")((1,), (64,), (on_a, on_b))
    return copied and numpy.array_equal(on_b.get(), a + 42 + numpy.tile(table, 4))


def square(count: int, judge: ModuleType) -> bool:
    """Fills and checks with judge, which is numpy or cupy."""
    x = judge.arange(count, dtype=numpy.float32)
    on_y = cupy.empty(count, numpy.float32)
    kernel = load("kernels.cu").get_function("square")
    kernel(((count + 255) // 256,), (256,), (cupy.asarray(x), on_y, numpy.uint64(count)))
    return bool(judge.array_equal(on_y if judge is cupy else on_y.get(), x * x))


if __name__ == "__main__":
    mode = sys.argv[1]
    judges = {"square-numpy": numpy, "square-device": cupy}
    if not (main_job() if mode == "main" else square(int(sys.argv[2]), judges[mode])):
        sys.exit("the result is wrong")
