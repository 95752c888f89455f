#include "os/typed_path.h"

const char *path_from_typed(const char *typed) {
    return typed;
}

Strings paths_from_typed(const char *typed) {
    Strings paths = {0};
    VEC_PUSH(paths, typed);
    return paths;
}
