// Turns examined files into the scan's results and diagnostics, each with its package.
#pragma once

#include "read/scan/scan_state.h"

// All that is known of a file before its code is read. The records that lie in what was named must
// have been read, and those around a file on disk are read now.
ScannedFile results_describe(Scan *scan, Location location, const ScanOrigin *origin);
// Reads the file if it is the record of a package. Call it for all files of an archive or an image
// before adding the first.
void results_read_record(Scan *scan, const ExaminedFile *examined, Location location);
// A file is added once, however often it is met. The location must last as long as the scan.
void results_add(Scan *scan, ExaminedFile *examined, Location location, const ScanOrigin *origin);
// Tells of a further file that needs a library. One in no package replaces one in a package.
void results_add_needer(Scan *scan, const ExaminedFile *library, Location needer);
void results_add_fault(Scan *scan, const Fault *fault, Location location, const ScanOrigin *origin);
void results_note_no_code(Scan *scan, const char *path);
// Lets a file, and all those in it, be added again.
void results_forget(ExaminedFile *examined);
// Grows with each file with GPU code that is met, and with each warning and error.
size_t results_count(const Scan *scan);
// Gives files the packages whose records came only with a later path.
void results_attach_packages(Scan *scan);
