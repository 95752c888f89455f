import os

# XLA otherwise times several algorithms, and may pick another in each run.
os.environ["XLA_FLAGS"] = "--xla_gpu_autotune_level=0 --xla_gpu_deterministic_ops=true"
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

import jax
from jax import numpy
from report import report

assert jax.default_backend() == "gpu"
key = jax.random.key(0)
matrix = jax.random.normal(key, (256, 256))
image, weight = jax.random.normal(key, (4, 16, 32, 32)), jax.random.normal(key, (16, 16, 3, 3))
results = {
    "random": matrix,
    "convolution": jax.lax.conv(image, weight, (1, 1), "SAME"),
    "svd": numpy.linalg.svd(matrix)[1],
    "solve": numpy.linalg.solve(matrix, matrix.T),
    "fft": numpy.fft.fft2(matrix),
    "sort": numpy.sort(matrix.ravel()),
    "top": jax.lax.top_k(matrix.ravel(), 8)[0],
}
for dtype in ("float32", "float16", "bfloat16"):
    results[f"product {dtype}"] = (matrix.astype(dtype) @ matrix.astype(dtype)).astype("float32")
report(results)
