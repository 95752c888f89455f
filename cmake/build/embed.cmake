# Writes OUTPUT, a C file that holds each of FILES. Run with cmake -P.

set(arrays "")
set(rows "")
foreach(path IN LISTS FILES)
  string(MAKE_C_IDENTIFIER "${path}" name)
  file(READ "${path}" bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  # Git on Windows may have checked the tables out with CRLF.
  string(REPLACE "0x0d,0x0a," "0x0a," bytes "${bytes}")
  string(REPLACE "0x0a," "0x0a,\n" bytes "${bytes}")
  string(APPEND arrays "static const unsigned char ${name}[] = {\n${bytes}0};\n")
  string(APPEND rows "    {\"${path}\", ${name}},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"base/embedded.h\"\n${arrays}"
                       "const EmbeddedFile embedded_files[] = {\n${rows}    {NULL, NULL},\n};\n")
