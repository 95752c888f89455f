// The symbolic links that a walk through a folder meets.
#pragma once

#include "archive/scan_state.h"

// Keeps the link for later, if it may lead to something that the walk does not meet.
void links_add(Scan *scan, const char *path, const Origin *origin);
// Follows them, once it is known which folders are scanned anyway.
void scan_links(Scan *scan);
