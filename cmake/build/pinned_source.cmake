# Gets the source of a library that is compiled into the program.

set(GPUARCH_DOWNLOADS "${PROJECT_BINARY_DIR}" CACHE PATH "The folder for downloaded sources")

# Sets `result` to whether the file is the archive with this hash.
function(pinned_source_matches archive sha256 result)
  set(hash "")
  if(EXISTS "${archive}")
    file(SHA256 "${archive}" hash)
  endif()
  string(COMPARE EQUAL "${hash}" "${sha256}" equal)
  set(${result} ${equal} PARENT_SCOPE)
endfunction()

# Sets `result` to the folder of the source, fetching and unpacking it as needed. Where that fails,
# `result` is empty and pinned_source_failure says why.
#   GIVEN   the user's copy, a folder or the archive; when empty, the archive is fetched from URLS
#           into `file_name` under GPUARCH_DOWNLOADS, unless it is there already
#   HEADER  a file that the source holds
#   FOLDER  the folder that the archive unpacks to
function(pinned_source file_name result)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "GIVEN;HEADER;FOLDER;SHA256" "URLS")
  set(${result} "" PARENT_SCOPE)
  set(archive "${arg_GIVEN}")
  if(archive AND EXISTS "${archive}/${arg_HEADER}")
    set(${result} "${archive}" PARENT_SCOPE)
    return()
  elseif(archive AND IS_DIRECTORY "${archive}")
    set(pinned_source_failure "${archive} has no ${arg_HEADER}" PARENT_SCOPE)
    return()
  elseif(NOT archive AND FETCHCONTENT_FULLY_DISCONNECTED)
    set(pinned_source_failure "FETCHCONTENT_FULLY_DISCONNECTED forbids its download" PARENT_SCOPE)
    return()
  elseif(NOT archive)
    set(archive "${GPUARCH_DOWNLOADS}/${file_name}")
    foreach(url IN LISTS arg_URLS)
      pinned_source_matches("${archive}" ${arg_SHA256} matches)
      if(NOT matches)
        message(STATUS "Downloading ${url}")
        file(DOWNLOAD "${url}" "${archive}" TLS_VERIFY ON TIMEOUT 30 STATUS ignored)
      endif()
    endforeach()
  endif()

  pinned_source_matches("${archive}" ${arg_SHA256} matches)
  if(matches)
    set(mark "${PROJECT_BINARY_DIR}/${arg_FOLDER}/.unpacked-${arg_SHA256}")
    if(NOT EXISTS "${mark}")
      file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${PROJECT_BINARY_DIR}")
      file(TOUCH "${mark}")
    endif()
    set(${result} "${PROJECT_BINARY_DIR}/${arg_FOLDER}" PARENT_SCOPE)
  elseif(arg_GIVEN)
    set(pinned_source_failure "${archive} is not the archive with SHA-256 ${arg_SHA256}"
        PARENT_SCOPE)
  else()
    set(pinned_source_failure "its source could not be downloaded" PARENT_SCOPE)
  endif()
endfunction()
