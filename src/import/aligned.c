#include "import/aligned.h"

#include "base/arena.h"

Spans aligned_words(const char *line) {
    Spans words = {0};
    size_t position = strspn(line, BLANKS);
    while (line[position]) {
        Span word = {position, position + strcspn(line + position, BLANKS)};
        VEC_PUSH(words, word);
        position = word.end + strspn(line + word.end, BLANKS);
    }
    return words;
}

Strings aligned_texts(const char *line, Spans spans) {
    Strings texts = {0};
    FOR_EACH (span, spans)
        VEC_PUSH(texts, text_slice(line + span->start, span->end - span->start));
    return texts;
}

// A word belongs to the next column once it starts under it, or ends under it when aligned right.
static bool reaches(Span word, Span column, Span next) {
    if (word.start >= next.start)
        return true;
    return word.end > next.start && word.start > column.end;
}

Strings aligned_cells(const char *line, Spans columns) {
    Spans cells = {arena_array(columns.count, sizeof(Span)), columns.count, columns.count};
    Spans words = aligned_words(line);
    size_t column = 0;
    FOR_EACH (word, words) {
        while (column + 1 < columns.count &&
               reaches(*word, columns.items[column], columns.items[column + 1]))
            column++;
        if (!cells.items[column].end)
            cells.items[column].start = word->start;
        cells.items[column].end = word->end;
    }
    return aligned_texts(line, cells);
}

bool aligned_is_padded(const char *line) {
    const char *gap = strstr(line + strspn(line, " "), "  ");
    return gap && gap[strspn(gap, " ")];
}
