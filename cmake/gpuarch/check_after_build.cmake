# The build step of gpuarch_check(): checks FILE with the command in FOLDER. Run with cmake -P.

file(READ "${FOLDER}/command" command)
file(READ "${FOLDER}/working-folder" working_folder)
execute_process(COMMAND ${command} -- "${FILE}" WORKING_DIRECTORY "${working_folder}"
                RESULT_VARIABLE status)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "gpuarch check failed for ${FILE}")
endif()
