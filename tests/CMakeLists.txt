add_subdirectory(fuzz)
if(NOT GPUARCH_BUILD_TESTS)
  return()
endif()

find_path(CMOCKA_INCLUDE_DIR cmocka.h REQUIRED)
find_library(CMOCKA_LIBRARY cmocka REQUIRED)
file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source IN LISTS unit_tests)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  target_include_directories(${name} SYSTEM PRIVATE "${CMOCKA_INCLUDE_DIR}")
  target_link_libraries(${name} PRIVATE gpuarch_core "${CMOCKA_LIBRARY}")
  add_test(NAME unit/${name} COMMAND ${name})
  set_tests_properties(unit/${name} PROPERTIES LABELS unit)
endforeach()

# These run the built program as a user would. Each file is one test, so that they run side by side.
find_program(PYTEST NAMES pytest-3 pytest REQUIRED)
foreach(suite cli builds gpu)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${suite}/test_*.py)
  foreach(file IN LISTS files)
    get_filename_component(name "${file}" NAME_WE)
    add_test(NAME ${suite}/${name} COMMAND "${PYTEST}" "${file}")
    set_tests_properties(
      ${suite}/${name}
      PROPERTIES LABELS ${suite} SKIP_RETURN_CODE 77 TIMEOUT 900
                 ENVIRONMENT "GPUARCH=$<TARGET_FILE:gpuarch>;PYTHONDONTWRITEBYTECODE=1")
    if(suite STREQUAL "builds") # the slowest start first
      set_tests_properties(${suite}/${name} PROPERTIES COST 1000)
    endif()
  endforeach()
endforeach()
