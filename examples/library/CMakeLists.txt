cmake_minimum_required(VERSION 3.19)
project(squares VERSION 1.0 LANGUAGES CUDA)

# An installed gpuarch, as pip provides it, or else a copy of its source. FetchContent serves too.
find_package(gpuarch 0.3 QUIET)
if(NOT gpuarch_FOUND)
  add_subdirectory(../.. gpuarch)
endif()

# What to build for where the person who builds gives no list, names no GPU and has none.
set(GPUARCH_FALLBACK 7.5+)
include(GpuArchDetect)

add_library(squares SHARED src/squares.cu)
target_include_directories(squares PUBLIC src)
set_target_properties(squares PROPERTIES WINDOWS_EXPORT_ALL_SYMBOLS ON)
gpuarch_check(squares)

if(SKBUILD)
  install(TARGETS squares LIBRARY DESTINATION squares RUNTIME DESTINATION squares)
else()
  install(TARGETS squares)
  install(FILES src/squares.h TYPE INCLUDE)
endif()
