cmake_minimum_required(VERSION 3.18...3.31)

# Under FetchContent or add_subdirectory, only offer the module: it builds the tool apart, so that
# the project's languages, flags and toolchain play no part.
if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  include(cmake/build/offer_module.cmake)
  return()
endif()

file(STRINGS VERSION version)
project(gpuarch VERSION ${version} LANGUAGES C
        DESCRIPTION "CUDA architecture flags for the GPUs that your code must run on")

option(GPUARCH_BUILD_TESTS "Build the tests, which need cmocka and pytest" OFF)
option(GPUARCH_WERROR "Treat compiler warnings as errors" OFF)
option(GPUARCH_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(GPUARCH_FUZZ "Link the fuzz targets with libFuzzer; needs clang" OFF)
option(GPUARCH_QUICK_BUILD "Build the program alone, in the least time and unoptimised" OFF)
option(GPUARCH_BUNDLE "Compile the libraries that unpack files into the program" OFF)

if(GPUARCH_QUICK_BUILD)
  set(CMAKE_BUILD_TYPE None) # a type with no flags
elseif(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_MSVC_RUNTIME_LIBRARY "MultiThreaded$<$<CONFIG:Debug>:Debug>")
if(CMAKE_C_COMPILER_ID STREQUAL "MSVC" AND MSVC_VERSION LESS 1939)
  message(FATAL_ERROR "gpuarch needs Visual Studio 2022 17.9 or newer, which has __typeof__.")
endif()

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
if(GPUARCH_SANITIZE OR GPUARCH_FUZZ)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_definitions(GPUARCH_SANITIZE)
endif()

include(cmake/build/pinned_source.cmake)
include(cmake/build/libyaml.cmake)

if(MSVC)
  add_compile_options(/W3 /utf-8 $<$<BOOL:${GPUARCH_WERROR}>:/WX>)
elseif(NOT GPUARCH_QUICK_BUILD)
  # Rows of the built-in tables leave out the fields that are zero. MSVC has no variable arrays.
  set(warnings -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes
               -Wmissing-prototypes -Wno-missing-field-initializers -Wvla
               $<$<BOOL:${GPUARCH_WERROR}>:-Werror>)
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:${warnings}>")
endif()

# A copy in a user's tree may lie under a path that holds the characters of a pattern.
string(REGEX REPLACE "([][*?])" "[\\1]" top "${PROJECT_SOURCE_DIR}")
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${top}/data/*.tsv"
     "${top}/kernels/*.cu")
add_custom_command(
  OUTPUT "${PROJECT_BINARY_DIR}/embedded_files.c"
  COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${PROJECT_BINARY_DIR}/embedded_files.c"
          "-DFILES=${embedded}" -P cmake/build/embed.cmake
  DEPENDS ${embedded} cmake/build/embed.cmake
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  COMMENT "Embedding data/ and kernels/"
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${top}/src/*.c")
list(FILTER sources EXCLUDE REGEX "/src/cli/main\\.c$")
if(WIN32)
  list(FILTER sources EXCLUDE REGEX "/src/os/posix/[^/]*$")
else()
  list(FILTER sources EXCLUDE REGEX "/src/os/windows/[^/]*$")
endif()
add_library(gpuarch_core STATIC ${sources} "${PROJECT_BINARY_DIR}/embedded_files.c")
target_include_directories(gpuarch_core PUBLIC src)
target_compile_definitions(gpuarch_core PUBLIC GPUARCH_VERSION="${PROJECT_VERSION}")
target_compile_options(gpuarch_core PUBLIC ${sanitizers}
                                           $<$<BOOL:${GPUARCH_FUZZ}>:-fsanitize=fuzzer-no-link>)
target_link_options(gpuarch_core PUBLIC ${sanitizers})
target_link_libraries(gpuarch_core PUBLIC gpuarch_yaml ${CMAKE_DL_LIBS})

add_executable(gpuarch src/cli/main.c)
target_link_libraries(gpuarch PRIVATE gpuarch_core)
set_target_properties(gpuarch PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}>")
if(WIN32)
  include(cmake/build/windows.cmake)
endif()
if(WIN32 OR GPUARCH_BUNDLE)
  include(cmake/build/bundle.cmake)
endif()
if(GPUARCH_QUICK_BUILD)
  include(cmake/build/large_units.cmake)
endif()

# A copy in a user's tree may leave these folders out.
if(EXISTS "${PROJECT_SOURCE_DIR}/packaging" AND NOT GPUARCH_QUICK_BUILD)
  include(cmake/build/install.cmake)
endif()
if(GPUARCH_BUILD_TESTS OR GPUARCH_FUZZ)
  enable_testing()
  add_subdirectory(tests)
endif()
