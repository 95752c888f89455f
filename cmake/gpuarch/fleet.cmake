# Where the fleet comes from, and what a GPU that is not served means for the build.

# Sets `result` to where the build folder keeps the fleet of `gpuarch exec`, if it has met one.
function(_gpuarch_copy_from_exec result)
  set(${result} "${CMAKE_BINARY_DIR}/CMakeFiles/gpuarch-exec.yaml" PARENT_SCOPE)
endfunction()

# A build configures again by itself, in whatever environment it has then. So the GPUs that the
# environment named are remembered, as CMake remembers CUDAARCHS.
function(_gpuarch_remember_environment)
  if(NOT "$ENV{GPUARCH_INVENTORY}" STREQUAL "")
    set(GPUARCH_REMEMBERED_INVENTORY "$ENV{GPUARCH_INVENTORY}" CACHE STRING
        "The last value of GPUARCH_INVENTORY in the environment" FORCE)
  elseif(GPUARCH_REMEMBERED_INVENTORY AND "${GPUARCH_GPUS}${GPUARCH_INVENTORY}" STREQUAL "")
    _gpuarch_say_once(STATUS "gpuarch reads ${GPUARCH_REMEMBERED_INVENTORY}, which the \
environment named earlier; cmake -U GPUARCH_REMEMBERED_INVENTORY forgets it")
  endif()
  # That of `gpuarch exec` lies in a cache, which may be deleted.
  if(EXISTS "$ENV{GPUARCH_EXEC_INVENTORY}" AND NOT CMAKE_SCRIPT_MODE_FILE)
    _gpuarch_copy_from_exec(copy)
    configure_file("$ENV{GPUARCH_EXEC_INVENTORY}" "${copy}" COPYONLY)
  endif()
endfunction()

# Sets `result` to the files that name a fleet for this build where no variable does.
function(_gpuarch_places_of_this_build result)
  _gpuarch_copy_from_exec(paths)
  foreach(path gpuarch.yaml gpuarch.yml ${GPUARCH_REMEMBERED_INVENTORY})
    get_filename_component(path "${path}" ABSOLUTE BASE_DIR "${CMAKE_SOURCE_DIR}")
    list(APPEND paths "${path}")
  endforeach()
  set(${result} "${paths}" PARENT_SCOPE)
endfunction()

# Sets `result` to whether a fleet was named for this build. The visible GPUs, and the inventories
# of the user and the site, were not: they are there whatever is built.
function(_gpuarch_is_fleet_named arguments result)
  set(is_named FALSE)
  if(arguments MATCHES "(^|;)--(inventory=|gpu=|select=|local)" OR GPUARCH_REMEMBERED_INVENTORY)
    set(is_named TRUE)
  endif()
  _gpuarch_places_of_this_build(paths)
  foreach(path IN LISTS paths)
    if(EXISTS "${path}" OR IS_SYMLINK "${path}")
      set(is_named TRUE)
    endif()
  endforeach()
  set(${result} ${is_named} PARENT_SCOPE)
endfunction()

# Sets `result` to a pattern for file(GLOB) that matches this path alone.
function(_gpuarch_literal_glob path result)
  string(REGEX REPLACE "([][*?])" "[\\1]" pattern "${path}")
  set(${result} "${pattern}" PARENT_SCOPE)
endfunction()

# Sets `result` to the files that the program may read when it is given these arguments, and makes
# the build configure again when one of them changes, appears or goes.
function(_gpuarch_watch_inputs arguments result)
  set(${result} "" PARENT_SCOPE)
  if(CMAKE_SCRIPT_MODE_FILE)
    return()
  endif()
  set(candidates "${arguments}")
  list(FILTER candidates INCLUDE REGEX "^--(inventory|kernel)=")
  list(TRANSFORM candidates REPLACE "^--(inventory|kernel)=" "")
  if(NOT arguments MATCHES "(^|;)--(inventory|gpu)=")
    _gpuarch_places_of_this_build(nearby)
    get_property(further GLOBAL PROPERTY _GPUARCH_DEFAULT_INVENTORIES)
    foreach(path IN LISTS nearby further)
      _gpuarch_literal_glob("${path}" pattern)
      file(GLOB ignored CONFIGURE_DEPENDS "${pattern}")
    endforeach()
    list(APPEND candidates ${nearby} ${further})
  endif()
  set(present "")
  foreach(path IN LISTS candidates)
    if(EXISTS "${path}" AND NOT path IN_LIST present)
      list(APPEND present "${path}")
    endif()
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${present})
  set(${result} "${present}" PARENT_SCOPE)
endfunction()

# Sets `result` to the platform that the build is for, if its processor is not this machine's.
function(_gpuarch_cross_platform result)
  set(arm "^(aarch64|arm64|ARM64)$")
  set(intel "^(x86_64|amd64|AMD64)$")
  string(TOLOWER "${CMAKE_SYSTEM_NAME}" system)
  set(platform "")
  if(NOT system MATCHES "^(linux|windows)$")
    set(system linux)
  endif()
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "${arm}" AND CMAKE_HOST_SYSTEM_PROCESSOR MATCHES "${intel}")
    set(platform "${system}/arm64")
  elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "${intel}" AND CMAKE_HOST_SYSTEM_PROCESSOR MATCHES "${arm}")
    set(platform "${system}/amd64")
  endif()
  set(${result} "${platform}" PARENT_SCOPE)
endfunction()

# Sets `result` to what it means if a target loses a GPU of the fleet of the last _gpuarch_run():
# FAIL, WARN, or IGNORE where there is nothing to judge it by. `chosen` is the person's own list.
function(_gpuarch_consequence arguments chosen result)
  _gpuarch_is_fleet_named("${arguments}" is_named)
  if(is_named)
    set(consequence FAIL)
  elseif(answer_fleet STREQUAL "fallback" AND NOT chosen STREQUAL "")
    set(consequence IGNORE)
  elseif(GPUARCH_STRICT OR (chosen STREQUAL "" AND NOT answer_fleet STREQUAL "fallback"))
    set(consequence FAIL)
  else()
    set(consequence WARN)
  endif()
  set(${result} ${consequence} PARENT_SCOPE)
endfunction()
