// Paths and whole files. A function that fails leaves the cause in errno.
#pragma once

#include "base/text.h"

// The value of an environment variable, or NULL when it is unset or empty.
const char *env_get(const char *name);

const char *path_join(const char *folder, const char *name);
const char *path_parent(const char *path);
const char *path_name(const char *path);
const char *path_absolute(const char *path);
// With symbolic links resolved; NULL when it does not exist.
const char *path_real(const char *path);
bool path_exists(const char *path);
// Also true for a link that leads nowhere.
bool path_is_entry(const char *path);
bool path_is_program(const char *path);
bool path_same_file(const char *a, const char *b);
// Every program of this name on PATH, in order.
Strings path_find_programs(const char *name);
// The first of them, or the name itself when it holds a slash; NULL when there is no such program.
const char *path_find_program(const char *name);

// The names in a folder, sorted, without "." and "..".
bool folder_list(const char *path, Strings *names);
// The paths in a folder whose names start this way.
Strings folder_find(const char *path, const char *prefix);
bool folder_create(const char *path);

// Fails with EFBIG past the limit.
bool file_read(const char *path, size_t limit, Buffer *contents);
// A small text file, or NULL.
const char *file_text(const char *path);
// Changes whenever the file is replaced or rewritten, even with its size and date kept.
const char *file_stamp(const char *path);
bool fd_write_all(int fd, const void *bytes, size_t size);

typedef enum { FILE_DISPOSABLE, FILE_DURABLE, FILE_PROGRAM } FileUse;

// Readers see the old contents or the new, never a part. Equal contents are left untouched.
bool file_replace(const char *path, const Buffer *contents, FileUse use);
