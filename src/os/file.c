#include "os/file.h"

#include <errno.h>
#include <inttypes.h>

#include "os/native.h"
#include "os/replacement.h"

// The part of os/file.h that is the same on every system.

enum { FILE_BLOCK_SIZE = 16 << 10, LARGEST_TEXT_FILE = 16 << 20 };

bool file_read_to_end(File *file, size_t limit, Buffer *contents) {
    char block[FILE_BLOCK_SIZE];
    size_t size = 0;
    do {
        if (!file_read_next(file, block, sizeof block, &size))
            return false;
        if (contents->size + size > limit) {
            errno = EFBIG;
            return false;
        }
        buffer_add_bytes(contents, block, size);
    } while (size == sizeof block);
    return true;
}

bool file_read(const char *path, size_t limit, Buffer *contents) {
    File *file = file_open(path);
    if (!file)
        return false;
    bool ok = file_read_to_end(file, limit, contents);
    file_close(file);
    return ok;
}

const char *file_text(const char *path) {
    Buffer contents = {0};
    if (!file_read(path, LARGEST_TEXT_FILE, &contents))
        return NULL;
    return buffer_text(&contents);
}

const char *file_stamp(const char *path) {
    FileInfo info;
    if (!path_info(path, &info))
        return text_format("%s absent", path);
    return text_format("%s %" PRIu64 " %" PRIu64 " %" PRId64 " %" PRId64, path,
                       info.identity.number, info.size, info.modified_ns, info.changed_ns);
}

static bool holds_already(const char *path, const Buffer *contents) {
    Buffer old = {0};
    if (!file_read(path, contents->size, &old) || old.size != contents->size)
        return false;
    return memcmp(buffer_text(&old), buffer_text(contents), old.size) == 0;
}

bool replacement_finish(Replacement *replacement, const char *path) {
    Strings paths = {.items = &path, .count = 1};
    return replacement_flush(replacement) && replacement_put(replacement, paths) == 1;
}

// Someone who may write the folder but does not own the file can keep only its permissions.
static bool replace_durably(const char *path, const Buffer *contents) {
    Replacement *replacement = replacement_start(path);
    bool ok =
        replacement && file_write(replacement_file(replacement), contents->data, contents->size);
    File *old = ok ? file_open(path) : NULL;
    if (old)
        ok = replacement_inherit(replacement, old) || replacement_inherit_mode(replacement, old);
    file_close(old);
    ok = ok && replacement_finish(replacement, path);
    replacement_close(replacement);
    return ok;
}

bool file_replace(const char *path, const Buffer *contents, FileUse use) {
    FileInfo old;
    if (path_info(path, &old)) {
        if (old.kind != PATH_FILE)
            return use == FILE_DURABLE && native_device_write(path, contents);
        if (holds_already(path, contents))
            return true;
        // The file that a link leads to is replaced, so that the link stays a link.
        path = text_or(path_real(path), path);
    }
    if (use == FILE_DURABLE)
        return replace_durably(path, contents);
    return native_file_replace(path, contents, use);
}
