cmake_minimum_required(VERSION 3.18)
project(hello CUDA)

find_package(gpuarch REQUIRED)
include(GpuArchDetect)

add_executable(hello hello.cu)
gpuarch_check(hello)
