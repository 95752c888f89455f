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
function(_gpuarch_environment compiler result)
  set(words "")
  _gpuarch_copy_from_exec(copy)
  if(EXISTS "${copy}")
    list(APPEND words "GPUARCH_EXEC_INVENTORY=${copy}")
  endif()
  if(GPUARCH_REMEMBERED_INVENTORY)
    list(APPEND words "GPUARCH_INVENTORY=${GPUARCH_REMEMBERED_INVENTORY}")
  endif()
  # What is built for another processor, or for a part of the fleet, need not run on this machine.
  _gpuarch_cross_platform(platform)
  if((platform OR _GPUARCH_HIDES_GPUS) AND NOT GPUARCH_LOCAL)
    list(APPEND words "CUDA_VISIBLE_DEVICES=-1")
  endif()
  if(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND words "CUDAHOSTCXX=${CMAKE_CUDA_HOST_COMPILER}")
  endif()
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

# Sets `result` to the command line that runs one of the program's commands for this build.
function(_gpuarch_command_for command arguments result)
  _gpuarch_tool_at_hand(tool)
  _gpuarch_compiler(compiler)
  _gpuarch_environment("${compiler}" assignments)
  if(compiler)
    list(APPEND arguments "--nvcc=${compiler}")
  endif()
  if(command STREQUAL "check")
    # It compiles nothing, and so does not take these.
    list(FILTER arguments EXCLUDE REGEX "^--(verify|kernel)=")
  endif()
  foreach(path IN LISTS compiler tool)
    if(EXISTS "${path}" AND NOT CMAKE_SCRIPT_MODE_FILE)
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
    endif()
  endforeach()
  set(launcher "")
  if(assignments)
    set(launcher "${CMAKE_COMMAND}" -E env ${assignments})
  endif()
  set(${result} ${launcher} ${tool} ${command} ${arguments} PARENT_SCOPE)
endfunction()

# Names the variables of an answer, which src/core/report/cmake_variables.c writes.
macro(_gpuarch_name_answers)
  set(answers architectures plain_architectures gencode torch fleet capabilities default_inventories
              errors warnings assumptions messages)
  list(TRANSFORM answers PREPEND answer_)
endmacro()

# Runs a command line in a folder, with the further arguments. In the caller's scope it sets
# `status`, and the variables of the answer, which are empty where the program gave none.
function(_gpuarch_ask command_line folder)
  # Unlike ARGN, this keeps a list of architectures in one argument.
  cmake_parse_arguments(PARSE_ARGV 2 given "" "" "")
  execute_process(COMMAND ${command_line} --format=cmake-variables ${given_UNPARSED_ARGUMENTS}
                  WORKING_DIRECTORY "${folder}" RESULT_VARIABLE status OUTPUT_VARIABLE script
                  ERROR_VARIABLE errors ENCODING UTF8)
  _gpuarch_name_answers()
  foreach(name IN LISTS answers)
    set(${name} "")
  endforeach()
  if(NOT status MATCHES "^[0-3]$")
    set(answer_messages "gpuarch did not run to its end: ${status}\n${errors}")
  elseif(script STREQUAL "")
    set(answer_messages "${errors}")
  else()
    cmake_language(EVAL CODE "${script}")
  endif()
  if(answer_messages MATCHES "fix:[^\n]* --[a-z]")
    string(APPEND answer_messages "In CMake, gpuarch's options are variables: --driver 580 is \
-DGPUARCH_DRIVER=580, and --local is -DGPUARCH_LOCAL=ON.\n")
  endif()
  foreach(name IN LISTS answers ITEMS status)
    set(${name} "${${name}}" PARENT_SCOPE)
  endforeach()
endfunction()

# Runs one of the program's commands with the fleet's arguments and the further ones. The program
# must be at hand. The caller's scope gets what _gpuarch_ask() sets.
function(_gpuarch_run command arguments)
  cmake_parse_arguments(PARSE_ARGV 2 given "" "" "")
  _gpuarch_command_for(${command} "${arguments}" command_line)
  _gpuarch_ask("${command_line}" "${CMAKE_SOURCE_DIR}" ${given_UNPARSED_ARGUMENTS})
  if(answer_fleet STREQUAL "visible")
    set_property(GLOBAL PROPERTY _GPUARCH_VISIBLE "${answer_capabilities}")
  endif()
  if(answer_default_inventories)
    set_property(GLOBAL PROPERTY _GPUARCH_DEFAULT_INVENTORIES "${answer_default_inventories}")
  endif()
  _gpuarch_name_answers()
  foreach(name IN LISTS answers ITEMS status)
    set(${name} "${${name}}" PARENT_SCOPE)
  endforeach()
endfunction()

