from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(
    name="arch_demo",
    ext_modules=[CUDAExtension("arch_demo", ["arch_demo.cu"])],
    cmdclass={"build_ext": BuildExtension},
)
