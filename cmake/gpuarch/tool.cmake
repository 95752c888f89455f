# Finds the gpuarch program. A function that cannot do its part sets `obstacle`, in the caller's
# scope, to the reason.

# Sets `source` to the folder above this module's, and `file_name` to the name of the program.
macro(_gpuarch_name_the_program)
  get_filename_component(source "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../.." ABSOLUTE)
  set(file_name gpuarch)
  if(CMAKE_HOST_WIN32)
    set(file_name gpuarch.exe)
  endif()
endmacro()

# Sets `result` to the version that a program gives as gpuarch's, or to nothing.
function(_gpuarch_version_of program result)
  execute_process(COMMAND ${program} --version WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}"
                  OUTPUT_VARIABLE answer ERROR_QUIET)
  if(answer MATCHES "^gpuarch ([^\r\n]+)")
    set(${result} "${CMAKE_MATCH_1}" PARENT_SCOPE)
  else()
    set(${result} "" PARENT_SCOPE)
  endif()
endfunction()

# Sets `obstacle` unless the program can answer this module.
function(_gpuarch_try_program program)
  set(oldest_version 0.3.0)
  _gpuarch_version_of("${program}" version)
  if(version STREQUAL "")
    set(obstacle "${program} does not run as gpuarch" PARENT_SCOPE)
  elseif(version VERSION_LESS oldest_version)
    set(obstacle "${program} is release ${version}, and this module needs ${oldest_version} or \
newer" PARENT_SCOPE)
  endif()
endfunction()

# Sets `result` to a gpuarch on PATH, or to a value that is false.
function(_gpuarch_find_on_path result)
  find_program(_gpuarch_on_path gpuarch NO_CMAKE_FIND_ROOT_PATH)
  set(${result} "${_gpuarch_on_path}" PARENT_SCOPE)
  unset(_gpuarch_on_path CACHE)
endfunction()

# Sets `result` to the program of the prefix that holds this module, else to one on PATH. pip on
# Windows has Scripts in the place of bin.
function(_gpuarch_find_installed result)
  _gpuarch_find_on_path(tool)
  foreach(folder Scripts bin)
    get_filename_component(path "${source}/../../${folder}/${file_name}" ABSOLUTE)
    if(EXISTS "${path}")
      set(tool "${path}")
    endif()
  endforeach()
  if(tool)
    _gpuarch_try_program("${tool}")
  else()
    set(obstacle "it is not on PATH, and its source is not beside this module")
  endif()
  set(${result} "${tool}" PARENT_SCOPE)
  set(obstacle "${obstacle}" PARENT_SCOPE)
endfunction()

# Sets `result` to a program that goes with the source: one of its version on PATH, or one that was
# built from it earlier.
function(_gpuarch_find_for_source result)
  file(STRINGS "${source}/VERSION" wanted)
  _gpuarch_find_on_path(tool)
  set(version "")
  if(tool)
    _gpuarch_version_of("${tool}" version)
  endif()
  if(NOT version STREQUAL wanted)
    _gpuarch_find_built(tool)
  endif()
  set(${result} "${tool}" PARENT_SCOPE)
endfunction()

# Sets `result` to the program if nothing has to be built or downloaded for it, and else to nothing.
# `obstacle` stays empty where the program can still be built.
function(_gpuarch_tool_at_hand result)
  set(memo "_GPUARCH_TOOL_${GPUARCH_EXECUTABLE}")
  get_property(is_settled GLOBAL PROPERTY "${memo}" SET)
  if(NOT is_settled)
    _gpuarch_name_the_program()
    set(tool "")
    set(obstacle "")
    if(GPUARCH_EXECUTABLE)
      set(tool "${GPUARCH_EXECUTABLE}")
      _gpuarch_try_program("${tool}")
    elseif(CMAKE_HOST_APPLE)
      set(obstacle "it runs on Linux and Windows, and this is macOS")
    elseif(EXISTS "${source}/src/cli/main.c")
      _gpuarch_find_for_source(tool)
    else()
      _gpuarch_find_installed(tool)
    endif()
    _gpuarch_settle_tool("${tool}" "${obstacle}")
  endif()
  get_property(tool GLOBAL PROPERTY "${memo}")
  get_property(obstacle GLOBAL PROPERTY "${memo}_OBSTACLE")
  set(${result} "${tool}" PARENT_SCOPE)
  set(obstacle "${obstacle}" PARENT_SCOPE)
endfunction()

# Remembers the program, or the reason why there is none, for the rest of this configure step.
function(_gpuarch_settle_tool tool obstacle)
  if(NOT obstacle STREQUAL "")
    set(tool "")
  endif()
  set_property(GLOBAL PROPERTY "_GPUARCH_TOOL_${GPUARCH_EXECUTABLE}" "${tool}")
  set_property(GLOBAL PROPERTY "_GPUARCH_TOOL_${GPUARCH_EXECUTABLE}_OBSTACLE" "${obstacle}")
endfunction()

# Sets `result` to the program for the `arguments` in scope, and builds it if need be. Where there
# is none it stops the configure step, or under GPUARCH_OPTIONAL warns and sets `result` to nothing.
function(_gpuarch_tool result)
  _gpuarch_tool_at_hand(tool)
  if(NOT tool AND obstacle STREQUAL "")
    _gpuarch_name_the_program()
    _gpuarch_build(tool)
    _gpuarch_settle_tool("${tool}" "${obstacle}")
    _gpuarch_tool_at_hand(tool)
  endif()
  if(NOT tool)
    string(STRIP "${obstacle}" obstacle)
    set(fix "Put it on PATH, or name it in GPUARCH_EXECUTABLE.")
    _gpuarch_is_fleet_named("${arguments}" is_named)
    if(NOT is_named AND NOT GPUARCH_EXECUTABLE AND NOT GPUARCH_FORCE)
      string(APPEND fix " A list of your own needs no program: -DCMAKE_CUDA_ARCHITECTURES=80")
    endif()
    _gpuarch_give_up("Cannot get the gpuarch program: ${obstacle}" "${fix}")
  endif()
  set(${result} "${tool}" PARENT_SCOPE)
endfunction()

# Stops the configure step because this machine lacks something, or under GPUARCH_OPTIONAL warns.
function(_gpuarch_give_up reason fix)
  if(GPUARCH_OPTIONAL)
    _gpuarch_say_once(WARNING "${reason}\nThe CUDA architectures are left as they are, unchecked.")
  else()
    _gpuarch_message(FATAL_ERROR "${reason}\n${fix}\nTo go without gpuarch: -DGPUARCH_OPTIONAL=ON")
  endif()
endfunction()
