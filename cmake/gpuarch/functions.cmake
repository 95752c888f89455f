# The functions that a project calls for one target.

# Plans for the `arguments` in scope, as _gpuarch_run() does. A target that names its own GPUs is
# not meant for this machine's, so the program sees those only if it needs them, as VERIFY run does.
macro(_gpuarch_plan_target)
  set(_GPUARCH_HIDES_GPUS FALSE)
  if(DEFINED given_GPUS OR DEFINED given_INVENTORY OR DEFINED given_SELECT)
    set(_GPUARCH_HIDES_GPUS TRUE)
  endif()
  _gpuarch_run(flags "${arguments}")
  if(status EQUAL 3 AND _GPUARCH_HIDES_GPUS)
    set(_GPUARCH_HIDES_GPUS FALSE)
    _gpuarch_run(flags "${arguments}")
  endif()
endmacro()

# Takes from GPUARCH_GPUS, in the caller's scope, each GPU for which no plan can be made beside the
# selected groups. A target that selects groups is not meant for those.
function(_gpuarch_leave_out_unselected target)
  string(REPLACE "," ";" candidates "${GPUARCH_GPUS}")
  set(kept "")
  set(left_out "")
  foreach(candidate IN LISTS candidates)
    set(GPUARCH_GPUS "${candidate}")
    _gpuarch_arguments(arguments)
    _gpuarch_plan_target()
    if(status EQUAL 1)
      list(APPEND left_out "${candidate}")
    else()
      list(APPEND kept "${candidate}")
    endif()
  endforeach()
  if(left_out)
    list(JOIN left_out ", " names)
    message(STATUS "gpuarch: ${target} is not for ${names}, which it neither selects nor can serve")
  endif()
  set(GPUARCH_GPUS "${kept}" PARENT_SCOPE)
endfunction()

