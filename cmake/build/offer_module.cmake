# Lets include(GpuArchDetect) find the module anywhere in the build that has added this source.
#
# FetchContent adds the source only for the first library that asks, and a variable reaches no
# sibling folder. So the module's folder joins CMAKE_MODULE_PATH in whichever scope reads that.

get_property(offered GLOBAL PROPERTY _GPUARCH_MODULE_FOLDER)
if(offered)
  return()
endif()
set_property(GLOBAL PROPERTY _GPUARCH_MODULE_FOLDER "${CMAKE_CURRENT_SOURCE_DIR}/cmake")

# Called by variable_watch() in the scope that uses the variable.
function(_gpuarch_on_module_path variable access value)
  get_property(folder GLOBAL PROPERTY _GPUARCH_MODULE_FOLDER)
  if(access MATCHES "READ_ACCESS$" AND NOT folder IN_LIST value)
    set(CMAKE_MODULE_PATH ${value} "${folder}" PARENT_SCOPE)
  endif()
endfunction()
variable_watch(CMAKE_MODULE_PATH _gpuarch_on_module_path)
