# What release 0.2 added to the CMake module, in the form of 0.1/cmake.yaml. The cases that need
# CUDA targets are in builds.yaml.
- defines: [GPUARCH_GPUS=H100, GPUARCH_EXECUTABLE=/missing/gpuarch, GPUARCH_OPTIONAL=ON]
  body: |
    add_executable(one main.c)
    gpuarch_target_architectures(one GPUS A100)
    gpuarch_check(one)
    get_target_property(of_one one CUDA_ARCHITECTURES)
  gives:
    ${CMAKE_CUDA_ARCHITECTURES}: ""
    ${of_one}: of_one-NOTFOUND
- defines: []
  files:
    ../home/.config/gpuarch/gpuarch.yaml: "groups: [{gpu: L4}]"
    ../sysroot/etc/gpuarch/gpuarch.yaml: "groups: [{gpu: T4}]"
  gives:
    ${CMAKE_CUDA_ARCHITECTURES}: "89"
- defines: [GPUARCH_GPUS=A100, CMAKE_CUDA_ARCHITECTURES=native]
  gives: false
- defines: [GPUARCH_GPUS=A100, CMAKE_CUDA_ARCHITECTURES=OFF]
  gives:
    ${CMAKE_CUDA_ARCHITECTURES}: "OFF"
    ${TORCH_CUDA_ARCH_LIST}: 8.0+PTX
    ${GPUARCH_GENCODE}: -gencode=arch=compute_80,code=sm_80;-gencode=arch=compute_80,code=compute_80
- defines: [GPUARCH_GPUS=A100;H100, TORCH_CUDA_ARCH_LIST=8.0;8.6;9.0]
  gives:
    ${TORCH_CUDA_ARCH_LIST}: 8.0;8.6;9.0
