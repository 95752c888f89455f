import cupy
from cupyx.scipy import sparse
from report import report

cupy.random.seed(0)
results = {}
for dtype in ("float32", "float64"):
    matrix = cupy.random.standard_normal((256, 256), dtype=dtype)
    whole = matrix.round() * (matrix > 1)
    results |= {
        f"random {dtype}": matrix,
        f"product {dtype}": matrix @ matrix,
        f"svd {dtype}": cupy.linalg.svd(matrix)[1],
        f"inverse {dtype}": cupy.linalg.inv(matrix),
        f"fft {dtype}": cupy.fft.fft2(matrix[:, :250]),
        f"sparse {dtype}": sparse.csr_matrix(whole) @ whole,
        f"sort {dtype}": cupy.sort(matrix.ravel()),
        f"sum {dtype}": whole.cumsum(),
    }
results["half product"] = matrix.astype("float16") @ matrix.astype("float16")
results["generator"] = cupy.random.default_rng(0).standard_normal(10000)
report({name: array.get() for name, array in results.items()})
