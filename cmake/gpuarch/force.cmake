# GPUARCH_FORCE: gives every CUDA target the plan, and removes the flags that would add to it.

# Sets `result` to flags or options without those that choose architectures.
function(_gpuarch_without_architectures text result)
  _gpuarch_flag_pattern(pattern)
  # Each round leaves the characters around a flag, which its neighbours need in the next one. A
  # flag whose value goes on in a generator expression stays, and is judged.
  set(pattern "(^|[ ;:,])${pattern}([ ;>]|$)")
  while(text MATCHES "${pattern}")
    string(REGEX REPLACE "${pattern}" "\\1\\5" text "${text}")
  endwhile()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# Cleans CMAKE_CUDA_FLAGS and its kin. It runs as a folder ends, since CMake takes the values that
# they have then, and nothing can change them later.
function(_gpuarch_force_folder)
  string(TOUPPER "${CMAKE_BUILD_TYPE};${CMAKE_CONFIGURATION_TYPES}" names)
  list(TRANSFORM names PREPEND CMAKE_CUDA_FLAGS_)
  foreach(name IN LISTS names ITEMS CMAKE_CUDA_FLAGS)
    _gpuarch_without_architectures("${${name}}" cleaned)
    if(NOT cleaned STREQUAL "${${name}}")
      set(${name} "${cleaned}" PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# Has the current folder cleaned when it ends.
function(_gpuarch_force_current_folder)
  get_property(is_arranged DIRECTORY PROPERTY _GPUARCH_FORCED)
  if(GPUARCH_FORCE AND NOT is_arranged)
    set_property(DIRECTORY PROPERTY _GPUARCH_FORCED TRUE)
    cmake_language(DEFER CALL _gpuarch_force_folder)
  endif()
endfunction()

# Called by variable_watch() in the folder that is making a target.
function(_gpuarch_on_new_target)
  get_property(has_ended GLOBAL PROPERTY _GPUARCH_CONFIGURED)
  if(NOT has_ended)
    _gpuarch_force_current_folder()
  endif()
endfunction()

# Has this folder cleaned when it ends, and each one that makes a target from here on. CMake has no
# hook for that, but it reads the watched variable for every new target.
function(_gpuarch_force_folders)
  _gpuarch_force_current_folder()
  get_property(is_watching GLOBAL PROPERTY _GPUARCH_WATCHING_TARGETS)
  if(NOT is_watching)
    set_property(GLOBAL PROPERTY _GPUARCH_WATCHING_TARGETS TRUE)
    variable_watch(CMAKE_CUDA_SEPARABLE_COMPILATION _gpuarch_on_new_target)
  endif()
endfunction()

# Cleans one property of a target, which may be named by an alias.
function(_gpuarch_force_property target property)
  get_property(aliased TARGET "${target}" PROPERTY ALIASED_TARGET)
  if(aliased)
    set(target "${aliased}")
  endif()
  get_property(text TARGET "${target}" PROPERTY ${property})
  _gpuarch_without_architectures("${text}" cleaned)
  if(NOT cleaned STREQUAL "${text}")
    set_property(TARGET "${target}" PROPERTY ${property} "${cleaned}")
  endif()
endfunction()

# Gives the target this list. It reads the target's CUDA `sources` and its `dependencies` from the
# caller's scope. The global property _GPUARCH_MADE_PLAIN lists the targets that lose `a` or `f`
# code.
function(_gpuarch_force_target target architectures)
  get_property(own TARGET "${target}" PROPERTY CUDA_ARCHITECTURES)
  set(expressions "")
  _gpuarch_target_flags("${target}" CUDA flags)
  set(special "(^|;|sm_|compute_)[0-9]+[af]")
  if("${own};${flags};${expressions}" MATCHES "${special}"
     AND NOT architectures MATCHES "${special}")
    set_property(GLOBAL APPEND PROPERTY _GPUARCH_MADE_PLAIN "${target}")
  endif()
  set_property(TARGET "${target}" PROPERTY CUDA_ARCHITECTURES "${architectures}")
  # The flags may be all that its C++ sources have, since CUDA_ARCHITECTURES does not reach those.
  set(expressions "")
  _gpuarch_target_flags("${target}" CXX flags)
  if(NOT flags STREQUAL "" OR expressions MATCHES "CXX[^;]*(sm_|compute_)")
    _gpuarch_sources_in(CXX "${target}" cxx_sources)
    if(NOT cxx_sources STREQUAL "")
      return()
    endif()
  endif()
  _gpuarch_force_property("${target}" COMPILE_FLAGS)
  _gpuarch_force_property("${target}" COMPILE_OPTIONS)
  foreach(dependency IN LISTS dependencies)
    _gpuarch_force_property("${dependency}" INTERFACE_COMPILE_OPTIONS)
  endforeach()
  foreach(source IN LISTS sources)
    foreach(property COMPILE_FLAGS COMPILE_OPTIONS)
      _gpuarch_source_property("${target}" "${source}" ${property} text)
      _gpuarch_without_architectures("${text}" cleaned)
      if(NOT cleaned STREQUAL text)
        set_property(SOURCE "${source}" TARGET_DIRECTORY "${target}" PROPERTY ${property}
                                                                              "${cleaned}")
      endif()
    endforeach()
  endforeach()
endfunction()
