#[=[
gpuarch_check(<target> [ALLOW_PARTIAL])

Runs `gpuarch check` on the target's file each time it is linked, and fails the build if a GPU of
the fleet could not run it. The fleet is the project's, or the one that an earlier call of
gpuarch_target_architectures() gave this target. Call it in the folder that defines the target.
#]=]
function(gpuarch_check)
  cmake_parse_arguments(PARSE_ARGV 0 given "ALLOW_PARTIAL;TARGET" "" "")
  set(target "${given_UNPARSED_ARGUMENTS}")
  if(NOT TARGET "${target}")
    message(FATAL_ERROR "gpuarch_check: '${target}' is not a target")
  endif()
  _gpuarch_tool(tool)
  if(NOT tool)
    return()
  endif()
  get_property(has_own TARGET "${target}" PROPERTY _GPUARCH_ARGUMENTS SET)
  get_property(arguments TARGET "${target}" PROPERTY _GPUARCH_ARGUMENTS)
  if(NOT has_own)
    _gpuarch_arguments(arguments)
  endif()
  _gpuarch_for_check("${arguments}" arguments)
  if(given_ALLOW_PARTIAL)
    list(APPEND arguments --allow-partial)
  endif()
  _gpuarch_compiler(compiler)
  if(compiler)
    list(APPEND arguments "--nvcc=${compiler}")
  endif()
  _gpuarch_environment(assignments)
  set_property(TARGET "${target}" PROPERTY _GPUARCH_CHECKED_WHEN_BUILT TRUE)

  # The arguments travel in a file, where neither make nor a shell can take them for its own syntax.
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/gpuarch-check-${target}")
  file(WRITE "${folder}/command.new"
       "${CMAKE_COMMAND};-E;env;${assignments};${tool};check;${arguments}")
  file(WRITE "${folder}/working-folder" "${CMAKE_SOURCE_DIR}")
  # A changed fleet links the target again, and so checks it again.
  execute_process(COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${folder}/command.new"
                          "${folder}/command")
  _gpuarch_inventories("${arguments}" inventories)
  set_property(TARGET "${target}" APPEND PROPERTY LINK_DEPENDS "${folder}/command" ${inventories})
  add_custom_command(
    TARGET "${target}" POST_BUILD
    COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${folder}" "-DFILE=$<TARGET_FILE:${target}>" -P
            "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_after_build.cmake"
    COMMENT "Checking that ${target} runs on the fleet"
    VERBATIM)
endfunction()
