import os

import gpuarch
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

# The list of the person who builds comes first, then a named fleet, then the visible GPUs.
if not os.environ.get("TORCH_CUDA_ARCH_LIST"):
    os.environ["TORCH_CUDA_ARCH_LIST"] = gpuarch.flags("torch", fallback="7.5+")

setup(
    name="arch_demo",
    ext_modules=[CUDAExtension("arch_demo", ["arch_demo.cu"])],
    cmdclass={"build_ext": BuildExtension},
)
