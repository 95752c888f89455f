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

# Runs one command of the program, with the GPUARCH_* variables in scope. In the caller's scope it
# sets `status`, `report` (its JSON), `messages` (the text for people), and the `severities`,
# `codes` and `assumptions` of its diagnostics.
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
                  RESULT_VARIABLE status OUTPUT_VARIABLE report ERROR_VARIABLE messages
                  ENCODING UTF-8)
  _gpuarch_json_diagnostics("${report}")
  if(NOT status MATCHES "^[0-9]+$")
    set(messages "${tool} did not run: ${status}")
  elseif(messages STREQUAL "")
    set(messages "${described}")
  endif()
  foreach(name status report messages severities codes assumptions)
    set(${name} "${${name}}" PARENT_SCOPE)
  endforeach()
endfunction()

# Indents the text, which keeps CMake from wrapping it.
function(_gpuarch_message level text)
  string(STRIP "${text}" text)
  string(REPLACE "\n" "\n " text "${text}")
  message(${level} " ${text}")
endfunction()

# Tells of the last _gpuarch_run(), which succeeded. The status line carries what was assumed, and
# warnings are shown whole.
function(_gpuarch_announce summary)
  message(STATUS "gpuarch: ${summary}${assumptions}")
  if("warning" IN_LIST severities)
    _gpuarch_message(WARNING "${messages}")
  elseif(NOT messages STREQUAL "")
    _gpuarch_message(VERBOSE "${messages}")
  endif()
endfunction()

# Sets `gencode` and `torch_list` in the caller's scope, from the `report` in scope.
function(_gpuarch_read_spellings)
  _gpuarch_json_text("${report}" gencode flags)
  separate_arguments(flags UNIX_COMMAND "${flags}")
  _gpuarch_json_text("${report}" torch torch_list)
  set(gencode "${flags}" PARENT_SCOPE)
  set(torch_list "${torch_list}" PARENT_SCOPE)
endfunction()

# Makes a plan. Sets `architectures`, `plain_architectures` (the same without `a` and `f`),
# `gencode` and `torch_list` in the caller's scope.
function(_gpuarch_plan label)
  _gpuarch_run(flags --format=cmake-json)
  if(NOT status EQUAL 0)
    _gpuarch_message(FATAL_ERROR "${messages}\nIn CMake, -DGPUARCH_GPUS=A100,H100 or \
-DGPUARCH_INVENTORY=FILE names the GPUs, and each other option is GPUARCH_<OPTION>.")
  endif()
  _gpuarch_json_text("${report}" cudaarchs architectures)
  _gpuarch_json_text("${report}" cudaarchs_plain plain_architectures)
  _gpuarch_read_spellings()
  _gpuarch_announce("${label}${architectures}")
  foreach(name architectures plain_architectures gencode torch_list)
    set(${name} "${${name}}" PARENT_SCOPE)
  endforeach()
endfunction()
