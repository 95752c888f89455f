# Makes gpuarch.exe self-contained. Windows has no zlib or zstd, so what is used of them goes
# into the program. It exports their functions, and src/os finds them as in a library.

set(GPUARCH_ZLIB_SOURCE "" CACHE PATH "zlib's source: a folder, or Debian's 1.2.13 archive")
set(GPUARCH_ZSTD_SOURCE "" CACHE PATH "zstd's source: a folder, or Debian's 1.5.4 archive")

# Sets `result` to the folder of a library's source, which Debian keeps at `path` in its pool.
function(codec_source name path result)
  string(TOUPPER "GPUARCH_${name}_SOURCE" variable)
  get_filename_component(file_name "${path}" NAME)
  pinned_source(${file_name} folder GIVEN "${${variable}}" ${ARGN}
                URLS "https://deb.debian.org/debian/pool/main/${path}"
                     "https://archive.debian.org/debian/pool/main/${path}")
  if(NOT folder)
    message(FATAL_ERROR "On Windows gpuarch needs ${name}, and ${pinned_source_failure}.\n"
                        "Set ${variable} to a copy of its source.")
  endif()
  set(${result} "${folder}" PARENT_SCOPE)
endfunction()

codec_source(zlib z/zlib/zlib_1.2.13.dfsg.orig.tar.bz2 zlib HEADER zlib.h FOLDER zlib-1.2.13.dfsg
             SHA256 71feb7947e3c00ef125f83b79a4e529bde31171e5babe48b391f06758d1ab0a1)
codec_source(zstd libz/libzstd/libzstd_1.5.4+dfsg2.orig.tar.xz zstd HEADER lib/zstd.h
             FOLDER zstd-1.5.4
             SHA256 8cf4bbb65e77ec348d052c8d6230eba66d435bddf64c8b5be2fcb16880c19953)

set(zlib_files adler32.c crc32.c deflate.c inffast.c inflate.c inftrees.c trees.c zutil.c)
list(TRANSFORM zlib_files PREPEND "${zlib}/")
file(GLOB zstd_files "${zstd}/lib/common/*.c" "${zstd}/lib/decompress/*.c")
add_library(gpuarch_codecs OBJECT ${zlib_files} ${zstd_files})
target_compile_definitions(gpuarch_codecs PRIVATE ZLIB_DLL ZSTD_DLL_EXPORT=1 ZSTD_DISABLE_ASM
                                                  ZSTD_TRACE=0)
set_target_properties(gpuarch_codecs PROPERTIES COMPILE_OPTIONS -w)
target_link_libraries(gpuarch PRIVATE gpuarch_codecs)

target_include_directories(gpuarch_core PUBLIC src/os/windows/include)
target_compile_definitions(gpuarch_core PUBLIC _WIN32_WINNT=0x0A00 WIN32_LEAN_AND_MEAN NOGDI
                                               _CRT_SECURE_NO_WARNINGS)
target_link_libraries(gpuarch_core PUBLIC advapi32 bcrypt shell32)

# The stack is as large as on Linux, since the readers keep their blocks on it.
set(stack_size 8388608)
if(MSVC)
  target_sources(gpuarch PRIVATE src/os/windows/gpuarch.manifest)
  target_link_options(gpuarch PRIVATE /STACK:${stack_size})
else()
  enable_language(RC)
  target_sources(gpuarch PRIVATE src/os/windows/gpuarch.rc)
  target_link_options(gpuarch PRIVATE -static -Wl,--stack,${stack_size})
endif()
