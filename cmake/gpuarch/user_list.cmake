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

# Sets `result` to whether the last _gpuarch_run() failed only because there is no fleet: no GPU is
# named, and the machine has none that works.
function(_gpuarch_lacked_fleet result)
  set(lacked FALSE)
  foreach(code no-gpu stub-library driver-mismatch driver-too-old driver-broken driver-crashed
               driver-hung)
    if(status EQUAL 3 AND code IN_LIST codes)
      set(lacked TRUE)
    endif()
  endforeach()
  _gpuarch_names_fleet(is_named)
  if(GPUARCH_LOCAL AND is_named)
    set(lacked FALSE)
  endif()
  set(${result} ${lacked} PARENT_SCOPE)
endfunction()

# Sets `gencode` and `torch_list` in the caller's scope, for a list that there is no fleet to judge
# by. The program reads a list only beside a GPU, so any one stands in, and the verdict is ignored.
function(_gpuarch_spell_unchecked chosen)
  _gpuarch_forget_options()
  _gpuarch_run(check --format=json "--archs=${chosen}" --gpu=9.0)
  _gpuarch_read_spellings()
  set(gencode "${gencode}" PARENT_SCOPE)
  set(torch_list "${torch_list}" PARENT_SCOPE)
endfunction()

# Stops the configure step when the list does not serve the fleet. Otherwise it sets `gencode` and
# `torch_list` in the caller's scope, to the list's other spellings.
function(_gpuarch_check_list variable chosen)
  set(GPUARCH_VERIFY "") # `check` compiles nothing
  set(GPUARCH_KERNEL "")
  set(gencode "")
  set(torch_list "")
  set(kept "kept your ${variable}=${chosen}")
  string(REPLACE ";" " " spaced "${chosen}")
  _gpuarch_names_fleet(is_named)
  if(NOT chosen)
    message(STATUS "gpuarch: ${kept}")
  elseif(chosen STREQUAL "native" AND NOT is_named)
    message(STATUS "gpuarch: ${kept}")
    _gpuarch_spell_unchecked("${spaced}")
  else()
    _gpuarch_run(check --format=json "--archs=${spaced}")
    _gpuarch_lacked_fleet(lacked_fleet)
    if(status EQUAL 0)
      _gpuarch_announce("${kept}, which serves the fleet")
      _gpuarch_read_spellings()
    elseif(lacked_fleet)
      message(STATUS "gpuarch: ${kept}, unchecked: no GPUs are named")
      _gpuarch_spell_unchecked("${spaced}")
    else()
      _gpuarch_message(FATAL_ERROR "${variable}=${chosen} did not pass the check.\n\
${messages}To let gpuarch choose, remove the list: cmake -U ${variable}")
    endif()
  endif()
  set(gencode "${gencode}" PARENT_SCOPE)
  set(torch_list "${torch_list}" PARENT_SCOPE)
endfunction()
