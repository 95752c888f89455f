# Compiles each command, and each other folder of src/, as one unit. Most of an unoptimised build's
# time would otherwise go into reading headers and starting the compiler.

set_target_properties(gpuarch_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
  file(RELATIVE_PATH name "${PROJECT_SOURCE_DIR}/src" "${source}")
  if(name MATCHES "^commands/([^/]+)/|^([^/]+)/")
    set_property(SOURCE "${source}" PROPERTY UNITY_GROUP "${CMAKE_MATCH_1}${CMAKE_MATCH_2}")
  endif()
endforeach()
