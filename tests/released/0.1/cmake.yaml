# The CMake module of release 0.1. `body` follows project(demo C) and `defines` go on the command
# line. `gives` holds CMake expressions with their values at the end, or is false where it fails.
- defines: [GPUARCH_INVENTORY=cluster.yaml]
  gives:
    ${CMAKE_CUDA_ARCHITECTURES}: 75-real;80-real;90
    ${TORCH_CUDA_ARCH_LIST}: 7.5;8.0;9.0+PTX
- defines: [GPUARCH_GPUS=A100;A10, GPUARCH_DRIVER=580.95.05, GPUARCH_MINIMAL=ON, GPUARCH_PTX=none]
  gives:
    ${GPUARCH_GENCODE}: -gencode=arch=compute_80,code=sm_80
- defines: [GPUARCH_INVENTORY=cluster.yaml, GPUARCH_SELECT=hopper, GPUARCH_REQUIRE=bf16;wgmma]
  gives:
    ${TORCH_CUDA_ARCH_LIST}: 9.0a
- defines: [GPUARCH_GPUS=H100, GPUARCH_VARIANT=specific, GPUARCH_VERIFY=none, GPUARCH_PTX=none]
  gives:
    ${GPUARCH_GENCODE}: -gencode=arch=compute_90a,code=sm_90a
- defines: [GPUARCH_GPUS=A100, GPUARCH_LOCAL=ON, GPUARCH_TORCH=2.9, GPUARCH_KERNEL=kernel.cu]
  gives:
    ${CMAKE_CUDA_ARCHITECTURES}: 80-real;90
- defines: [GPUARCH_GPUS=V100;A100]
  gives: false
- defines: [GPUARCH_GPUS=V100;A100, GPUARCH_ALLOW_UNCOVERED=ON]
  gives:
    ${CMAKE_CUDA_ARCHITECTURES}: "80"
- defines: [GPUARCH_GPUS=V100;A100, GPUARCH_ALLOW_UNCOVERED=ON, GPUARCH_STRICT=ON]
  gives: false
- defines: [GPUARCH_GPUS=A100;H100, CMAKE_CUDA_ARCHITECTURES=80;86;90]
  gives:
    ${CMAKE_CUDA_ARCHITECTURES}: 80;86;90
- defines: [GPUARCH_GPUS=A100;H100, CMAKE_CUDA_ARCHITECTURES=90]
  gives: false
- defines: [GPUARCH_GPUS=A100;H100, TORCH_CUDA_ARCH_LIST=9.0]
  gives: false
- defines: [GPUARCH_GPUS=H100, GPUARCH_EXECUTABLE=/missing/gpuarch]
  gives: false
- defines: [GPUARCH_INVENTORY=cluster.yaml]
  body: |
    add_executable(one main.c)
    add_executable(two main.c)
    gpuarch_target_architectures(one INVENTORY cluster.yaml SELECT hopper REQUIRE wgmma
                                 VARIANT specific VERIFY compile KERNEL kernel.cu)
    gpuarch_target_architectures(two GPUS V100 A100 A10 DRIVER 580 LOCAL PTX none MINIMAL
                                 ALLOW_UNCOVERED)
    gpuarch_check(one)
    gpuarch_check(two ALLOW_PARTIAL)
    get_target_property(of_one one CUDA_ARCHITECTURES)
    get_target_property(of_two two CUDA_ARCHITECTURES)
  gives:
    ${of_one}: 90a-real
    ${of_two}: 80-real;90-real
- defines: [GPUARCH_INVENTORY=cluster.yaml]
  body: |
    add_executable(one main.c)
    gpuarch_target_architectures(one GPUS V100 A100 ALLOW_UNCOVERED STRICT)
  gives: false
