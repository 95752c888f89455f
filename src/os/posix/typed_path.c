#include "os/typed_path.h"

const char *path_from_typed(const char *typed) {
    return typed;
}
