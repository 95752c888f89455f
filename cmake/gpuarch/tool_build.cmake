# Builds the gpuarch program from the source beside this module, once for each user. The functions
# read `source` and `file_name` from the caller's scope, and may set `obstacle` there.
#
# The user's cache keeps the program under the stamp of its source. Each build folder runs a copy of
# its own, so the cache may be deleted at any time, and may lie where nothing can be run.

# Sets `result` to a text that changes with the source, and with the kind of machine.
function(_gpuarch_source_stamp result)
  get_property(stamp GLOBAL PROPERTY _GPUARCH_SOURCE_STAMP)
  if(NOT stamp)
    _gpuarch_literal_glob("${source}" top)
    file(GLOB_RECURSE names RELATIVE "${source}" "${top}/src/*" "${top}/data/*" "${top}/kernels/*"
         "${top}/cmake/build/*")
    set(hashes "")
    foreach(name IN LISTS names ITEMS CMakeLists.txt VERSION)
      file(MD5 "${source}/${name}" hash)
      string(APPEND hashes "${name} ${hash}\n")
    endforeach()
    cmake_host_system_information(RESULT processor QUERY OS_PLATFORM)
    string(SHA256 stamp "${CMAKE_HOST_SYSTEM_NAME} ${processor}\n${hashes}")
    string(SUBSTRING "${stamp}" 0 32 stamp)
    set_property(GLOBAL PROPERTY _GPUARCH_SOURCE_STAMP "${stamp}")
  endif()
  set(${result} "${stamp}" PARENT_SCOPE)
endfunction()

# Sets `result` to the folder of the user's cache for this source, or to nothing. The cache is the
# program's own: see cache_folder() there.
function(_gpuarch_cache_folder result)
  if(NOT "$ENV{GPUARCH_CACHE_DIR}" STREQUAL "")
    set(cache "$ENV{GPUARCH_CACHE_DIR}")
  elseif(CMAKE_HOST_WIN32 AND IS_ABSOLUTE "$ENV{LOCALAPPDATA}")
    set(cache "$ENV{LOCALAPPDATA}/gpuarch")
  elseif(IS_ABSOLUTE "$ENV{XDG_CACHE_HOME}")
    set(cache "$ENV{XDG_CACHE_HOME}/gpuarch")
  elseif(IS_ABSOLUTE "$ENV{HOME}")
    set(cache "$ENV{HOME}/.cache/gpuarch")
  else()
    set(${result} "" PARENT_SCOPE)
    return()
  endif()
  _gpuarch_source_stamp(stamp)
  get_filename_component(folder "${cache}/programs/${stamp}" ABSOLUTE BASE_DIR
                         "${CMAKE_SOURCE_DIR}")
  set(${result} "${folder}" PARENT_SCOPE)
endfunction()

# Sets `result` to the path of the build folder's copy.
function(_gpuarch_local_copy result)
  _gpuarch_source_stamp(stamp)
  set(${result} "${CMAKE_BINARY_DIR}/CMakeFiles/gpuarch-program/${stamp}/${file_name}" PARENT_SCOPE)
endfunction()