# Writes what a step of the build needs to run `gpuarch check`: see check_step.cmake. The arguments
# travel in a file, where neither make nor a shell can take them for its own syntax. The file
# changes only with its text, so that the step runs again only then.
function(_gpuarch_write_step path arguments consequence)
  # The build may run on another node, which must not turn the visible GPUs into the fallback, or
  # the fallback into its own GPUs.
  get_property(visible GLOBAL PROPERTY _GPUARCH_VISIBLE)
  _gpuarch_is_fleet_named("${arguments}" is_named)
  if(visible)
    list(TRANSFORM arguments REPLACE "^--fallback=.*" "--fallback=${visible}")
  endif()
  _gpuarch_command_for(check "${arguments}" command_line)
  if(NOT visible AND NOT is_named)
    list(PREPEND command_line "${CMAKE_COMMAND}" -E env CUDA_VISIBLE_DEVICES=-1)
  endif()
  _gpuarch_write_if_different("${path}" "${consequence};${CMAKE_SOURCE_DIR};${command_line}")
endfunction()

# Writes the file unless it already holds the text.
function(_gpuarch_write_if_different path text)
  set(earlier "")
  if(EXISTS "${path}")
    file(READ "${path}" earlier)
  endif()
  if(NOT earlier STREQUAL text)
    file(WRITE "${path}" "${text}")
  endif()
endfunction()

# Indents a warning or an error, which keeps CMake from wrapping it.
function(_gpuarch_message level text)
  string(STRIP "${text}" text)
  if(NOT level STREQUAL "STATUS")
    string(REPLACE "\n" "\n " text " ${text}")
  endif()
  message(${level} "${text}")
endfunction()

# The same, but only the first time, however many libraries of the build have it to say.
function(_gpuarch_say_once level text)
  string(MD5 mark "${level} ${text}")
  get_property(is_said GLOBAL PROPERTY _GPUARCH_SAID_${mark})
  set_property(GLOBAL PROPERTY _GPUARCH_SAID_${mark} TRUE)
  if(NOT is_said)
    _gpuarch_message(${level} "${text}")
  endif()
endfunction()

# Sets `result` to the program's messages without the word "error", which scanners of build logs
# would take for a failure.
function(_gpuarch_soften messages result)
  string(REGEX REPLACE "(\n(gpuarch: )?)error: " "\\1warning: " messages "\n${messages}")
  string(SUBSTRING "${messages}" 1 -1 messages)
  set(${result} "${messages}" PARENT_SCOPE)
endfunction()

# Tells of the last _gpuarch_run(), which succeeded. The status line carries what was assumed, and
# warnings are shown whole.
function(_gpuarch_announce summary)
  message(STATUS "gpuarch: ${summary}${answer_assumptions}")
  if(answer_warnings)
    _gpuarch_say_once(WARNING "${answer_messages}")
  elseif(NOT answer_messages STREQUAL "")
    _gpuarch_message(VERBOSE "${answer_messages}")
  endif()
endfunction()

# Tells of the plan of the last _gpuarch_run(), after `prefix`. Where there is none, it stops the
# configure step, unless this machine lacks something and GPUARCH_OPTIONAL is set.
function(_gpuarch_announce_plan prefix)
  set(fix "In CMake, -DGPUARCH_GPUS=A100,H100 or -DGPUARCH_INVENTORY=FILE names the GPUs.")
  string(STRIP "${answer_messages}" reason)
  _gpuarch_stated_fallback(fallback)
  if(status EQUAL 3)
    _gpuarch_give_up("${reason}" "${fix}")
  elseif(NOT status EQUAL 0)
    _gpuarch_message(FATAL_ERROR "${reason}\n${fix}")
  elseif(NOT answer_fleet STREQUAL "fallback")
    _gpuarch_announce("${prefix}${answer_architectures}")
  elseif(NOT fallback STREQUAL "")
    _gpuarch_announce("${prefix}${answer_architectures}, for GPUARCH_FALLBACK=${fallback}, as no \
GPU is named or visible")
  else()
    _gpuarch_announce("${prefix}${answer_architectures}")
    set(level WARNING)
    if(GPUARCH_STRICT)
      set(level FATAL_ERROR)
    endif()
    _gpuarch_say_once(${level} "No GPU is named or visible, so gpuarch plans for all that the \
toolkit supports, which takes long to compile.\nName yours, as in -DGPUARCH_GPUS=A100,H100 or \
-DGPUARCH_GPUS=8.0+. A project sets its own default in GPUARCH_FALLBACK.")
  endif()
endfunction()

# Says why something did not pass, as an error or, where the `consequence` is WARN, as a warning.
function(_gpuarch_report_failure consequence text)
  if(consequence STREQUAL "FAIL")
    _gpuarch_message(SEND_ERROR "${text}")
  else()
    _gpuarch_soften("${text}" text)
    _gpuarch_message(WARNING "${text}")
  endif()
endfunction()

# Tells what the last run made of a project's targets: `summary` if they passed, and else why not.
function(_gpuarch_report_targets consequence summary further_fix)
  if(status EQUAL 0)
    _gpuarch_announce("${summary}")
    return()
  endif()
  _gpuarch_report_failure(${consequence} "The project gives its targets architectures that did not \
pass the check.\n${answer_messages}Set the project's own variable for them, or override it with \
-DGPUARCH_FORCE=ON.\n${further_fix}Name a target that is meant for some GPUs alone in \
GPUARCH_UNCHECKED_TARGETS.")
endfunction()
