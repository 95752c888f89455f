#include "base/buffer.h"

#include "base/arena.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

enum { SHORT_TEXT_SIZE = 512 };

static char *reserve(Buffer *buffer, size_t extra) {
    size_t needed = buffer->size + extra + 1;
    if (!buffer->data || needed > buffer->capacity) {
        buffer->capacity = size_max(needed, buffer->capacity * 2);
        char *grown = arena_alloc(buffer->capacity);
        if (buffer->data)
            memcpy(grown, buffer->data, buffer->size);
        buffer->data = grown;
    }
    return buffer->data + buffer->size;
}

void buffer_add_bytes(Buffer *buffer, const void *bytes, size_t size) {
    char *end = reserve(buffer, size);
    if (size)
        memcpy(end, bytes, size);
    end[size] = '\0';
    buffer->size += size;
}

void buffer_add(Buffer *buffer, const char *text) {
    buffer_add_bytes(buffer, text, strlen(text));
}

void buffer_add_char(Buffer *buffer, char character) {
    buffer_add_bytes(buffer, &character, 1);
}

void buffer_add_item(Buffer *buffer, const char *separator, const char *text) {
    if (buffer->size)
        buffer_add(buffer, separator);
    buffer_add(buffer, text);
}

// Most texts are short, and those are formatted only once.
void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments) {
    char text[SHORT_TEXT_SIZE];
    va_list again;
    va_copy(again, arguments);
    int size = vsnprintf(text, sizeof text, format, again);
    va_end(again);
    if (size < 0)
        return;
    if (size < SHORT_TEXT_SIZE) {
        buffer_add_bytes(buffer, text, (size_t)size);
        return;
    }
    vsnprintf(reserve(buffer, (size_t)size), (size_t)size + 1, format, arguments);
    buffer->size += (size_t)size;
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

void buffer_clear(Buffer *buffer) {
    buffer->size = 0;
    if (buffer->data)
        buffer->data[0] = '\0';
}

const char *buffer_text(const Buffer *buffer) {
    return text_or(buffer->data, "");
}
