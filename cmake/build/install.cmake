# What is installed, and how CPack packages it.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(bin_folder "${CMAKE_INSTALL_BINDIR}")
set(share_folder "${CMAKE_INSTALL_DATAROOTDIR}")
if(SKBUILD) # a wheel's scripts and data land in the environment's bin/ and its root
  set(bin_folder "${SKBUILD_SCRIPTS_DIR}")
  set(share_folder "${SKBUILD_DATA_DIR}/share")
endif()

set(version_file "${PROJECT_BINARY_DIR}/gpuarch-config-version.cmake")
write_basic_package_version_file("${version_file}" COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

install(TARGETS gpuarch DESTINATION "${bin_folder}")
install(FILES cmake/GpuArchDetect.cmake cmake/gpuarch-config.cmake "${version_file}"
        DESTINATION "${share_folder}/cmake/gpuarch")
install(DIRECTORY cmake/gpuarch DESTINATION "${share_folder}/cmake/gpuarch")
install(FILES data/NOTICE DESTINATION "${share_folder}/doc/gpuarch")
# These come with the code that is compiled into the program.
foreach(notice IN LISTS bundled_notices)
  get_filename_component(name "${notice}" NAME)
  get_filename_component(library "${notice}/.." ABSOLUTE)
  get_filename_component(library "${library}" NAME)
  install(FILES "${notice}" RENAME "${library}-${name}" DESTINATION "${share_folder}/doc/gpuarch")
endforeach()
if(NOT WIN32)
  install(FILES packaging/gpuarch.1 DESTINATION "${share_folder}/man/man1")
  install(FILES packaging/completions/gpuarch.bash RENAME gpuarch
          DESTINATION "${share_folder}/bash-completion/completions")
  install(FILES packaging/completions/_gpuarch DESTINATION "${share_folder}/zsh/site-functions")
endif()

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The gpuarch project")
set(CPACK_PACKAGE_FILE_NAME "gpuarch-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.17)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libssl3)
if(NOT GPUARCH_BUNDLE)
  string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS ", zlib1g, libzstd1, libarchive13")
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)
endif()
if(WIN32)
  set(CPACK_GENERATOR ZIP)
  set(CPACK_PACKAGE_FILE_NAME "gpuarch-${PROJECT_VERSION}-windows-x86_64")
endif()
include(CPack)
