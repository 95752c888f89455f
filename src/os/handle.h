// Open files. A function that fails returns NULL or false, and os_error() gives the cause.
// No program that this one starts inherits them.
#pragma once

#include "os/path.h"

typedef struct File File;

// Opens a file to read at offsets. It never waits, even for a named pipe in the file's place.
File *file_open(const char *path);
// Opens a file or a pipe to read from start to end. Reading waits for a slow writer.
File *file_open_stream(const char *path);
// Opens a file that exists. Each write lands whole at its end, whoever else is writing.
File *file_open_append(const char *path);
// A file to write and read back, in folder_for_temporaries(). It has no name, so nothing is left
// behind however the process ends.
File *file_open_temporary(void);
// Makes an empty file whose path is this start and a few more characters, and returns the path.
const char *file_create_unique(const char *path_start);

File *file_standard_input(void);
File *file_standard_output(void);
File *file_standard_error(void);
// Leaves os_error() as it was. NULL and the standard streams are passed over.
void file_close(File *file);

bool file_info(File *file, FileInfo *info);
bool file_is_terminal(File *file);
// The width of the terminal; 0 for any other file.
size_t file_terminal_columns(File *file);
// Reads exactly `size` bytes, and fails when the file ends first.
bool file_read_at(File *file, uint64_t offset, void *out, size_t size);
// How many bytes from this offset are a hole, which reads as zeros; UINT64_MAX when all the rest
// are, and 0 where the system does not tell. Do not mix it with file_write() on one file.
uint64_t file_hole_at(File *file, uint64_t offset);
// Reads on from the last call until `capacity` bytes have come. Fewer mean that the input ended.
bool file_read_next(File *file, void *out, size_t capacity, size_t *size);
// Writes all of the bytes, after those of the last call.
bool file_write(File *file, const void *bytes, size_t size);
// Writes all of the bytes at an offset. Do not mix it with file_write() on one file.
bool file_write_at(File *file, uint64_t offset, const void *bytes, size_t size);
