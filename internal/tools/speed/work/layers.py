"""The jobs for layers.cu, as others would do them: layers.py product | attention | softmax | bare-product | tune, then N."""

import sys
import time
from pathlib import Path

import numpy

SOURCE = Path(__file__).with_name("layers.cu").read_text()
TILE = {"ROWS": 64, "COLUMNS": 64, "DEPTH": 16, "DOWN": 4, "ACROSS": 4}
SPACE = {"ROWS": [32, 64, 128], "COLUMNS": [32, 64, 128], "DEPTH": [8, 16, 32], "DOWN": [4, 8], "ACROSS": [4, 8]}
RANDOM = numpy.random.default_rng(0)


def launch(name: str, grid: tuple[int, ...], block: int, inputs: list[numpy.ndarray], length: int) -> numpy.ndarray:
    import cupy

    kernel = cupy.RawKernel(SOURCE, name, options=tuple(f"-D{key}={value}" for key, value in TILE.items()))
    out = cupy.empty(inputs[0].shape, numpy.float32)
    kernel(grid, (block,), (out, *map(cupy.asarray, inputs), numpy.int32(length)))
    return out.get()


def matrices(n: int) -> list[numpy.ndarray]:
    return list(2 * RANDOM.random((2, n, n), numpy.float32) - 1)


def product(n: int) -> bool:
    a, b = matrices(n)
    return numpy.allclose(launch("product", (n // 64, n // 64), 256, [a, b], n), a.astype(float) @ b.astype(float), 0, 1e-3)


def attention(n: int) -> bool:
    queries, keys, values = RANDOM.standard_normal((3, 8, n, 64), numpy.float32)
    out = launch("attention", (n, 8), 32, [queries, keys, values], n)
    weights = numpy.exp(queries.astype(float) @ keys.astype(float).transpose(0, 2, 1) / 8)
    return numpy.allclose(out, weights @ values.astype(float) / weights.sum(-1, keepdims=True), 0, 1e-4)


def softmax(n: int) -> bool:
    x = 3 * RANDOM.standard_normal((n, 8192), numpy.float32)
    powers = numpy.exp(x, dtype=float)
    return numpy.allclose(launch("softmax", (n,), 32, [x], 8192), powers / powers.sum(-1, keepdims=True), 1e-4, 0)


def bare_product(n: int) -> bool:
    """Prints the seconds that the product alone takes."""
    a, b = (matrix.astype(float) for matrix in matrices(n))
    began = time.perf_counter()
    c = a @ b
    print(time.perf_counter() - began, end="")
    return c.any()


def tune(n: int) -> bool:
    """Kernel Tuner goes through the whole space, and checks each candidate."""
    import kernel_tuner

    a, b = matrices(n)
    expected = (a.astype(float) @ b.astype(float)).astype(numpy.float32)
    results, _ = kernel_tuner.tune_kernel(
        "product", SOURCE, (n, n), [numpy.zeros_like(a), a, b, numpy.int32(n)], SPACE | {"block_size_x": [16, 32, 64, 128, 256, 512, 1024]},
        grid_div_x=["COLUMNS"], grid_div_y=["ROWS"], restrictions=["block_size_x * DOWN * ACROSS == ROWS * COLUMNS"],
        answer=[expected, None, None, None], atol=1e-3, lang="cupy", quiet=True,
    )
    return len(results) == 108


if __name__ == "__main__":
    work = {"product": product, "attention": attention, "softmax": softmax, "bare-product": bare_product, "tune": tune}
    if not work[sys.argv[1]](int(sys.argv[2])):
        sys.exit("the result is wrong")
