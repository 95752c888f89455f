# Judges each target's real architectures once the whole project has had its say. What is stated
# literally is judged when configuring ends, and the rest in a step that precedes the compiles.

# Arranges that for this folder and those below, or says that this CMake cannot. `accepted` is the
# list that has passed already, and `consequence` is as _gpuarch_consequence() gives it.
function(_gpuarch_judge_later arguments accepted consequence)
  if(CMAKE_SCRIPT_MODE_FILE)
    return()
  endif()
  set_property(DIRECTORY PROPERTY _GPUARCH_ARGUMENTS "${arguments}")
  set_property(DIRECTORY PROPERTY _GPUARCH_ACCEPTED "${accepted}")
  set_property(DIRECTORY PROPERTY _GPUARCH_CONSEQUENCE ${consequence})
  foreach(name GPUARCH_GPUS GPUARCH_INVENTORY)
    set_property(DIRECTORY PROPERTY _${name}_PLANNED "${${name}}")
  endforeach()
  if(NOT consequence STREQUAL "IGNORE")
    set_property(GLOBAL PROPERTY _GPUARCH_HAS_FLEET TRUE)
  endif()

  if(CMAKE_VERSION VERSION_LESS 3.19)
    if(GPUARCH_FORCE)
      message(FATAL_ERROR "GPUARCH_FORCE needs CMake 3.19 or newer. With this one, run both "
                          "configuring and building under `gpuarch exec --force`.")
    endif()
    if(NOT consequence STREQUAL "IGNORE")
      _gpuarch_say_once(STATUS "gpuarch could not judge each target's architectures, which takes \
CMake 3.19; use gpuarch_check() or `gpuarch check compile_commands.json`")
    endif()
    return()
  endif()
  if(GPUARCH_FORCE AND NOT consequence STREQUAL "IGNORE")
    _gpuarch_force_folders()
  endif()
  get_property(is_arranged GLOBAL PROPERTY _GPUARCH_JUDGING)
  if(NOT is_arranged)
    set_property(GLOBAL PROPERTY _GPUARCH_JUDGING TRUE)
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _gpuarch_judge_last)
  endif()
endfunction()

# Goes to the back of the queue, behind the calls that the project has deferred itself.
function(_gpuarch_judge_last)
  cmake_language(DEFER CALL _gpuarch_judge)
endfunction()

# Adds the target to those of its fleet. The global property _GPUARCH_FLEETS lists the fleets, and
# each has properties of its own, whose names start with _GPUARCH_ and the fleet's.
function(_gpuarch_gather_target target)
  get_property(type TARGET "${target}" PROPERTY TYPE)
  get_property(has_own_plan TARGET "${target}" PROPERTY _GPUARCH_ARGUMENTS SET)
  if(has_own_plan)
    get_property(arguments TARGET "${target}" PROPERTY _GPUARCH_ARGUMENTS)
    get_property(accepted TARGET "${target}" PROPERTY _GPUARCH_ACCEPTED)
    get_property(consequence TARGET "${target}" PROPERTY _GPUARCH_CONSEQUENCE)
  endif()
  if(target IN_LIST unchecked_targets OR type STREQUAL "INTERFACE_LIBRARY"
     OR consequence STREQUAL "IGNORE")
    return()
  endif()
  if(is_outside AND NOT has_own_plan)
    _gpuarch_notice_outsider("${target}")
  endif()
  if(consequence STREQUAL "")
    return()
  endif()
  _gpuarch_notice_hidden_commands("${target}")
  if(type STREQUAL "UTILITY")
    return()
  endif()
  _gpuarch_describe_target("${target}")
  if(is_forced AND has_cuda)
    set_property(GLOBAL APPEND PROPERTY _GPUARCH_FORCED_TARGETS "${target}")
  endif()
  if(entries STREQUAL "" AND NOT awaits_cmake AND NOT is_unseen)
    return()
  endif()
  if(is_unseen OR (awaits_cmake AND NOT can_export))
    _gpuarch_note_unseen(UNTOLD "${target}")
  endif()

  string(MD5 fleet "${consequence} ${arguments}")
  set_property(GLOBAL PROPERTY _GPUARCH_MET_CUDA TRUE)
  set_property(GLOBAL APPEND PROPERTY _GPUARCH_FLEETS ${fleet})
  set_property(GLOBAL PROPERTY _GPUARCH_${fleet}_ARGUMENTS "${arguments}")
  set_property(GLOBAL PROPERTY _GPUARCH_${fleet}_CONSEQUENCE ${consequence})
  set_property(GLOBAL PROPERTY _GPUARCH_${fleet}_FOLDER "${folder}")
  set_property(GLOBAL APPEND_STRING PROPERTY _GPUARCH_${fleet}_ENTRIES "${entries}")
  if(has_own_code)
    set_property(GLOBAL APPEND PROPERTY _GPUARCH_${fleet}_TARGETS "${target}")
  endif()
  if((awaits_cmake OR may_be_replaced) AND can_export)
    set_property(GLOBAL APPEND PROPERTY _GPUARCH_${fleet}_AWAITING "${target}")
  endif()
  if(awaits_cmake AND can_export)
    set_property(GLOBAL APPEND PROPERTY _GPUARCH_AWAITING "${target}")
  endif()
