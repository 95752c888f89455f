// The files that say which package owns a file. They are collected here, and read by the caller.
#pragma once

#include "read/scan/scan_state.h"

// Each passes over a file that the caller does not want. The path of a file on disk is copied.
void records_add_file(Scan *scan, const char *path);
void records_add_text(Scan *scan, const char *path, const char *text, size_t size);
// Adds those of the environments that the files on disk lie in, and gives all to the caller.
void records_hand_over(Scan *scan);
