// New hashes for the RECORD of a Python package, and which RECORDs list an installed file.
#pragma once

#include "read/binary/blob.h"

// The fields of a file are what follows its name: a hash and a size. Both may be left empty.
#define RECORD_EMPTY_FIELDS ","

// "sha256=...,1234". After a failure it returns NULL, and says why in *trouble.
const char *record_fields_of(Blob contents, const char **trouble);
// Each returns NULL when the text does not list that file.
const char *record_fields_in(const char *text, const char *name);
const char *record_with_fields(const char *text, const char *name, const char *fields);

// An installed package's RECORD that lists some file.
typedef struct {
    const char *record;
    const char *file;
    const char *name; // of that file, as the RECORD spells it
} RecordListing;

typedef VEC(RecordListing) RecordListings;

// Adds those that list this file, whose path has no links in it.
void record_find_listings(const char *real_path, RecordListings *listings);
