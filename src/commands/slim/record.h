// The RECORD of a Python package, which lists each of its files with a hash and a size.
#pragma once

#include "commands/slim/task.h"

// The fields of a file are what follows its name. Both may be left empty.
#define RECORD_EMPTY_FIELDS ","

// "sha256=...,1234". NULL after a failure, which the result is given.
const char *record_fields_of(Blob contents, SlimResult *result);
// The text with other fields for one file, or NULL when it does not list that file.
const char *record_with_fields(const char *text, const char *name, const char *fields);

// An installed package's RECORD that lists some file.
typedef struct {
    const char *path;
    const char *name; // of that file, as the RECORD spells it
} Listing;

typedef VEC(Listing) Listings;

// Adds those that list this file, whose path has no links in it.
void record_find_listings(const char *real_path, Listings *listings);
// Replaces the RECORD, keeping its owner and permissions. After a failure, see os_error().
bool record_update(const Listing *listing, const char *fields);
// The fields that it has for the file, or NULL when it cannot be read.
const char *record_listed_fields(const Listing *listing);