# Copies a program so that nobody sees a part of it. The caller finds out whether that worked.
function(_gpuarch_copy_whole original copy)
  string(MD5 mark "${CMAKE_BINARY_DIR}")
  string(RANDOM LENGTH 12 chance)
  set(partial "${copy}.${mark}-${chance}")
  execute_process(COMMAND "${CMAKE_COMMAND}" -E copy "${original}" "${partial}"
                  RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(status EQUAL 0)
    execute_process(COMMAND "${CMAKE_COMMAND}" -E rename "${partial}" "${copy}"
                    OUTPUT_QUIET ERROR_QUIET)
  endif()
  file(REMOVE "${partial}")
endfunction()

# Sets `result` to the build folder's copy, which is taken from the cache if need be, or to nothing.
# A program that does not run here, as one from a host with a newer C library, does not count.
function(_gpuarch_find_built result)
  _gpuarch_local_copy(tool)
  _gpuarch_cache_folder(cache)
  _gpuarch_version_of("${tool}" version)
  if(version STREQUAL "" AND cache AND EXISTS "${cache}/${file_name}")
    _gpuarch_copy_whole("${cache}/${file_name}" "${tool}")
    _gpuarch_version_of("${tool}" version)
  endif()
  if(version STREQUAL "")
    set(tool "")
  endif()
  set(${result} "${tool}" PARENT_SCOPE)
endfunction()

# Runs one step of the build without the environment that describes the project's own toolchain.
function(_gpuarch_build_step)
  set(variables CC CFLAGS CPPFLAGS LDFLAGS MAKEFLAGS CMAKE_TOOLCHAIN_FILE CMAKE_BUILD_TYPE
                CMAKE_CONFIGURATION_TYPES)
  list(TRANSFORM variables PREPEND --unset=)
  execute_process(COMMAND "${CMAKE_COMMAND}" -E env ${variables} "${CMAKE_COMMAND}" ${ARGN}
                  RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)
  if(NOT status EQUAL 0)
    set(obstacle "it could not be built for this machine:\n${log}" PARENT_SCOPE)
  endif()
endfunction()

# Sets `result` to the configure arguments that the project passes on to the build.
function(_gpuarch_build_settings result)
  set(settings -DGPUARCH_QUICK_BUILD=ON)
  # Visual Studio brings its own compiler.
  if(NOT CMAKE_GENERATOR MATCHES "^Visual Studio")
    set(names cc gcc clang)
    if(CMAKE_HOST_WIN32)
      list(PREPEND names cl)
    endif()
    find_program(GPUARCH_HOST_C_COMPILER NAMES ${names} "$ENV{CC}" NO_CMAKE_FIND_ROOT_PATH
                 DOC "The C compiler that builds gpuarch for this machine")
    mark_as_advanced(GPUARCH_HOST_C_COMPILER)
    if(NOT GPUARCH_HOST_C_COMPILER)
      set(obstacle "it is not installed, and there is no C compiler to build it with \
(GPUARCH_HOST_C_COMPILER)" PARENT_SCOPE)
    endif()
    list(APPEND settings "-DCMAKE_C_COMPILER=${GPUARCH_HOST_C_COMPILER}")
  endif()
  if(CMAKE_GENERATOR)
    list(APPEND settings "-G${CMAKE_GENERATOR}")
  endif()
  foreach(name CMAKE_MAKE_PROGRAM FETCHCONTENT_FULLY_DISCONNECTED GPUARCH_SYSTEM_LIBYAML
               GPUARCH_DOWNLOAD_LIBYAML GPUARCH_LIBYAML_SOURCE GPUARCH_ZLIB_SOURCE
               GPUARCH_ZSTD_SOURCE)
    if(NOT "${${name}}" STREQUAL "")
      list(APPEND settings "-D${name}=${${name}}")
    endif()
  endforeach()
  set(${result} "${settings}" PARENT_SCOPE)
endfunction()

# Compiles the program, and leaves it at `tool`. What an earlier source left is removed.
function(_gpuarch_compile tool)
  set(folder "${CMAKE_BINARY_DIR}/CMakeFiles/gpuarch-program/build")
  set(jobs "$ENV{CMAKE_BUILD_PARALLEL_LEVEL}")
  if(jobs STREQUAL "")
    cmake_host_system_information(RESULT jobs QUERY NUMBER_OF_LOGICAL_CORES)
  endif()
  _gpuarch_build_settings(settings)
  if(obstacle STREQUAL "")
    message(STATUS "Building gpuarch for this machine")
    file(REMOVE_RECURSE "${CMAKE_BINARY_DIR}/CMakeFiles/gpuarch-program")
    _gpuarch_build_step(-S "${source}" -B "${folder}" ${settings})
  endif()
  if(obstacle STREQUAL "")
    _gpuarch_build_step(--build "${folder}" --parallel ${jobs})
  endif()
  if(obstacle STREQUAL "")
    _gpuarch_copy_whole("${folder}/${file_name}" "${tool}")
    _gpuarch_try_program("${tool}")
    file(REMOVE_RECURSE "${folder}")
  endif()
  set(obstacle "${obstacle}" PARENT_SCOPE)
endfunction()

# Sets `result` to the program, after building it or waiting for another configure step that does.
# The lock only saves work, so where it cannot be had, the build goes on without it.
function(_gpuarch_build result)
  set(longest_wait_seconds 300)
  _gpuarch_cache_folder(cache)
  if(cache)
    # file(LOCK) is fatal where it cannot make its file.
    execute_process(COMMAND "${CMAKE_COMMAND}" -E make_directory "${cache}" ERROR_QUIET)
    execute_process(COMMAND "${CMAKE_COMMAND}" -E touch "${cache}/lock" RESULT_VARIABLE status
                    ERROR_QUIET)
    if(NOT status EQUAL 0)
      set(cache "")
    endif()
  endif()
  if(cache)
    file(LOCK "${cache}/lock" GUARD FUNCTION RESULT_VARIABLE status TIMEOUT 0)
    if(NOT status EQUAL 0)
      message(STATUS "Waiting for another build folder, which is building gpuarch")
      file(LOCK "${cache}/lock" GUARD FUNCTION RESULT_VARIABLE status
           TIMEOUT ${longest_wait_seconds})
    endif()
  endif()
  _gpuarch_find_built(tool)
  if(NOT tool)
    _gpuarch_local_copy(tool)
    _gpuarch_compile("${tool}")
    if(cache AND obstacle STREQUAL "")
      _gpuarch_copy_whole("${tool}" "${cache}/${file_name}")
    endif()
  endif()
  set(${result} "${tool}" PARENT_SCOPE)
  set(obstacle "${obstacle}" PARENT_SCOPE)
endfunction()
