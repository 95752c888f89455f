// Shared libraries that are loaded at run time, so that one binary works with any of them or none.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// The names of the libraries that the build has put into the program, which exports their
// functions.
#ifndef GPUARCH_BUNDLED
#define GPUARCH_BUNDLED ""
#endif

// A library's interface is a list of X(required, result, name, parameters). With these it becomes
// a struct of function pointers, and the table that fills the struct.
// NOLINTNEXTLINE(bugprone-macro-parentheses): these are parts of a declaration
#define LIBRARY_FIELD(required, result, name, parameters) result(*name) parameters;
#define LIBRARY_SYMBOL(required, result, name, parameters) {#name, &api->name, required},

typedef struct {
    const char *name;
    void *slot; // the function pointer to fill
    bool required;
} LibrarySymbol;

// What to give library_open() for a library that the user installed, not the system. Windows looks
// for those on PATH, so there this is the full path where one is found. Otherwise it is the name.
const char *library_locate(const char *name);
// NULL on failure, with the loader's words in *error.
void *library_open(const char *name, const char **error);
// Loads folder/libx.so.1.2 so that it also answers a later dlopen("libx.so").
void library_open_as_unversioned(const char *path);
// Returns the name of a required symbol that is missing, or NULL.
const char *library_bind(void *library, const LibrarySymbol *symbols, size_t count);
// The file that the loader chose.
const char *library_path(void *library);
