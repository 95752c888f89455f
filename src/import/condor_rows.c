#include "import/table.h"

#include "import/gpu_signs.h"
#include "import/table_columns.h"

#define NO_VALUE "undefined"

static bool is_count(const char *word) {
    return text_is_made_of(word, DIGITS) && strlen(word) <= strlen("16");
}

static bool is_capability(const char *word) {
    return strchr(word, '.') && capability_valid(capability_of(word));
}

// The host, the count, the model and the capability; none for a line that is no such row.
static Strings cells_of(const char *line) {
    const Strings none = {0};
    if (strpbrk(line, ",:=|;") || !strchr(line, ' '))
        return none;
    const char *host = text_until(line, BLANKS);
    if (!text_looks_like_hosts(without_slot(host)))
        return none;
    Strings words = text_words(line + strlen(host), BLANKS);
    const char *count = "";
    const char *cc = "";
    if (words.count > 1 && is_count(words.items[0])) {
        count = words.items[0];
        words.items++;
        words.count--;
    }
    if (words.count > 1 &&
        (is_capability(*VEC_LAST(words)) || text_equal(*VEC_LAST(words), NO_VALUE))) {
        cc = *VEC_LAST(words);
        words.count--;
    }
    const char *model = strings_join(words, " ");
    // A host with two models has no value for either attribute.
    if (!text_is_gpu_name(model) && !(*count && (*cc || text_equal(model, NO_VALUE))))
        return none;
    Strings cells = {0};
    VEC_PUSH(cells, host);
    VEC_PUSH(cells, count);
    VEC_PUSH(cells, model);
    VEC_PUSH(cells, cc);
    return cells;
}

size_t condor_rows_read(Input *input, size_t first) {
    ColumnKind kinds[] = {COLUMN_HOST, COLUMN_COUNT, COLUMN_GPU, COLUMN_CAPABILITY};
    Table table = {.input = input, .style = TABLE_LISTING, .kinds = {kinds, COUNT_OF(kinds), 0}};
    size_t end = first;
    for (size_t index = first; index < input->count; index = input_skip_blanks(input, end)) {
        Strings cells = cells_of(input_text(input, index));
        if (!cells.count)
            break;
        end = index + 1;
        VEC_PUSH(table.rows, (TableRow){cells, (uint32_t)index, (uint32_t)end});
    }
    table_import(&table);
    return end;
}
