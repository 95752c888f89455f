# Compiles what the program uses of the libraries that unpack files into it. The program exports
# their functions, and src/os finds them there as in a shared library.
#
# A build for Windows always has zlib and zstd, which that system lacks. GPUARCH_BUNDLE adds
# libarchive with its other codecs, so that a package gives the same verdicts on every machine.

# Sets `name` to the folder of a library's source, which Debian keeps at `path` in its pool, and
# adds the file `notice` of that folder to `bundled_notices`.
function(bundled_source name path notice)
  string(TOUPPER "GPUARCH_${name}_SOURCE" variable)
  get_filename_component(file_name "${path}" NAME)
  set(${variable} "" CACHE PATH "The source of ${name}: a folder, or ${file_name}")
  pinned_source(${file_name} folder GIVEN "${${variable}}" ${ARGN}
                URLS "https://deb.debian.org/debian/pool/main/${path}"
                     "https://archive.debian.org/debian/pool/main/${path}")
  if(NOT folder)
    message(FATAL_ERROR "This build of gpuarch needs ${name}, and ${pinned_source_failure}.\n"
                        "Set ${variable} to a copy of its source.")
  endif()
  set(${name} "${folder}" PARENT_SCOPE)
  set(bundled_notices ${bundled_notices} "${folder}/${notice}" PARENT_SCOPE)
endfunction()

# Compiles the further arguments, which name C files under `folder`, into the program.
function(bundle_library name folder)
  list(TRANSFORM ARGN REPLACE "(.+)" "${folder}/\\1.c" OUTPUT_VARIABLE files)
  add_library(gpuarch_${name} OBJECT ${files})
  set_target_properties(gpuarch_${name} PROPERTIES COMPILE_OPTIONS -w)
  if(NOT MSVC)
    target_compile_options(gpuarch_${name} PRIVATE -ffunction-sections -fdata-sections)
  endif()
  target_link_libraries(gpuarch PRIVATE gpuarch_${name})
endfunction()

bundled_source(zlib z/zlib/zlib_1.2.13.dfsg.orig.tar.bz2 README HEADER zlib.h
               FOLDER zlib-1.2.13.dfsg
               SHA256 71feb7947e3c00ef125f83b79a4e529bde31171e5babe48b391f06758d1ab0a1)
bundle_library(zlib "${zlib}" adler32 crc32 deflate inffast inflate inftrees trees zutil)

bundled_source(zstd libz/libzstd/libzstd_1.5.4+dfsg2.orig.tar.xz LICENSE HEADER lib/zstd.h
               FOLDER zstd-1.5.4
               SHA256 8cf4bbb65e77ec348d052c8d6230eba66d435bddf64c8b5be2fcb16880c19953)
bundle_library(
  zstd "${zstd}/lib" common/entropy_common common/error_private common/fse_decompress common/xxhash
  common/zstd_common decompress/huf_decompress decompress/zstd_ddict decompress/zstd_decompress
  decompress/zstd_decompress_block)
target_compile_definitions(gpuarch_zstd PRIVATE ZSTD_DISABLE_ASM ZSTD_TRACE=0)

set(bundled_names "libz.so.1 libzstd.so.1")
if(GPUARCH_BUNDLE)
  include("${CMAKE_CURRENT_LIST_DIR}/libarchive.cmake")
  string(APPEND bundled_names " libarchive.so.13 archive.dll")
endif()
set_property(SOURCE src/os/posix/library.c src/os/windows/library.c
             PROPERTY COMPILE_DEFINITIONS "GPUARCH_BUNDLED=\"${bundled_names}\"")
set_property(SOURCE src/os/posix/library.c src/os/windows/library.c
             PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)

# The program exports the functions that its tables name, and the linker drops what they never call.
file(GLOB_RECURSE tables "${top}/src/read/*_abi.h")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${tables})
set(exported "")
foreach(table IN LISTS tables)
  file(STRINGS "${table}" rows REGEX "^ +X\\(")
  string(REGEX MATCHALL " (inflate|deflate|crc32|ZSTD_|archive_)[A-Za-z0-9_]*, " names "${rows}")
  list(APPEND exported ${names})
endforeach()
list(TRANSFORM exported REPLACE "[ ,]" "")
if(NOT GPUARCH_BUNDLE)
  list(FILTER exported EXCLUDE REGEX "^archive_")
endif()
if(WIN32)
  list(JOIN exported "\n" text)
  file(CONFIGURE OUTPUT exports.def CONTENT "EXPORTS\n@text@\n" @ONLY)
  target_sources(gpuarch PRIVATE "${PROJECT_BINARY_DIR}/exports.def")
  set_property(TARGET gpuarch PROPERTY ENABLE_EXPORTS ON)
else()
  file(CONFIGURE OUTPUT exports.list CONTENT "{ @exported@; };\n" @ONLY)
  target_link_options(gpuarch PRIVATE "LINKER:--dynamic-list=${PROJECT_BINARY_DIR}/exports.list")
  set_property(TARGET gpuarch PROPERTY LINK_DEPENDS "${PROJECT_BINARY_DIR}/exports.list")
endif()
if(NOT MSVC)
  target_link_options(gpuarch PRIVATE LINKER:--gc-sections)
endif()
