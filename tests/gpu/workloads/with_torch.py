import os

import torch
from report import report
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

torch.manual_seed(0)
torch.backends.cudnn.deterministic = True
HALVES = (torch.float16, torch.bfloat16)
results = {}


def random(*shape, dtype=torch.float32):
    return torch.randn(*shape, device="cuda").to(dtype)


def keep(name, tensor):
    wide = torch.complex128 if tensor.is_complex() else torch.float64
    results[name] = tensor.detach().to(wide).resolve_conj().cpu().numpy()


for dtype in (torch.float64, torch.float32, *HALVES, torch.complex64, torch.complex128):
    for rows, inner, columns in ((1, 512, 512), (33, 65, 127), (2048, 1024, 2048)):
        product = random(rows, inner, dtype=dtype) @ random(inner, columns, dtype=dtype)
        keep(f"product {dtype} {rows}", product)
    keep(f"batch {dtype}", random(8, 64, 64, dtype=dtype) @ random(8, 64, 64, dtype=dtype))
for dtype in (torch.float32, *HALVES):
    operands = [random(*shape, dtype=dtype) for shape in ((256, 512), (128, 512), (128,))]
    keep(f"linear {dtype}", functional.linear(*operands))
torch.backends.cuda.matmul.allow_tf32 = True
keep("product tf32", random(1024, 1024) @ random(1024, 1024))
keep("product int8", torch._int_mm(*((random(256, 256) * 20).to(torch.int8) for _ in "ab")))
if torch.cuda.get_device_capability() >= (8, 9):
    a, b = (random(256, 256, dtype=torch.float8_e4m3fn) for _ in "ab")
    one = torch.ones((), device="cuda")
    keep("product fp8", torch._scaled_mm(a, b.t(), one, one, out_dtype=torch.bfloat16))

for dtype in (torch.float64, torch.float32, *HALVES):
    for layout in (torch.contiguous_format, torch.channels_last):
        for size, groups in ((1, 1), (3, 1), (3, 32), (7, 1)):
            image = random(8, 32, 56, 56, dtype=dtype).to(memory_format=layout).requires_grad_()
            weight = random(64, 32 // groups, size, size, dtype=dtype).requires_grad_()
            output = functional.conv2d(image, weight, groups=groups)
            output.backward(torch.randn_like(output))
            for part, tensor in (("out", output), ("in", image.grad), ("weight", weight.grad)):
                keep(f"convolution {dtype} {layout} {size} {groups} {part}", tensor)
keep("convolution 3d", functional.conv3d(random(2, 8, 16, 16, 16), random(8, 8, 3, 3, 3)))
keep("batch norm", torch.nn.BatchNorm2d(32).cuda()(random(8, 32, 28, 28)))
keep("lstm", torch.nn.LSTM(64, 128, 2).cuda()(random(20, 8, 64))[0])

for dtype in (torch.float32, torch.float64):
    matrix = random(200, 200, dtype=dtype)
    positive = matrix @ matrix.t() + 200 * torch.eye(200, device="cuda")
    keep(f"svd {dtype}", torch.linalg.svd(matrix)[1])
    keep(f"qr {dtype}", torch.linalg.qr(matrix)[1])
    keep(f"eigh {dtype}", torch.linalg.eigh(positive)[0])
    keep(f"cholesky {dtype}", torch.linalg.cholesky(positive))
    keep(f"solve {dtype}", torch.linalg.solve(positive, matrix))
    for length in (64, 127, 1000, 4096, 10007, 3**9, 1 << 20):
        spectrum = torch.fft.rfft(random(2, length, dtype=dtype))
        keep(f"fft {dtype} {length}", spectrum)
        keep(f"inverse fft {dtype} {length}", torch.fft.ifft(spectrum))
    keep(f"fft 3d {dtype}", torch.fft.fftn(random(30, 64, 17, dtype=dtype)))
    # Whole numbers add up alike in any order.
    sparse = (matrix.round() * (matrix > 1)).to_sparse_csr()
    keep(f"sparse by dense {dtype}", sparse @ matrix.round())
    keep(f"sparse by sparse {dtype}", (sparse @ sparse).to_dense())
keep("fft half", torch.view_as_real(torch.fft.rfft(random(4, 1024, dtype=torch.float16))))
# Loaded eagerly, cuSPARSELt takes minutes to start, slimmed or not.
if torch.backends.cusparselt.is_available() and os.environ["CUDA_MODULE_LOADING"] == "LAZY":
    mask = torch.tensor([0, 0, 1, 1], device="cuda").tile(256, 64)
    packed = torch._cslt_compress(random(256, 256, dtype=torch.float16) * mask)
    keep("sparse 2:4", torch._cslt_sparse_mm(packed, random(256, 256, dtype=torch.float16)))

for name in ("FLASH_ATTENTION", "EFFICIENT_ATTENTION", "CUDNN_ATTENTION", "MATH"):
    for dtype in HALVES:
        with sdpa_kernel(getattr(SDPBackend, name)):
            operands = [random(2, 8, 256, 64, dtype=dtype) for _ in "qkv"]
            keep(f"{name} {dtype}", functional.scaled_dot_product_attention(*operands))

keep("random", torch.rand(10000, device="cuda"))
keep("permutation", torch.randperm(10000, device="cuda"))
keep("sort", random(100000).sort()[0])

torch.distributed.init_process_group(
    "nccl", store=torch.distributed.HashStore(), rank=0, world_size=1
)
reduced = random(4096)
# A plain sum over one rank launches no kernel.
torch.distributed.all_reduce(reduced, torch.distributed._make_nccl_premul_sum(2.0))
keep("nccl", reduced)
torch.distributed.destroy_process_group()
report(results)
