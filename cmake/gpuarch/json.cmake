# Reads the program's JSON reports. CMake 3.18 has no string(JSON), so this relies on their layout:
# one key to a line, indented by two spaces for each level.

# Sets `result` to the text as a JSON string.
function(_gpuarch_json_quote text result)
  string(REPLACE "\\" "\\\\" text "${text}")
  string(REPLACE "\"" "\\\"" text "${text}")
  string(REGEX REPLACE "[\n\r\t]" " " text "${text}")
  set(${result} "\"${text}\"" PARENT_SCOPE)
endfunction()

# Sets `result` to the text that the inside of a JSON string stands for.
function(_gpuarch_json_unescape escaped result)
  # JSON cannot hold a raw carriage return, so one keeps the place of each backslash meanwhile.
  string(REPLACE "\\\\" "\r" text "${escaped}")
  string(REPLACE "\\\"" "\"" text "${text}")
  string(REPLACE "\\n" "\n" text "${text}")
  string(REPLACE "\r" "\\" text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# Sets `result` to the string under a top-level key, or to nothing where that is null.
function(_gpuarch_json_text report key result)
  set(text "")
  if(report MATCHES "\n  \"${key}\": \"([^\n]*)\",\n")
    _gpuarch_json_unescape("${CMAKE_MATCH_1}" text)
  elseif(NOT report MATCHES "\n  \"${key}\": null")
    message(FATAL_ERROR "The gpuarch program did not report '${key}'. Use the program that came "
                        "with this module.")
  endif()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# Sets `result` to one field of a diagnostic, or to nothing where that is null.
function(_gpuarch_json_field entry key result)
  set(text "")
  if(entry MATCHES "\n      \"${key}\": \"([^\n]*)\",?\n")
    _gpuarch_json_unescape("${CMAKE_MATCH_1}" text)
  endif()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# Sets `result` to a diagnostic as the program would print it.
function(_gpuarch_json_describe entry result)
  foreach(key severity place message detail fix)
    _gpuarch_json_field("${entry}" ${key} ${key})
  endforeach()
  set(text "${severity}: ${message}\n")
  if(NOT place STREQUAL "")
    set(text "${severity}: ${place}: ${message}\n")
  endif()
  if(NOT detail STREQUAL "")
    string(REPLACE "\n" "\n  " detail "${detail}")
    string(APPEND text "  ${detail}\n")
  endif()
  if(NOT fix STREQUAL "")
    string(APPEND text "  fix: ${fix}\n")
  endif()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# Reads a report's diagnostics. In the caller's scope it sets the lists `severities` and `codes`,
# and the texts `described` (all of them) and `assumptions` (the messages of what was assumed).
function(_gpuarch_json_diagnostics report)
  set(severities "")
  set(codes "")
  set(described "")
  set(assumptions "")
  set(line "\n[^\n]*")
  while(report MATCHES "(\n      \"severity\": [^\n]*${line}${line}${line}${line}${line}\n)(.*)")
    set(entry "${CMAKE_MATCH_1}")
    set(report "${CMAKE_MATCH_2}")
    foreach(key severity code message)
      _gpuarch_json_field("${entry}" ${key} ${key})
    endforeach()
    list(APPEND severities "${severity}")
    list(APPEND codes "${code}")
    _gpuarch_json_describe("${entry}" text)
    string(APPEND described "${text}")
    if(code MATCHES "-assumed$" OR code MATCHES "^(thor-renamed|toolkit-differs)$")
      string(APPEND assumptions " (${message})")
    endif()
  endwhile()
  foreach(name severities codes described assumptions)
    set(${name} "${${name}}" PARENT_SCOPE)
  endforeach()
endfunction()
