#include "probe/stand_in.h"

#include "os/file.h"

enum { LARGEST_PLAN_FILE = 1 << 20 };

const char *stand_in_plan_file(const char *folder) {
    return path_join(folder, "gpuarch-plan");
}

// Each field ends with NUL, the one byte that a path cannot hold.
Strings stand_in_fields(const char *folder) {
    Buffer contents = {0};
    file_read(stand_in_plan_file(folder), LARGEST_PLAN_FILE, &contents);
    Strings fields = {0};
    for (size_t at = 0; at < contents.size; at += strlen(contents.data + at) + 1)
        VEC_PUSH(fields, contents.data + at);
    return fields;
}

const char *stand_in_real_nvcc(const char *path) {
    Strings fields = stand_in_fields(path_parent(path_parent(path)));
    if (!fields.count)
        return path;
    return fields.items[0];
}
