// Patterns for names and paths. "*" stands for any characters, slashes too, and "?" for any one
// byte. A backslash makes the next character stand for itself.
#pragma once

#include <stdbool.h>

bool glob_matches(const char *pattern, const char *text);
// The pattern that matches this text and nothing else.
const char *glob_escaped(const char *text);
