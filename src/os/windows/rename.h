#pragma once

#include <stdbool.h>

// Puts a file in another's place in one step. A failure leaves its cause in errno.
bool rename_over(const char *from, const char *to);
