// Looks into one file, and into the files that it holds. It reports nothing itself.
#pragma once

#include "archive/file_type.h"
#include "archive/finding.h"
#include "archive/scan.h"

// Each is NULL when the file holds nothing of interest. The contents may have failed to open.
const Finding *examine_named_file(Scan *scan, Contents *contents, const char *path);
const Finding *examine_file_in_folder(Scan *scan, Contents *contents, const char *path);
