// Reads the records of pip, conda and dpkg, which a scan hands over.
#pragma once

#include "read/packages/package.h"

PackageRecords records_begin(void);
// Names a file whose package is wanted. All come before the first record.
void records_expect(PackageRecords *records, const char *path);
bool records_want(const char *path);
// Records may come in any order. One that is malformed tells as much as can be read of it.
void records_read(PackageRecords *records, const char *path, const char *text, size_t size);
