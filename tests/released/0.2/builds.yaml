# Builds with a real nvcc, CMake and make, with the status and the output that release 0.2 gave.
# kernel.cu holds one kernel, and $MODULES is the folder of GpuArchDetect.cmake.
- name: exec passes a build that takes the plan, and the same build when it is up to date
  files:
    Makefile: |
      kernel.o: kernel.cu
      	nvcc $(NVCC_GENCODE) -c kernel.cu
  run: |
    gpuarch exec -g A100,H100 --driver 580 --strict -- make
    gpuarch exec -g A100,H100 --driver 580 -- make
  status: 0
- name: exec fails a fixed list, also when it is up to date, and --force mends it
  files:
    Makefile: |
      kernel.o: kernel.cu
      	nvcc -arch=sm_90 -c kernel.cu
  run: |
    gpuarch exec -g A100,H100 -- make -s || echo $?
    gpuarch exec -g A100,H100 -- make -s || echo $?
    gpuarch exec -g A100,H100 --force -- make -s -B
    gpuarch check -g A100,H100 --driver 580 --strict kernel.o >&2
  status: 0
  prints: "1\n1"
- name: --force=narrow only drops targets
  run: |
    gpuarch exec -g A100 --force=narrow -- nvcc -c kernel.cu \
        -gencode=arch=compute_75,code=sm_75 -gencode=arch=compute_80,code=sm_80
    for gpu in T4 A100; do gpuarch check -g $gpu kernel.o >&2 && echo $gpu; done
  status: 0
  prints: A100
- name: a target with a list of its own fails, unless it is exempt or forced
  files:
    CMakeLists.txt: |
      cmake_minimum_required(VERSION 3.19)
      project(demo CUDA)
      include(GpuArchDetect)
      add_library(own STATIC kernel.cu)
      set_target_properties(own PROPERTIES CUDA_ARCHITECTURES 90)
  run: |
    cmake -B build "-DCMAKE_MODULE_PATH=$MODULES" "-DGPUARCH_GPUS=A100;H100" >&2 || echo $?
    cmake -B build -DGPUARCH_UNCHECKED_TARGETS=own >&2
    cmake -B build -DGPUARCH_UNCHECKED_TARGETS= -DGPUARCH_FORCE=ON >&2
    cmake --build build >&2
    gpuarch check -g A100,H100 build/libown.a >&2
  status: 0
  prints: "1"
- name: CMAKE_PROJECT_INCLUDE brings the module in, and it takes the fleet of exec
  files:
    CMakeLists.txt: |
      cmake_minimum_required(VERSION 3.19)
      project(demo CUDA)
      add_library(plain STATIC kernel.cu)
      file(WRITE "${CMAKE_BINARY_DIR}/flags" "${GPUARCH_GENCODE}")
  run: |
    gpuarch exec -g A10 -- cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
        "-DCMAKE_PROJECT_INCLUDE=$MODULES/GpuArchDetect.cmake" >&2
    cat build/flags
    gpuarch check -g A10 --nvcc "$(command -v nvcc)" build/compile_commands.json >&2
  status: 0
  prints: -gencode=arch=compute_86,code=sm_86;-gencode=arch=compute_86,code=compute_86
- name: exec gives a project that it recognises the project's own option
  files:
    CMakeLists.txt: |
      cmake_minimum_required(VERSION 3.19)
      project(bitsandbytes NONE)
      file(WRITE "${CMAKE_BINARY_DIR}/list" "${COMPUTE_CAPABILITY}")
  run: |
    gpuarch exec -g A100,H100 -- cmake -B build >&2
    cat build/list
  status: 0
  prints: 80;90
