// arch_demo.architecture() returns the __CUDA_ARCH__ of the code that ran.
#include <ATen/ops/zeros.h>
#include <pybind11/pybind11.h>

__global__ void store(int *out) {
#ifdef __CUDA_ARCH__
    *out = __CUDA_ARCH__;
#endif
}

int architecture() {
    at::Tensor out = at::zeros({1}, at::TensorOptions(at::kCUDA).dtype(at::kInt));
    store<<<1, 1>>>(out.data_ptr<int>());
    return out.item<int>();
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) {
    module.def("architecture", &architecture);
}
