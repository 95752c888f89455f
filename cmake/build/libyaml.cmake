# Defines gpuarch_yaml: the system's libyaml, else a local copy of its source, else a download.

option(GPUARCH_SYSTEM_LIBYAML "Use the system's libyaml where it is installed" ON)
option(GPUARCH_DOWNLOAD_LIBYAML "Download libyaml's source where it is not" ON)
set(GPUARCH_LIBYAML_SOURCE "" CACHE PATH "libyaml's source: a folder, or the 0.2.5 archive")

set(libyaml_sha256 fa240dbf262be053f3898006d502d514936c818e422afdcf33921c63bed9bf2e)
set(libyaml_urls https://github.com/yaml/libyaml/archive/refs/tags/0.2.5.tar.gz
                 https://deb.debian.org/debian/pool/main/liby/libyaml/libyaml_0.2.5.orig.tar.gz)

# Stops with the ways to get libyaml.
function(libyaml_fail reason)
  message(FATAL_ERROR "gpuarch needs libyaml, and ${reason}.\n"
                      "Install libyaml-dev (Debian, Ubuntu), libyaml-devel (Fedora, RHEL) or yaml "
                      "(conda), or set GPUARCH_LIBYAML_SOURCE to a copy of its source.")
endfunction()

# Sets `result` to the folder of the source.
function(libyaml_get_source result)
  if(NOT GPUARCH_LIBYAML_SOURCE AND NOT GPUARCH_DOWNLOAD_LIBYAML)
    libyaml_fail("GPUARCH_DOWNLOAD_LIBYAML is off")
  endif()
  pinned_source(libyaml.tar.gz folder GIVEN "${GPUARCH_LIBYAML_SOURCE}" HEADER include/yaml.h
                FOLDER libyaml-0.2.5 SHA256 ${libyaml_sha256} URLS ${libyaml_urls})
  if(NOT folder)
    libyaml_fail("${pinned_source_failure}")
  endif()
  set(${result} "${folder}" PARENT_SCOPE)
endfunction()

if(GPUARCH_SYSTEM_LIBYAML AND NOT GPUARCH_LIBYAML_SOURCE)
  find_path(GPUARCH_LIBYAML_INCLUDE_DIR yaml.h)
  # The static library comes first, so that the binary can be copied to a machine without libyaml.
  find_library(GPUARCH_LIBYAML_LIBRARY NAMES libyaml.a yaml)
endif()

if(GPUARCH_SYSTEM_LIBYAML AND NOT GPUARCH_LIBYAML_SOURCE AND GPUARCH_LIBYAML_INCLUDE_DIR
   AND GPUARCH_LIBYAML_LIBRARY)
  add_library(gpuarch_yaml INTERFACE)
  target_include_directories(gpuarch_yaml SYSTEM INTERFACE "${GPUARCH_LIBYAML_INCLUDE_DIR}")
  target_link_libraries(gpuarch_yaml INTERFACE "${GPUARCH_LIBYAML_LIBRARY}")
else()
  libyaml_get_source(libyaml)
  add_library(gpuarch_yaml STATIC "${libyaml}/src/api.c" "${libyaml}/src/reader.c"
                                  "${libyaml}/src/scanner.c" "${libyaml}/src/parser.c")
  target_include_directories(gpuarch_yaml SYSTEM PUBLIC "${libyaml}/include")
  target_compile_options(gpuarch_yaml PRIVATE -w)
  list(APPEND bundled_notices "${libyaml}/License")
  target_compile_definitions(gpuarch_yaml PUBLIC YAML_DECLARE_STATIC)
  target_compile_definitions(gpuarch_yaml PRIVATE YAML_VERSION_MAJOR=0 YAML_VERSION_MINOR=2
                                                  YAML_VERSION_PATCH=5 YAML_VERSION_STRING="0.2.5")
endif()
