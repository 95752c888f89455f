# Runs the gpuarch program, and passes on what it says.

# Sets `result` to the nvcc that CMake uses, or to nothing while that is left to the usual search.
function(_gpuarch_nvcc result)
  set(nvcc "")
  if(CMAKE_CUDA_COMPILER_ID STREQUAL "Clang" OR CMAKE_CUDA_COMPILER MATCHES "clang[^/]*$")
    if(EXISTS "${CMAKE_CUDA_COMPILER_TOOLKIT_ROOT}/bin/nvcc")
      set(nvcc "${CMAKE_CUDA_COMPILER_TOOLKIT_ROOT}/bin/nvcc")
    endif()
  elseif(CMAKE_CUDA_COMPILER)
    list(GET CMAKE_CUDA_COMPILER 0 nvcc)
  endif()
  set(${result} "${nvcc}" PARENT_SCOPE)
endfunction()

# Runs it with the GPUARCH_* variables in scope and these further arguments. Sets `status`, `output`
# and `messages` in the caller's scope.
function(_gpuarch_run)
  _gpuarch_tool(tool)
  _gpuarch_arguments(arguments)
  _gpuarch_nvcc(nvcc)
  if(nvcc)
    list(APPEND arguments "--nvcc=${nvcc}")
  endif()
  _gpuarch_watch("${nvcc}" "${tool}")
  if(CMAKE_CUDA_HOST_COMPILER)
    set(tool "${CMAKE_COMMAND}" -E env "CUDAHOSTCXX=${CMAKE_CUDA_HOST_COMPILER}" "${tool}")
  endif()
  execute_process(COMMAND ${tool} ${ARGN} ${arguments} WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}"
                  RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE messages)
  if(NOT status MATCHES "^[0-9]+$")
    set(messages "${tool} did not run: ${status}")
  endif()
  set(status "${status}" PARENT_SCOPE)
  set(output "${output}" PARENT_SCOPE)
  set(messages "${messages}" PARENT_SCOPE)
endfunction()

# Indents the text, which keeps CMake from wrapping it.
function(_gpuarch_message level text)
  string(STRIP "${text}" text)
  string(REPLACE "\n" "\n " text "${text}")
  message(${level} " ${text}")
endfunction()

# Prints the status line, which carries what was assumed. Warnings are shown whole.
function(_gpuarch_report summary text)
  string(REPLACE ";" "," plain "${text}")
  string(REGEX MATCHALL "assumed [^\n]*" assumptions "${plain}")
  if(assumptions)
    list(JOIN assumptions "; " assumptions)
    string(APPEND summary " (${assumptions})")
  endif()
  message(STATUS "gpuarch: ${summary}")
  if(text MATCHES "(^|\n)(gpuarch: )?warning: ")
    _gpuarch_message(WARNING "${text}")
  elseif(NOT text STREQUAL "")
    _gpuarch_message(VERBOSE "${text}")
  endif()
endfunction()

# Makes a plan. Sets `architectures`, `gencode` and `torch_list` in the caller's scope.
function(_gpuarch_plan label)
  _gpuarch_run(flags --format=cmake)
  if(NOT status EQUAL 0)
    _gpuarch_message(FATAL_ERROR "${messages}\nIn CMake, -DGPUARCH_GPUS=A100,H100 or \
-DGPUARCH_INVENTORY=FILE names the GPUs, and each other option is GPUARCH_<OPTION>.")
  endif()
  cmake_language(EVAL CODE "${output}")
  _gpuarch_report("${label}${CMAKE_CUDA_ARCHITECTURES}" "${messages}")
  set(architectures "${CMAKE_CUDA_ARCHITECTURES}" PARENT_SCOPE)
  set(gencode "${GPUARCH_GENCODE}" PARENT_SCOPE)
  set(torch_list "${TORCH_CUDA_ARCH_LIST}" PARENT_SCOPE)
endfunction()
