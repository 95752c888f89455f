#include "archive/file_type.h"

#include "binary/kind.h"

static bool starts_with(const Contents *contents, const char *magic) {
    return memcmp(contents->start, magic, strlen(magic)) == 0;
}

static bool ends_in_one_of(const char *name, const char *endings) {
    const char *dot = strrchr(name, '.');
    return dot && text_is_among(dot, endings);
}

// Every record of a ZIP archive starts with these letters and two control characters.
static bool starts_as_zip(const Contents *contents) {
    return starts_with(contents, "PK") && contents->start[2] < ' ';
}

FileType type_of_member(const Contents *contents, const char *name) {
    if (starts_with(contents, "!<arch>\n"))
        return TYPE_STATIC_ARCHIVE;
    if (starts_with(contents, "!<thin>\n"))
        return TYPE_THIN_ARCHIVE;
    if (binary_kind(contents->start, contents->start_size, name) != BINARY_NONE)
        return TYPE_BINARY;
    if (text_ends(name, ".whl"))
        return TYPE_ZIP;
    // Only packages are opened, since checkpoints are ZIP files too.
    if (starts_as_zip(contents) && ends_in_one_of(name, ".zip .egg .jar"))
        return TYPE_ZIP;
    return TYPE_OTHER;
}

FileType type_of_named_file(const Contents *contents, const char *name) {
    FileType type = type_of_member(contents, name);
    if (type == TYPE_OTHER && starts_as_zip(contents))
        return TYPE_ZIP;
    return type;
}
