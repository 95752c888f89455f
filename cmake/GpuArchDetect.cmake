#[=[
include(GpuArchDetect) sets these for the GPUs that the project must run on:

  CMAKE_CUDA_ARCHITECTURES   for the targets that are made afterwards
  GPUARCH_GENCODE            the same, as a list of -gencode flags
  TORCH_CUDA_ARCH_LIST       the same, for find_package(Torch)

It may come before or after project() and enable_language(CUDA). It takes the first of these: the
list of the person who configures, or of a parent project; a fleet that GPUARCH_GPUS or an inventory
names; the visible GPUs; GPUARCH_FALLBACK. Afterwards it judges the architectures that each target
really has. It also defines gpuarch_target_architectures() and gpuarch_check().
#]=]

if(CMAKE_VERSION VERSION_LESS 3.18)
  message(FATAL_ERROR "GpuArchDetect needs CMake 3.18 or newer")
endif()
cmake_policy(PUSH)
cmake_policy(VERSION 3.18...3.31)

# Several libraries of one build may each bring a copy. The first one serves them all, so every
# release must keep the name of this function.
if(NOT COMMAND _gpuarch_on_include)
  include("${CMAKE_CURRENT_LIST_DIR}/gpuarch/options.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/gpuarch/fleet.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/gpuarch/tool.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/gpuarch/tool_build.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/gpuarch/run.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/gpuarch/user_list.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/gpuarch/project.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/gpuarch/targets.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/gpuarch/force.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/gpuarch/describe.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/gpuarch/findcuda.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/gpuarch/unseen.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/gpuarch/judge.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/gpuarch/functions.cmake")
endif()
_gpuarch_on_include()

cmake_policy(POP)
