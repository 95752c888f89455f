# find_package(gpuarch) makes include(GpuArchDetect) work.
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")
