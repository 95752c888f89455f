# A step of the build, run with cmake -P. It checks the file BUILT, or else the compiles that the
# database DESCRIBED points to. STEP is a file that _gpuarch_write_step() wrote.

cmake_policy(VERSION 3.18...3.31)
include("${CMAKE_CURRENT_LIST_DIR}/run.cmake")

file(READ "${STEP}" command_line)
list(POP_FRONT command_line consequence folder)
if(DEFINED BUILT)
  execute_process(COMMAND ${command_line} -- "${BUILT}" WORKING_DIRECTORY "${folder}"
                  RESULT_VARIABLE status OUTPUT_VARIABLE report ERROR_VARIABLE report ENCODING UTF8)
  if(status EQUAL 0)
    message(NOTICE "${report}")
  else()
    _gpuarch_report_failure(${consequence} "${BUILT} did not pass the check.\n${report}")
  endif()
else()
  _gpuarch_ask("${command_line}" "${folder}" "${DESCRIBED}")
  set(summary "the architectures that CMake generated passed the check")
  if(answer_errors STREQUAL "no-gpu-code")
    # The expressions may leave a target with no CUDA compile at all.
    set(status 0)
    set(summary "CMake generated no CUDA compile that can be judged")
  endif()
  _gpuarch_report_targets(${consequence} "${summary}" "")
endif()
