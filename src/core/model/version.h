// Version numbers. They are never floats: 12.10 is not 12.1.
#pragma once

#include <stdbool.h>

// Of a toolkit, a CUDA level, a PTX dialect or PyTorch. A zeroed one is unknown.
typedef struct {
    int major;
    int minor;
} Version;

// Reads X.Y and moves the cursor past it.
bool version_scan(const char **cursor, Version *version);
// Takes X.Y, and ignores a further ".Z".
bool version_parse(const char *text, Version *version);
// For the built-in tables: unknown where the text is not a version.
Version version_of(const char *text);
// From 1000 * major + 10 * minor, as the CUDA libraries report it.
Version version_from_cuda(int number);
bool version_known(Version version);
int version_compare(Version a, Version b);
// Whether the version is `first` or a later one. An unknown version stands for the newest.
bool version_reaches(Version version, Version first);
Version version_newer(Version a, Version b);
// NULL for an unknown one.
const char *version_text(Version version);

// Of an NVIDIA driver: 535, 535.104 or 535.104.05. A zeroed one is unknown.
typedef struct {
    int parts[3];
    int count;
    const char *text; // keeps the leading zero of 535.104.05
} Driver;

// Takes 535, R535, 535.104.05, and the 32.0.15.6094 of Windows.
bool driver_parse(const char *text, Driver *driver);
// Compares the parts that both have, so that 535 equals 535.104.05.
int driver_compare(Driver a, Driver b);
