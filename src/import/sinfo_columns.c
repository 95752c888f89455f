#include "import/sinfo_columns.h"

#include "import/gres.h"

// The columns of the command that the manual gives.
enum { USUAL_HOSTS, USUAL_GRES, USUAL_FEATURES, USUAL_PARTITION, USUAL_WIDTH };

#define NODE_STATES                                                                                \
    "idle alloc allocated mix mixed down drain drained draining drng comp completing resv "        \
    "reserved maint inval unk unknown plnd planned fail up inact"
#define MARKS_OF_A_STATE "*~#!%$@^"

// How many cells of one column are of each sort.
typedef struct {
    size_t filled;
    size_t with_gpu;
    size_t in_use; // as GresUsed has them: with the indices of the cards, or with none used
    size_t null_or_gpu;
    size_t hosts;
    size_t host_ranges;
    size_t names;   // that could be a host's, with or without a digit
    size_t lists;   // as only features are
    size_t starred; // as only the default partition is
    size_t numbers_or_states;
} Traits;

typedef VEC(Traits) Columns;

static bool is_state(const char *cell) {
    size_t size = strcspn(cell, MARKS_OF_A_STATE);
    if (cell[size])
        cell = text_slice(cell, size);
    return text_is_among(cell, NODE_STATES);
}

static bool is_number_or_time(const char *cell) {
    return is_digit(*cell) && text_is_made_of(cell, DIGITS "+-:/.KMGT");
}

static void note_cell(Traits *traits, const char *cell) {
    traits->filled++;
    if (gres_has_gpu(cell + is_one_of(*cell, "'\""))) {
        traits->with_gpu++;
        if (strstr(cell, "(IDX") || text_ends(cell, ":0"))
            traits->in_use++;
    } else if (text_equal(cell, "(null)")) {
        traits->null_or_gpu++;
        traits->lists++;
    } else if (is_number_or_time(cell) || is_state(cell)) {
        traits->numbers_or_states++;
    } else if (text_looks_like_hosts(cell)) {
        traits->hosts++;
        traits->names++;
        if (strchr(cell, '['))
            traits->host_ranges++;
    } else if (strchr(cell, ',')) {
        traits->lists++;
    } else if (text_ends(cell, "*")) {
        traits->starred++;
    } else if (is_alphanumeric(*cell) && !strpbrk(cell, ":/ ")) {
        traits->names++;
        if (text_equal(cell, "gpu"))
            traits->null_or_gpu++;
    }
}

static Columns traits_of(const Table *table) {
    Columns columns = {0};
    for (size_t i = 0; i < table->kinds.count; i++) {
        Traits traits = {0};
        FOR_EACH (row, table->rows)
            if (*row_cell(row, i))
                note_cell(&traits, row_cell(row, i));
        VEC_PUSH(columns, traits);
    }
    return columns;
}

// This and find_hosts() return the count of columns when they find none.
static size_t find_gres(Columns columns) {
    for (size_t i = 0; i < columns.count; i++)
        if (columns.items[i].with_gpu > columns.items[i].in_use)
            return i;
    for (size_t i = 0; i < columns.count; i++)
        if (columns.items[i].with_gpu)
            return i;
    for (size_t i = 0; i < columns.count; i++)
        if (columns.items[i].filled && columns.items[i].null_or_gpu == columns.items[i].filled)
            return i;
    return columns.count;
}

static bool has_usual_order(Columns columns, size_t gres) {
    if (columns.count != USUAL_WIDTH || gres != USUAL_GRES)
        return false;
    const Traits *first = &columns.items[USUAL_HOSTS];
    return first->filled && first->names == first->filled &&
           !columns.items[USUAL_FEATURES].numbers_or_states &&
           !columns.items[USUAL_PARTITION].host_ranges;
}

static bool has_features_before(Columns columns, size_t gres) {
    for (size_t i = 0; i < gres && i < columns.count; i++)
        if (columns.items[i].lists)
            return true;
    return false;
}

static bool may_hold_hosts(Columns columns, size_t column, size_t gres) {
    const Traits *traits = &columns.items[column];
    if (!traits->hosts || traits->names < traits->filled || traits->hosts * 2 < traits->filled)
        return false;
    // The features mostly follow the GRES, and one such as avx2 looks like a host.
    return traits->host_ranges || column < gres || gres == 0 || has_features_before(columns, gres);
}

static bool is_likelier_hosts(const Traits *a, const Traits *b) {
    if (a->host_ranges != b->host_ranges)
        return a->host_ranges > b->host_ranges;
    return a->hosts > b->hosts;
}

static size_t find_hosts(Columns columns, size_t gres) {
    if (has_usual_order(columns, gres))
        return USUAL_HOSTS;
    size_t best = columns.count;
    for (size_t i = 0; i < columns.count; i++) {
        if (!may_hold_hosts(columns, i, gres))
            continue;
        if (best == columns.count || is_likelier_hosts(&columns.items[i], &columns.items[best]))
            best = i;
    }
    return best;
}

// The first to claim a column or a kind keeps it.
static void assign(Table *table, size_t column, ColumnKind kind) {
    if (column < table->kinds.count && table->kinds.items[column] == COLUMN_UNKNOWN &&
        !table_has_column(table, kind))
        table->kinds.items[column] = kind;
}

static bool holds_words(Columns columns, size_t column) {
    if (column >= columns.count)
        return false;
    const Traits *traits = &columns.items[column];
    return !traits->with_gpu && traits->numbers_or_states < traits->filled;
}

void sinfo_tell_columns(Table *table) {
    Columns columns = traits_of(table);
    size_t gres = find_gres(columns);
    size_t hosts = find_hosts(columns, gres);
    assign(table, gres, COLUMN_GRES);
    assign(table, hosts, COLUMN_HOST);
    for (size_t i = 0; i < columns.count; i++) {
        if (columns.items[i].lists && holds_words(columns, i))
            assign(table, i, COLUMN_FEATURES);
        else if (columns.items[i].starred)
            assign(table, i, COLUMN_TAGS);
    }
    if (hosts != USUAL_HOSTS || gres != USUAL_GRES)
        return;
    if (holds_words(columns, USUAL_FEATURES))
        assign(table, USUAL_FEATURES, COLUMN_FEATURES);
    if (holds_words(columns, USUAL_PARTITION))
        assign(table, USUAL_PARTITION, COLUMN_TAGS);
}