endfunction()

# Fails the configure step where the folder named its GPUs only after its plan was made.
function(_gpuarch_refuse_late_fleet folder)
  foreach(name GPUARCH_GPUS GPUARCH_INVENTORY)
    get_property(planned DIRECTORY "${folder}" PROPERTY _${name}_PLANNED)
    get_directory_property(final DIRECTORY "${folder}" DEFINITION ${name})
    if(NOT final STREQUAL "" AND NOT final STREQUAL "${planned}")
      message(SEND_ERROR "${name} was set after include(GpuArchDetect) in ${folder}, so the plan "
                         "is for other GPUs. Set it before the include.")
    endif()
  endforeach()
endfunction()

# Gathers the targets of a folder and of those below it. Each folder inherits the fleet's
# `arguments`, the `accepted` list and the `consequence` from the nearest that included the module.
function(_gpuarch_gather_folder folder)
  get_property(has_module DIRECTORY "${folder}" PROPERTY _GPUARCH_ARGUMENTS SET)
  if(has_module)
    set(is_outside FALSE)
    _gpuarch_refuse_late_fleet("${folder}")
    get_property(arguments DIRECTORY "${folder}" PROPERTY _GPUARCH_ARGUMENTS)
    get_property(accepted DIRECTORY "${folder}" PROPERTY _GPUARCH_ACCEPTED)
    get_property(consequence DIRECTORY "${folder}" PROPERTY _GPUARCH_CONSEQUENCE)
    get_property(is_forced DIRECTORY "${folder}" PROPERTY _GPUARCH_FORCED)
  endif()
  get_directory_property(unchecked_targets DIRECTORY "${folder}" DEFINITION
                         GPUARCH_UNCHECKED_TARGETS)
  list(APPEND unchecked_targets ${GPUARCH_UNCHECKED_TARGETS})
  get_property(targets DIRECTORY "${folder}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    _gpuarch_gather_target("${target}")
  endforeach()
  get_property(below DIRECTORY "${folder}" PROPERTY SUBDIRECTORIES)
  foreach(subfolder IN LISTS below)
    _gpuarch_gather_folder("${subfolder}")
  endforeach()
endfunction()

# Writes a compilation database. Each of the entries starts with a comma.
function(_gpuarch_write_database path entries)
  string(SUBSTRING "${entries}" 1 -1 without_first_comma)
  _gpuarch_write_if_different("${path}" "[${without_first_comma}\n]\n")
endfunction()

# Has the program judge the literal entries of the fleet in scope.
function(_gpuarch_judge_now)
  set(database "${CMAKE_BINARY_DIR}/CMakeFiles/gpuarch-targets.json")
  _gpuarch_write_database("${database}" "${fleet_ENTRIES}")
  _gpuarch_run(check "${fleet_ARGUMENTS}" "${database}")

  _gpuarch_name_targets("${fleet_TARGETS}" names)
  set(further_fix "")
  get_property(has_findcuda GLOBAL PROPERTY _GPUARCH_MET_FINDCUDA)
  if(has_findcuda)
    set(further_fix "That does not reach find_package(CUDA), whose CUDA_NVCC_FLAGS must hold the \
value of GPUARCH_GENCODE.\n")
  endif()
  get_property(outsiders GLOBAL PROPERTY _GPUARCH_OUTSIDE)
  if(outsiders)
    get_filename_component(module "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../GpuArchDetect.cmake"
                           ABSOLUTE)
    string(APPEND further_fix "gpuarch plans and overrides only in folders that include it. To \
include it in all of them: \"-DCMAKE_PROJECT_INCLUDE=${module}\"\n")
  endif()
  set(summary "the project chose for ${names}")
  if(NOT answer_warnings)
    string(APPEND summary ", and its choice passed the check")
  endif()
  _gpuarch_report_targets(${fleet_CONSEQUENCE} "${summary}" "${further_fix}")
endfunction()

# Makes the awaiting targets of the fleet in scope depend on a step that judges their compiles, as
# CMake will have written them into compile_commands.json.
function(_gpuarch_judge_when_generated fleet)
  string(SUBSTRING ${fleet} 0 8 mark)
  set(stem "${CMAKE_BINARY_DIR}/CMakeFiles/gpuarch-judge-${mark}")
  set(generated "${CMAKE_BINARY_DIR}/compile_commands.json")
  set(entries "")
  foreach(target IN LISTS fleet_AWAITING)
    set(objects "${target}.dir")
    _gpuarch_entry("${target}" "target ${target}" entry generated_in=generated
                   object_folder=objects)
    string(APPEND entries "${entry}")
  endforeach()
  _gpuarch_write_database("${stem}.json" "${entries}")
  _gpuarch_write_step("${stem}.txt" "${fleet_ARGUMENTS}" ${fleet_CONSEQUENCE})
  _gpuarch_watch_inputs("${fleet_ARGUMENTS}" inputs)
  add_custom_command(
    OUTPUT "${stem}.passed"
    COMMAND "${CMAKE_COMMAND}" "-DSTEP=${stem}.txt" "-DDESCRIBED=${stem}.json" -P
            "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_step.cmake"
    COMMAND "${CMAKE_COMMAND}" -E touch "${stem}.passed"
    DEPENDS "${stem}.txt" "${stem}.json" "${generated}" ${inputs}
    COMMENT "Judging the CUDA architectures that CMake generated"
    VERBATIM)
  add_custom_target(gpuarch-judge-${mark} DEPENDS "${stem}.passed"
                    COMMENT "The generated CUDA architectures are judged")
  foreach(target IN LISTS fleet_AWAITING)
    set_property(TARGET "${target}" PROPERTY EXPORT_COMPILE_COMMANDS ON)
    add_dependencies("${target}" gpuarch-judge-${mark})
  endforeach()
endfunction()

# Judges the targets of one fleet, with the compiler of their folder.
function(_gpuarch_judge_fleet fleet)
  foreach(name ARGUMENTS CONSEQUENCE FOLDER TARGETS ENTRIES AWAITING)
    get_property(fleet_${name} GLOBAL PROPERTY _GPUARCH_${fleet}_${name})
  endforeach()
  foreach(name CMAKE_CUDA_COMPILER CMAKE_CUDA_COMPILER_TOOLKIT_ROOT GPUARCH_EXECUTABLE)
    get_directory_property(${name} DIRECTORY "${fleet_FOLDER}" DEFINITION ${name})
  endforeach()
  if(NOT "${fleet_TARGETS}" STREQUAL "")
    _gpuarch_judge_now()
  endif()
  if(NOT "${fleet_AWAITING}" STREQUAL "")
    _gpuarch_judge_when_generated(${fleet})
  endif()
endfunction()

# Gathers every target. A fleet that is named for the whole build also holds for the folders that do
# not include the module, such as that of a program which uses a library that does.
function(_gpuarch_gather_build)
  set(is_outside TRUE)
  set(is_forced FALSE)
  set(accepted "")
  set(consequence "")
  _gpuarch_arguments(arguments)
  _gpuarch_is_fleet_named("${arguments}" is_named)
  _gpuarch_tool_at_hand(tool)
  if(is_named AND tool AND has_fleet)
    set(consequence FAIL)
    set_property(GLOBAL PROPERTY _GPUARCH_JUDGES_OUTSIDE TRUE)
  endif()
  _gpuarch_gather_folder("${CMAKE_SOURCE_DIR}")
endfunction()

# Runs at the end of the top folder.
function(_gpuarch_judge)
  _gpuarch_declare_options()
  set_property(GLOBAL PROPERTY _GPUARCH_CONFIGURED TRUE)
  get_property(enabled_languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  get_property(is_multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  get_property(has_fleet GLOBAL PROPERTY _GPUARCH_HAS_FLEET)
  # Only these can be made to write one target's compiles into a database.
  set(can_export FALSE)
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.20 AND CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
    set(can_export TRUE)
  endif()
  _gpuarch_gather_build()

  _gpuarch_say_of(FORCED_TARGETS STATUS "gpuarch: GPUARCH_FORCE gave the plan to TARGETS")
  _gpuarch_say_of(MADE_PLAIN WARNING "GPUARCH_FORCE took the `a` and `f` architectures from \
TARGETS. Kernels that need them may be left empty. To keep them, set GPUARCH_VARIANT=specific.")
  if(has_fleet)
    _gpuarch_report_unseen()
  endif()
  get_property(fleets GLOBAL PROPERTY _GPUARCH_FLEETS)
  list(REMOVE_DUPLICATES fleets)
  foreach(fleet IN LISTS fleets)
    _gpuarch_judge_fleet(${fleet})
  endforeach()
endfunction()
