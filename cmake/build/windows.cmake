# What gpuarch.exe needs beyond the program for Linux.

target_include_directories(gpuarch_core PUBLIC src/os/windows/include)
target_compile_definitions(gpuarch_core PUBLIC _WIN32_WINNT=0x0A00 WIN32_LEAN_AND_MEAN NOGDI
                                               _CRT_SECURE_NO_WARNINGS)
target_link_libraries(gpuarch_core PUBLIC advapi32 bcrypt shell32)

# The stack is as large as on Linux, since the readers keep their blocks on it.
set(stack_size 8388608)
if(MSVC)
  target_sources(gpuarch PRIVATE src/os/windows/gpuarch.manifest)
  target_link_options(gpuarch PRIVATE /STACK:${stack_size})
else()
  enable_language(RC)
  target_sources(gpuarch PRIVATE src/os/windows/gpuarch.rc)
  target_link_options(gpuarch PRIVATE -static -Wl,--stack,${stack_size})
endif()
