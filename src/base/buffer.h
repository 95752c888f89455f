// A growable byte string in the arena, always terminated. A zeroed one is empty.
#pragma once

#include "os/compiler.h"

#include <stdarg.h>
#include <stddef.h>

typedef struct {
    char *data;
    size_t size;
    size_t capacity;
} Buffer;

void buffer_add_bytes(Buffer *buffer, const void *bytes, size_t size);
void buffer_add(Buffer *buffer, const char *text);
void buffer_add_char(Buffer *buffer, char character);
// Adds the separator first, unless the buffer is empty.
void buffer_add_item(Buffer *buffer, const char *separator, const char *text);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
// Keeps the memory for the next use.
void buffer_clear(Buffer *buffer);
const char *buffer_text(const Buffer *buffer);
