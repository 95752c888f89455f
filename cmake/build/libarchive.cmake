# Bundles the readers of libarchive that the program calls, and the decoders of xz and bzip2 that
# they need. libarchive_config.h takes the place of its configure step, which runs 300 probes.

bundled_source(bzip2 b/bzip2/bzip2_1.0.8.orig.tar.gz LICENSE HEADER bzlib.h FOLDER bzip2-1.0.8
               SHA256 ab5a03176ee106d3f0fa90e381da478ddae405918153cca248e682cd0c4a2269)
bundle_library(bzip2 "${bzip2}" blocksort bzlib compress crctable decompress huffman randtable)

bundled_source(xz x/xz-utils/xz-utils_5.8.1.orig.tar.xz COPYING.0BSD HEADER src/liblzma/api/lzma.h
               FOLDER xz-5.8.1
               SHA256 0b54f79df85912504de0b14aec7971e3f964491af1812d83447005807513cd9e)
bundle_library(
  xz "${xz}/src/liblzma" check/check check/crc32_fast check/crc64_fast check/sha256
  common/alone_decoder common/block_decoder common/block_header_decoder common/block_util
  common/common common/filter_common common/filter_decoder common/filter_flags_decoder
  common/index_hash common/stream_decoder common/stream_flags_common common/stream_flags_decoder
  common/vli_decoder common/vli_size delta/delta_common delta/delta_decoder lz/lz_decoder
  lzma/lzma2_decoder lzma/lzma_decoder simple/arm64 simple/simple_coder simple/simple_decoder
  simple/x86)
set(xz_folders api check common delta lz lzma rangecoder simple ../common)
list(TRANSFORM xz_folders PREPEND "${xz}/src/liblzma/")
target_include_directories(gpuarch_xz PRIVATE ${xz_folders})
target_compile_definitions(
  gpuarch_xz
  PRIVATE LZMA_API_STATIC HAVE_STDBOOL_H HAVE_STDINT_H HAVE_INTTYPES_H HAVE_CHECK_CRC32
          HAVE_CHECK_CRC64 HAVE_CHECK_SHA256 HAVE_DECODERS HAVE_DECODER_LZMA1 HAVE_DECODER_LZMA2
          HAVE_DECODER_DELTA HAVE_DECODER_X86 HAVE_DECODER_ARM64 TUKLIB_FAST_UNALIGNED_ACCESS)

bundled_source(libarchive liba/libarchive/libarchive_3.7.4.orig.tar.xz COPYING
               HEADER libarchive/archive.h FOLDER libarchive-3.7.4
               SHA256 f887755c434a736a609cbd28d87ddbfbe9d6a3bb5b703c22c02f6af80a802735)
set(filters bzip2 gzip rpm xz zstd)
set(formats cpio empty raw tar zip)
list(TRANSFORM filters PREPEND read_support_filter_)
list(TRANSFORM formats PREPEND read_support_format_)
set(archive_files
    acl check_magic cryptor entry entry_sparse entry_xattr hmac ppmd8 rb read read_add_passphrase
    string string_sprintf util virtual ${filters} ${formats})
if(WIN32)
  list(APPEND archive_files random windows)
endif()
list(TRANSFORM archive_files PREPEND archive_)
bundle_library(archive "${libarchive}/libarchive" ${archive_files})
target_include_directories(gpuarch_archive PRIVATE "${CMAKE_CURRENT_LIST_DIR}" "${zlib}"
                                                   "${zstd}/lib" "${bzip2}" "${xz}/src/liblzma/api")
target_compile_definitions(gpuarch_archive PRIVATE LIBARCHIVE_STATIC LZMA_API_STATIC
                                                   PLATFORM_CONFIG_H="libarchive_config.h")
