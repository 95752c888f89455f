// The names that builds use for their files and options: the rows of data/build-names.tsv.
#pragma once

#include "base/text.h"

typedef enum {
    NAME_CODE,
    NAME_OBJECT,
    NAME_PER_TARGET,
    NAME_SOURCE,
    NAME_TEXT,
    NAME_MODULE,
    NAME_PROBE,
    NAME_SKIPPED,
    NAME_SKIPPED_PATH,
    NAME_ENVIRONMENT,
    NAME_MANIFEST,
    NAME_IDLE_PROGRAM,
    NAME_IDLE_GOAL,
    NAME_RULES,
    NAME_FOREIGN_PACKAGE,
    NAME_PLACE_OPTION,
    NAME_PLACE_VARIABLE,
    NAME_PLACE_ENVIRONMENT,
    NAME_ROLE_COUNT
} NameRole;

Strings name_patterns(NameRole role);
bool name_is(NameRole role, const char *name);
// Whether the file belongs to a trial compile, by its own name or by that of a folder above it.
bool path_is_of_probe(const char *path);
// The path as it is if it is absolute, and else below the folder; without "." and ".." steps.
const char *path_from(const char *folder, const char *path);
// Whether the path is the folder or lies below it. Both come from path_from().
bool path_is_within(const char *path, const char *folder);

// The nearest folder above the path that holds an entry of this name, or NULL.
const char *folder_above_with(const char *path, const char *name);
// What the last NAME=VALUE among the words gives to the name, or NULL.
const char *assigned_value(Strings words, const char *name);

// Whether one of the words is in the list, which is separated by single spaces.
bool has_word_among(Strings words, const char *list);
