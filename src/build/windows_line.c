#include "build/windows_line.h"

#include "base/text.h"

// By the rules of the C runtime, backslashes are special only before a double quote. There each
// pair stands for one, and an odd one makes the quote a plain character.
static const char *add_backslashes(Buffer *posix, const char *first) {
    size_t count = strspn(first, "\\");
    bool precedes_quote = first[count] == '"';
    size_t separators = count;
    if (precedes_quote)
        separators = count / 2;
    for (size_t i = 0; i < separators; i++)
        buffer_add_char(posix, '/');
    if (precedes_quote && count % 2)
        buffer_add_char(posix, '\\');
    return first + count;
}

const char *windows_line_as_posix(const char *line) {
    Buffer posix = {0};
    while (*line) {
        if (*line == '\\') {
            line = add_backslashes(&posix, line);
            continue;
        }
        if (*line == '\'')
            buffer_add_char(&posix, '\\');
        buffer_add_char(&posix, *line++);
    }
    return buffer_text(&posix);
}
