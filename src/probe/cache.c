#include "probe/cache.h"

#include "os/file.h"

#include <inttypes.h>

enum { CHECKSUM_LINE_SIZE = 17 };

const char *cache_folder(void) {
    if (env_get("GPUARCH_CACHE_DIR"))
        return path_absolute(env_get("GPUARCH_CACHE_DIR"));
    if (env_get("XDG_CACHE_HOME") && *env_get("XDG_CACHE_HOME") == '/')
        return path_join(env_get("XDG_CACHE_HOME"), "gpuarch");
    return env_get("HOME") ? path_join(path_absolute(env_get("HOME")), ".cache/gpuarch") : NULL;
}

static const char *hash_text(const char *text) {
    return text_format("%016" PRIx64, bytes_hash(text, strlen(text)));
}

// An entry is a checksum line, this heading, and the value.
static const char *heading_of(const char *key) {
    return text_format("gpuarch " GPUARCH_VERSION " %zu\n%s\n", strlen(key), key);
}

const char *cache_get(const char *key) {
    const char *heading = heading_of(key);
    const char *entry =
        cache_folder() ? file_text(path_join(cache_folder(), hash_text(heading))) : NULL;
    if (!entry || strlen(entry) < CHECKSUM_LINE_SIZE ||
        !text_starts(entry, hash_text(entry + CHECKSUM_LINE_SIZE)))
        return NULL;
    return text_after(entry + CHECKSUM_LINE_SIZE, heading);
}

void cache_put(const char *key, const char *value) {
    const char *heading = heading_of(key), *body = text_format("%s%s", heading, value);
    Buffer entry = {0};
    buffer_printf(&entry, "%s\n%s", hash_text(body), body);
    if (cache_folder() && folder_create(cache_folder()))
        file_replace(path_join(cache_folder(), hash_text(heading)), &entry, FILE_DISPOSABLE);
}
