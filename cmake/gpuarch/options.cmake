# The GPUARCH_* variables, and the command line that they stand for.

# Sets the names of the options, each of which is the command line's in capitals.
macro(_gpuarch_name_options)
  set(list_options INVENTORY GPUS SELECT REQUIRE FALLBACK PTX)
  set(value_options DRIVER VARIANT VERIFY TORCH KERNEL PLATFORM)
  set(switch_options LOCAL MINIMAL ALLOW_UNCOVERED STRICT)
endmacro()

# Shows them in ccmake and cmake-gui. This runs when configuring ends, because an entry that exists
# makes the project's own set(CACHE) do nothing.
function(_gpuarch_declare_options)
  _gpuarch_name_options()
  foreach(option IN LISTS list_options value_options switch_options)
    if(NOT DEFINED GPUARCH_${option})
      set(GPUARCH_${option} "" CACHE STRING "The gpuarch option of this name: see gpuarch --help")
    endif()
  endforeach()
  if(NOT DEFINED GPUARCH_FORCE)
    option(GPUARCH_FORCE "Give every CUDA target gpuarch's plan, whatever the project sets" OFF)
  endif()
endfunction()

# Stops at a variable that is named after an option of the program, but that the module lacks.
function(_gpuarch_refuse_false_options)
  foreach(name GPUARCH_CUDA GPUARCH_NVCC)
    if(NOT "${${name}}" STREQUAL "")
      _gpuarch_message(FATAL_ERROR "${name} has no meaning in CMake, where gpuarch plans for the \
compiler of the build.\nRemove it (cmake -U ${name}), and choose that with CMAKE_CUDA_COMPILER.")
    endif()
  endforeach()
  if(NOT "${GPUARCH_GPU}" STREQUAL "")
    _gpuarch_message(FATAL_ERROR "GPUARCH_GPU is spelled GPUARCH_GPUS.\n\
Remove it (cmake -U GPUARCH_GPU), and set that.")
  endif()
endfunction()

# Appends one option to `arguments` in the caller's scope.
function(_gpuarch_append_option option value)
  string(TOLOWER "${option}" name)
  string(REPLACE "_" "-" name "${name}")
  if(option MATCHES "^(INVENTORY|KERNEL)$")
    foreach(path IN LISTS value)
      get_filename_component(path "${path}" ABSOLUTE BASE_DIR "${CMAKE_SOURCE_DIR}")
      list(APPEND arguments "--${name}=${path}")
    endforeach()
  elseif(option IN_LIST switch_options)
    if(value)
      list(APPEND arguments "--${name}")
    elseif(NOT option STREQUAL "LOCAL")
      list(APPEND arguments "--${name}=false")
    endif()
  else()
    string(REPLACE "gpus" "gpu" name "${name}")
    string(REPLACE ";" "," value "${value}")
    list(APPEND arguments "--${name}=${value}")
  endif()
  set(arguments "${arguments}" PARENT_SCOPE)
endfunction()

# Sets `result` to the fallback of the project, else to that of the environment, else to nothing.
function(_gpuarch_stated_fallback result)
  set(fallback "${GPUARCH_FALLBACK}")
  if(fallback STREQUAL "")
    set(fallback "$ENV{GPUARCH_FALLBACK}")
  endif()
  set(${result} "${fallback}" PARENT_SCOPE)
endfunction()

# Sets `result` to the arguments for the GPUARCH_* variables in scope. An empty variable leaves the
# choice to the inventory's policy.
function(_gpuarch_arguments result)
  _gpuarch_name_options()
  _gpuarch_stated_fallback(GPUARCH_FALLBACK)
  if(GPUARCH_FALLBACK STREQUAL "")
    set(GPUARCH_FALLBACK all)
  endif()
  if("${GPUARCH_PLATFORM}" STREQUAL "")
    _gpuarch_cross_platform(GPUARCH_PLATFORM)
  endif()
  set(arguments "")
  foreach(option IN LISTS list_options value_options switch_options)
    if(NOT "${GPUARCH_${option}}" STREQUAL "")
      _gpuarch_append_option(${option} "${GPUARCH_${option}}")
    endif()
  endforeach()
  set(${result} "${arguments}" PARENT_SCOPE)
endfunction()
