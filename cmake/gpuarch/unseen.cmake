# Says which targets the judgement could not see, or saw only in part.

# Sets `result` to a few of the targets' names, for a message.
function(_gpuarch_name_targets targets result)
  set(most_named 4)
  list(LENGTH targets count)
  list(SUBLIST targets 0 ${most_named} named)
  list(JOIN named ", " text)
  if(count GREATER most_named)
    math(EXPR rest "${count} - ${most_named}")
    string(APPEND text " and ${rest} more")
  endif()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# Lists the target under one of the kinds that _gpuarch_report_unseen() tells of.
function(_gpuarch_note_unseen kind target)
  get_property(is_checked_later TARGET "${target}" PROPERTY _GPUARCH_CHECKED_WHEN_BUILT)
  if(NOT is_checked_later)
    set_property(GLOBAL APPEND PROPERTY _GPUARCH_${kind} "${target}")
  endif()
endfunction()

# Notes a target whose GPU code, if it has any, is made by commands that CMake does not show.
function(_gpuarch_notice_hidden_commands target)
  get_property(type TARGET "${target}" PROPERTY TYPE)
  get_property(is_external TARGET "${target}" PROPERTY _EP_IS_EXTERNAL_PROJECT)
  get_property(sources TARGET "${target}" PROPERTY SOURCES)
  list(FILTER sources EXCLUDE REGEX "(_generated_[^/]*|_intermediate_link)\\.(o|obj)$")
  if(is_external OR sources MATCHES "\\.(o|obj|cubin|ptx|fatbin)(;|$)"
     OR (type STREQUAL "UTILITY" AND sources MATCHES "\\.cu(;|$)"))
    _gpuarch_note_unseen(HIDDEN "${target}")
  endif()
endfunction()

# Notes a CUDA target in a folder that the module does not cover.
function(_gpuarch_notice_outsider target)
  get_property(sources TARGET "${target}" PROPERTY SOURCES)
  if(sources MATCHES "\\.cu(;|$)")
    _gpuarch_note_unseen(OUTSIDE "${target}")
  endif()
endfunction()

# Says the text, if there are targets of this kind, with their names in the place of TARGETS.
function(_gpuarch_say_of kind level text)
  get_property(targets GLOBAL PROPERTY _GPUARCH_${kind})
  if(targets)
    list(REMOVE_DUPLICATES targets)
    _gpuarch_name_targets("${targets}" names)
    string(REPLACE TARGETS "${names}" text "${text}")
    message(${level} "${text}")
  endif()
endfunction()

# Warns of CUDA targets that may lose a GPU, and names those that may have nothing to do with CUDA.
function(_gpuarch_report_unseen)
  set(level WARNING)
  if(GPUARCH_STRICT)
    set(level SEND_ERROR)
  endif()
  _gpuarch_say_of(UNTOLD ${level} "gpuarch cannot tell the architectures of TARGETS, which come \
from find_package(CUDA), or need a compile_commands.json that this CMake or generator does not \
write. Have the built files checked, with gpuarch_check() or by building under `gpuarch exec`.")
  _gpuarch_say_of(AWAITING STATUS "gpuarch will judge TARGETS before the first compile, from what \
CMake generates")
  set(omission "neither planned nor judged")
  get_property(judges_outside GLOBAL PROPERTY _GPUARCH_JUDGES_OUTSIDE)
  if(judges_outside)
    set(omission "judges, but did not plan,")
  endif()
  _gpuarch_say_of(OUTSIDE STATUS "gpuarch ${omission} TARGETS: include GpuArchDetect in their \
folder, or in one above it")
  _gpuarch_say_of(HIDDEN STATUS "gpuarch cannot judge the custom commands or external projects of \
TARGETS; `gpuarch exec` judges what they build")
  get_property(has_cuda_target GLOBAL PROPERTY _GPUARCH_MET_CUDA)
  if(NOT has_cuda_target)
    message(STATUS "gpuarch found no CUDA target to judge")
  endif()
endfunction()
