# A list of architectures that the user chose: telling it from CMake's default, and checking it.

# Sets `result` to the cached list, unless that is the default which CMake caches by itself. CMake
# gives both its default and CUDAARCHS one help text, and a list from -D another.
function(_gpuarch_cached_choice result)
  set(cached "$CACHE{CMAKE_CUDA_ARCHITECTURES}")
  get_property(help CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY HELPSTRING)
  if(help STREQUAL "CUDA architectures")
    if(NOT DEFINED CACHE{_GPUARCH_CMAKE_DEFAULT})
      set(default "")
      if(cached MATCHES "^(30|52|75)$" AND NOT cached STREQUAL "$ENV{CUDAARCHS}")
        set(default "${cached}")
      endif()
      set(_GPUARCH_CMAKE_DEFAULT "${default}" CACHE INTERNAL "")
    endif()
    if(cached STREQUAL "$CACHE{_GPUARCH_CMAKE_DEFAULT}")
      set(cached "")
    endif()
  endif()
  set(${result} "${cached}" PARENT_SCOPE)
endfunction()

# Sets `result` to the user's list, or to nothing.
function(_gpuarch_user_list result)
  _gpuarch_cached_choice(chosen)
  if(chosen STREQUAL "" AND NOT "$ENV{CUDAARCHS}" STREQUAL "")
    # Cached, as CMake does from 3.20 on, so that it outlasts the variable.
    set(chosen "$ENV{CUDAARCHS}")
    set(CMAKE_CUDA_ARCHITECTURES "${chosen}" CACHE STRING "From CUDAARCHS" FORCE)
  endif()
  set(current "${CMAKE_CUDA_ARCHITECTURES}")
  if(NOT current STREQUAL "" AND NOT current STREQUAL "$CACHE{CMAKE_CUDA_ARCHITECTURES}"
     AND NOT current STREQUAL "${_GPUARCH_LAST_SET}")
    set(chosen "${current}") # the project's own set()
  endif()
  set(${result} "${chosen}" PARENT_SCOPE)
endfunction()

# Sets `result` to the user's list for Torch, or to nothing, and `origin` to VARIABLE or
# ENVIRONMENT. As in Torch's own CMake files, the variable comes first.
function(_gpuarch_user_torch_list result origin)
  set(${origin} VARIABLE PARENT_SCOPE)
  if(NOT "${TORCH_CUDA_ARCH_LIST}" STREQUAL "${_GPUARCH_LAST_TORCH}")
    set(${result} "${TORCH_CUDA_ARCH_LIST}" PARENT_SCOPE)
  else()
    set(${result} "$ENV{TORCH_CUDA_ARCH_LIST}" PARENT_SCOPE)
    set(${origin} ENVIRONMENT PARENT_SCOPE)
  endif()
endfunction()

# Sets `result` to whether the last _gpuarch_run(), with these arguments, failed only because there
# is no fleet: no GPU is named, and the machine has none that works.
function(_gpuarch_lacked_fleet arguments result)
  set(lacked FALSE)
  foreach(code no-gpu stub-library driver-mismatch driver-too-old driver-broken driver-crashed
               driver-hung)
    if(status EQUAL 3 AND code IN_LIST codes)
      set(lacked TRUE)
    endif()
  endforeach()
  _gpuarch_names_fleet("${arguments}" is_named)
  if("--local" IN_LIST arguments AND is_named)
    set(lacked FALSE)
  endif()
  set(${result} ${lacked} PARENT_SCOPE)
endfunction()

# Checks a list as this consumer reads it, and says so where it may stay. In the caller's scope it
# sets `refusal` to the reasons against the list, or to nothing, and `report` to one that holds the
# list's other spellings.
function(_gpuarch_check_list variable consumer chosen)
  set(kept "kept your ${variable}=${chosen}")
  set(refusal "")
  _gpuarch_arguments(arguments)
  _gpuarch_for_check("${arguments}" arguments)
  _gpuarch_names_fleet("${arguments}" is_named)
  set(is_unchecked TRUE)
  if(chosen STREQUAL "native" AND NOT is_named)
    message(STATUS "gpuarch: ${kept}")
  else()
    _gpuarch_run("${arguments}" check --format=json --for=${consumer} "--archs=${chosen}")
    _gpuarch_lacked_fleet("${arguments}" is_unchecked)
    if(status EQUAL 0)
      _gpuarch_announce("${kept}, which serves the fleet")
    elseif(is_unchecked)
      message(STATUS "gpuarch: ${kept}, unchecked: no GPUs are named")
    else()
      set(refusal "${variable}=${chosen} did not pass the check.\n${messages}")
    endif()
  endif()
  if(is_unchecked)
    # The program reads a list only beside a GPU, so any one stands in. Its verdict is ignored.
    _gpuarch_run(--gpu=9.0 check --format=json --for=${consumer} "--archs=${chosen}")
  endif()
  set(refusal "${refusal}" PARENT_SCOPE)
  set(report "${report}" PARENT_SCOPE)
endfunction()

# Stops the configure step with the `refusal` in scope, if there is one.
function(_gpuarch_stop_if_refused variable)
  if(NOT refusal STREQUAL "")
    _gpuarch_message(FATAL_ERROR "${refusal}To let gpuarch choose, remove the list (cmake -U \
${variable}), or override it with -DGPUARCH_FORCE=ON")
  endif()
endfunction()
