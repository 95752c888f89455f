#[=[
gpuarch_target_architectures(<target>
  [INVENTORY <file>...] [GPUS <name>...] [DRIVER <version>] [SELECT <name or tag>...] [LOCAL]
  [REQUIRE <feature>...] [VARIANT <kind>] [PTX <which>] [MINIMAL]
  [VERIFY <how>] [KERNEL <file>] [ALLOW_UNCOVERED] [STRICT])

Gives one target its own CUDA_ARCHITECTURES. Each keyword replaces the GPUARCH_* variable of its
name. INVENTORY or GPUS replaces the project's whole fleet. Files are relative to the current
source folder.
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
  if(DEFINED given_INVENTORY OR DEFINED given_GPUS)
    foreach(option INVENTORY GPUS DRIVER SELECT)
      set(GPUARCH_${option} "")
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
      set(GPUARCH_${option} "${given_${option}}")
    endif()
  endforeach()

  _gpuarch_tool(tool)
  if(NOT tool)
    return()
  endif()
  _gpuarch_arguments(arguments)
  _gpuarch_run("${arguments}" flags --format=cmake-json)
  _gpuarch_take_plan()
  _gpuarch_announce("${target}: ${architectures}")
  set_target_properties(
    "${target}" PROPERTIES CUDA_ARCHITECTURES "${architectures}" _GPUARCH_ARGUMENTS "${arguments}"
                           _GPUARCH_ACCEPTED "${architectures}")
endfunction()
