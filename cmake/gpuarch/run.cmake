# Runs the gpuarch program, and passes on what it says.

# Sets `result` to the CUDA compiler that CMake or find_package(CUDA) has chosen, or to nothing.
function(_gpuarch_compiler result)
  set(compiler "")
  if(CMAKE_CUDA_COMPILER)
    list(GET CMAKE_CUDA_COMPILER 0 compiler)
  elseif(EXISTS "${CUDA_NVCC_EXECUTABLE}")
    set(compiler "${CUDA_NVCC_EXECUTABLE}")
  endif()
  set(${result} "${compiler}" PARENT_SCOPE)
endfunction()

# Sets `result` to the NAME=VALUE words that tell the program what this build folder knows.
function(_gpuarch_environment result)
  set(words "")
  _gpuarch_copy_from_exec(copy)
  if(EXISTS "${copy}")
    list(APPEND words "GPUARCH_EXEC_INVENTORY=${copy}")
  endif()
  if(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND words "CUDAHOSTCXX=${CMAKE_CUDA_HOST_COMPILER}")
  endif()
  _gpuarch_compiler(compiler)
  if(compiler MATCHES "clang[^/]*$" OR CMAKE_CUDA_COMPILER_ID STREQUAL "Clang")
    foreach(root IN LISTS CUDAToolkit_ROOT CMAKE_CUDA_COMPILER_TOOLKIT_ROOT)
      list(APPEND words "CUDAToolkit_ROOT=${root}")
    endforeach()
  endif()
  _gpuarch_likely_compiler(likely)
  if(compiler STREQUAL "" AND likely)
    list(APPEND words "CUDACXX=${likely}")
  endif()
  set(${result} "${words}" PARENT_SCOPE)
endfunction()

# Sets `result` to the compiler that CMake has chosen, or would choose if CUDA were enabled here.
function(_gpuarch_likely_compiler result)
  _gpuarch_compiler(compiler)
  if(compiler STREQUAL "")
    set(compiler "$ENV{CUDACXX}")
  endif()
  if(compiler STREQUAL "")
    get_filename_component(c_folder "${CMAKE_C_COMPILER}" DIRECTORY)
    get_filename_component(cxx_folder "${CMAKE_CXX_COMPILER}" DIRECTORY)
    find_program(_gpuarch_likely_nvcc nvcc PATHS ${c_folder} ${cxx_folder} NO_DEFAULT_PATH
                 NO_CMAKE_FIND_ROOT_PATH)
    find_program(_gpuarch_likely_nvcc nvcc NO_CMAKE_FIND_ROOT_PATH)
    set(compiler "${_gpuarch_likely_nvcc}")
    unset(_gpuarch_likely_nvcc CACHE)
  endif()
  set(${result} "${compiler}" PARENT_SCOPE)
endfunction()

# Runs the program with the fleet's arguments and the further ones, which start with its command. In
# the caller's scope it sets `status`, `report` (its JSON), `messages` (the text for people), and
# the `severities`, `codes` and `assumptions` of its diagnostics.
function(_gpuarch_run arguments)
  # Unlike ARGN, this keeps a list of architectures in one argument.
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "")
  _gpuarch_tool(tool)
  _gpuarch_compiler(compiler)
  if(compiler)
    list(APPEND arguments "--nvcc=${compiler}")
  endif()
  _gpuarch_watch("${compiler}" "${tool}")
  _gpuarch_environment(assignments)
  set(launcher "")
  if(assignments)
    set(launcher "${CMAKE_COMMAND}" -E env ${assignments})
  endif()
  execute_process(COMMAND ${launcher} ${tool} ${given_UNPARSED_ARGUMENTS} ${arguments}
                  WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}" RESULT_VARIABLE status
                  OUTPUT_VARIABLE report ERROR_VARIABLE messages ENCODING UTF8)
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

# Takes the plan of the last _gpuarch_run(), or stops the configure step if it made none. Sets
# `architectures`, `plain_architectures` (the same without `a` and `f`), `gencode` and `torch_list`
# in the caller's scope.
function(_gpuarch_take_plan)
  if(NOT status EQUAL 0)
    _gpuarch_message(FATAL_ERROR "${messages}\nIn CMake, -DGPUARCH_GPUS=A100,H100 or \
-DGPUARCH_INVENTORY=FILE names the GPUs, and each other option is GPUARCH_<OPTION>.")
  endif()
  _gpuarch_json_text("${report}" cudaarchs architectures)
  _gpuarch_json_text("${report}" cudaarchs_plain plain_architectures)
  _gpuarch_read_spellings()
  foreach(name architectures plain_architectures gencode torch_list)
    set(${name} "${${name}}" PARENT_SCOPE)
  endforeach()
endfunction()