# Replaces the GPUARCH_* variables in the caller's scope by the keywords that it has parsed.
function(_gpuarch_apply_keywords)
  if(DEFINED given_INVENTORY OR DEFINED given_GPUS)
    foreach(option INVENTORY GPUS DRIVER SELECT)
      set(GPUARCH_${option} "" PARENT_SCOPE)
    endforeach()
  endif()
  foreach(option INVENTORY KERNEL)
    set(paths "")
    foreach(path IN LISTS given_${option})
      get_filename_component(path "${path}" ABSOLUTE)
      list(APPEND paths "${path}")
    endforeach()
    set(given_${option} "${paths}")
  endforeach()
  foreach(option IN LISTS list_options value_options switch_options)
    if(given_${option})
      set(GPUARCH_${option} "${given_${option}}" PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

#[=[
gpuarch_target_architectures(<target>
  [INVENTORY <file>...] [GPUS <name>...] [FALLBACK <name>...] [DRIVER <version>]
  [SELECT <name or tag>...] [LOCAL] [REQUIRE <feature>...] [VARIANT <kind>] [PTX <which>...]
  [MINIMAL] [VERIFY <how>] [KERNEL <file>] [ALLOW_UNCOVERED] [STRICT])

Gives one target its own CUDA_ARCHITECTURES. Each keyword replaces the GPUARCH_* variable of its
name. INVENTORY or GPUS replaces the project's whole fleet. Files are relative to the current
source folder. Where no fleet is named, the list of the person who configures stays.
#]=]
function(gpuarch_target_architectures target)
  _gpuarch_name_options()
  cmake_parse_arguments(PARSE_ARGV 1 given "${switch_options}" "${value_options}" "${list_options}")
  if(NOT TARGET "${target}")
    message(FATAL_ERROR "gpuarch_target_architectures: '${target}' is not a target")
  elseif(DEFINED given_UNPARSED_ARGUMENTS OR DEFINED given_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "gpuarch_target_architectures: unknown or empty argument: "
                        "${given_UNPARSED_ARGUMENTS} ${given_KEYWORDS_MISSING_VALUES}")
  endif()
  _gpuarch_apply_keywords()
  _gpuarch_arguments(arguments)
  _gpuarch_is_fleet_named("${arguments}" is_named)
  if(_GPUARCH_CHOSEN AND NOT is_named)
    message(STATUS "gpuarch: ${target}: kept your CMAKE_CUDA_ARCHITECTURES=${_GPUARCH_CHOSEN}")
    return()
  endif()
  _gpuarch_tool(tool)
  if(NOT tool)
    return()
  endif()

  _gpuarch_plan_target()
  if(status EQUAL 1 AND given_SELECT AND GPUARCH_INVENTORY AND NOT given_GPUS)
    _gpuarch_leave_out_unselected("${target}")
    _gpuarch_arguments(arguments)
    _gpuarch_plan_target()
  endif()
  _gpuarch_announce_plan("${target}: ")
  if(NOT status EQUAL 0)
    return()
  endif()
  _gpuarch_watch_inputs("${arguments}" ignored)
  _gpuarch_consequence("${arguments}" "" consequence)
  set_target_properties(
    "${target}"
    PROPERTIES CUDA_ARCHITECTURES "${answer_architectures}" _GPUARCH_ARGUMENTS "${arguments}"
               _GPUARCH_ACCEPTED "${answer_architectures}" _GPUARCH_CONSEQUENCE ${consequence})
endfunction()

#[=[
gpuarch_check(<target> [ALLOW_PARTIAL])

Runs `gpuarch check` on the target's file each time it is linked, and fails the build if a GPU of
the fleet could not run it. The fleet is the project's, or the one that an earlier call of
gpuarch_target_architectures() gave this target. Call it in the folder that defines the target.
A person's own list gets only a warning, unless a fleet was named for the build.
#]=]
function(gpuarch_check)
  cmake_parse_arguments(PARSE_ARGV 0 given "ALLOW_PARTIAL;TARGET" "" "")
  set(target "${given_UNPARSED_ARGUMENTS}")
  if(NOT TARGET "${target}")
    message(FATAL_ERROR "gpuarch_check: '${target}' is not a target")
  endif()
  get_property(has_own_plan TARGET "${target}" PROPERTY _GPUARCH_ARGUMENTS SET)
  get_property(arguments TARGET "${target}" PROPERTY _GPUARCH_ARGUMENTS)
  if(NOT has_own_plan)
    _gpuarch_arguments(arguments)
  endif()
  _gpuarch_is_fleet_named("${arguments}" is_named)
  set(consequence FAIL)
  if(NOT "${_GPUARCH_CHOSEN}" STREQUAL "" AND NOT has_own_plan AND NOT is_named)
    set(consequence ${_GPUARCH_CONSEQUENCE})
  endif()
  if(consequence STREQUAL "IGNORE")
    message(STATUS "gpuarch: ${target} will not be checked, as no fleet is named")
    return()
  endif()
  _gpuarch_tool(tool)
  if(NOT tool)
    return()
  endif()
  if(given_ALLOW_PARTIAL)
    list(APPEND arguments --allow-partial)
  endif()
  set_property(TARGET "${target}" PROPERTY _GPUARCH_CHECKED_WHEN_BUILT TRUE)

  # A changed fleet links the target again, and so checks it again.
  set(step "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/gpuarch-check-${target}.txt")
  _gpuarch_write_step("${step}" "${arguments}" ${consequence})
  _gpuarch_watch_inputs("${arguments}" inputs)
  set_property(TARGET "${target}" APPEND PROPERTY LINK_DEPENDS "${step}" ${inputs})
  add_custom_command(
    TARGET "${target}" POST_BUILD
    COMMAND "${CMAKE_COMMAND}" "-DSTEP=${step}" "-DBUILT=$<TARGET_FILE:${target}>" -P
            "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_step.cmake"
    COMMENT "Checking that ${target} runs on the fleet"
    VERBATIM)
endfunction()
