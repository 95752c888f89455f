#[=[
include(GpuArchDetect) sets these for the GPUs that the project must run on:

  CMAKE_CUDA_ARCHITECTURES   unless the user chose a list, which is checked instead
  GPUARCH_GENCODE            the same, as a list of -gencode flags
  TORCH_CUDA_ARCH_LIST       the same, for find_package(Torch)

It may come before or after project() and enable_language(CUDA). The GPUs are those of the variables
GPUARCH_GPUS and GPUARCH_INVENTORY; else of the project's, the user's or the site's gpuarch.yaml;
else the visible ones. When configuring ends, it judges the architectures that each target really
has; GPUARCH_FORCE overrides them. It also defines gpuarch_target_architectures() and
gpuarch_check().
#]=]

if(CMAKE_VERSION VERSION_LESS 3.18)
  message(FATAL_ERROR "GpuArchDetect needs CMake 3.18 or newer")
endif()
cmake_policy(PUSH)
cmake_policy(VERSION 3.18...3.31)

include("${CMAKE_CURRENT_LIST_DIR}/gpuarch/options.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/gpuarch/inventories.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/gpuarch/tool.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/gpuarch/json.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/gpuarch/run.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/gpuarch/user_list.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/gpuarch/project.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/gpuarch/expressions.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/gpuarch/targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/gpuarch/force.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/gpuarch/describe.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/gpuarch/findcuda.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/gpuarch/unseen.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/gpuarch/judge.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/gpuarch/gpuarch_target_architectures.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/gpuarch/gpuarch_check.cmake")

_gpuarch_declare_options()
_gpuarch_remember_environment()
_gpuarch_set_project_variables()

cmake_policy(POP)
