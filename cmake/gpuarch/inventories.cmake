# The inventories that apply where no variable names the GPUs.

# Sets `result` to where the build folder keeps the fleet of `gpuarch exec`, if it has met one.
function(_gpuarch_copy_from_exec result)
  set(${result} "${CMAKE_BINARY_DIR}/CMakeFiles/gpuarch-exec.yaml" PARENT_SCOPE)
endfunction()

# A build configures again by itself, in whatever environment it has then. So the GPUs that the
# environment named are remembered, as CMake remembers CUDAARCHS.
function(_gpuarch_remember_environment)
  if(CMAKE_SCRIPT_MODE_FILE)
    return()
  endif()
  if(NOT "$ENV{GPUARCH_INVENTORY}" STREQUAL "")
    set(GPUARCH_REMEMBERED_INVENTORY "$ENV{GPUARCH_INVENTORY}" CACHE STRING
        "The last value of GPUARCH_INVENTORY in the environment" FORCE)
  endif()
  # That of `gpuarch exec` lies in a cache, which may be deleted.
  if(EXISTS "$ENV{GPUARCH_EXEC_INVENTORY}")
    _gpuarch_copy_from_exec(copy)
    configure_file("$ENV{GPUARCH_EXEC_INVENTORY}" "${copy}" COPYONLY)
  endif()
endfunction()

# Sets `result` to the inventory that the environment names, or did when it last named one.
function(_gpuarch_inventory_of_environment result)
  set(path "$ENV{GPUARCH_INVENTORY}")
  if(path STREQUAL "" AND NOT "${GPUARCH_REMEMBERED_INVENTORY}" STREQUAL "")
    set(path "${GPUARCH_REMEMBERED_INVENTORY}")
    get_property(is_said GLOBAL PROPERTY _GPUARCH_SAID_REMEMBERED)
    set_property(GLOBAL PROPERTY _GPUARCH_SAID_REMEMBERED TRUE)
    if(NOT is_said)
      message(STATUS "gpuarch reads ${path}, which the environment named earlier; "
                     "cmake -U GPUARCH_REMEMBERED_INVENTORY forgets it")
    endif()
  endif()
  set(${result} "${path}" PARENT_SCOPE)
endfunction()

# Sets `result` to the files that the program looks for where nothing names the GPUs.
function(_gpuarch_default_inventories result)
  get_property(paths GLOBAL PROPERTY _GPUARCH_INVENTORY_PLACES)
  if(NOT paths)
    _gpuarch_copy_from_exec(paths)
    _gpuarch_tool(tool)
    execute_process(COMMAND ${tool} --inventory-places WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}"
                    OUTPUT_VARIABLE listing ERROR_QUIET ENCODING UTF8)
    string(REGEX MATCHALL "[^\r\n]+" lines "${listing}")
    foreach(line IN LISTS lines)
      get_filename_component(path "${line}" ABSOLUTE BASE_DIR "${CMAKE_SOURCE_DIR}")
      list(APPEND paths "${path}")
    endforeach()
    set_property(GLOBAL PROPERTY _GPUARCH_INVENTORY_PLACES "${paths}")
  endif()
  set(${result} "${paths}" PARENT_SCOPE)
endfunction()

# Sets `result` to the inventories that the program may read when it is given these arguments.
function(_gpuarch_inventories arguments result)
  set(paths "${arguments}")
  list(FILTER paths INCLUDE REGEX "^--inventory=")
  list(TRANSFORM paths REPLACE "^--inventory=" "")
  if(NOT arguments MATCHES "(^|;)--(inventory|gpu)=")
    _gpuarch_default_inventories(candidates)
    foreach(path IN LISTS candidates)
      if(EXISTS "${path}")
        list(APPEND paths "${path}")
      endif()
    endforeach()
  endif()
  set(${result} "${paths}" PARENT_SCOPE)
endfunction()

# Sets `result` to whether the arguments or a file name the fleet, which is else the visible GPUs.
function(_gpuarch_names_fleet arguments result)
  _gpuarch_inventories("${arguments}" inventories)
  if(NOT inventories STREQUAL "" OR arguments MATCHES "(^|;)--gpu=")
    set(${result} TRUE PARENT_SCOPE)
  else()
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
