// From the rows of a table to nodes.
#include "commands/import/gpu_signs.h"
#include "commands/import/kubernetes/node.h"
#include "commands/import/slurm/slurm.h"
#include "commands/import/tables/table.h"
#include "commands/import/unused_lines.h"
#include "core/model/hostlist.h"
#include "core/names/cloud.h"
#include "core/names/gpu_split.h"

enum { LONGEST_CELL = 200 };
enum { MOST_CARDS_IN_A_USUAL_HOST = 8 };

// The ranges of hosts that people write in a table.

static const char *const RANGE_SIGNS[] = {"-", " - ", "..", "...", " .. ", " ... ", " to "};

static const char *bracketed(const char *stem, const char *first, const char *last,
                             const char *tail) {
    int low;
    int high;
    if (!text_to_number(first, &low) || !text_to_number(last, &high) || low >= high)
        return NULL;
    return text_format("%s[%s-%s]%s", stem, first, last, tail);
}

static const char *from_braces(const char *item) {
    const char *inside = text_past(item, "{");
    if (!inside || !strstr(inside, "..") || !strchr(inside, '}'))
        return NULL;
    return bracketed(text_until(item, "{"), text_until(inside, "."),
                     text_until(text_past(inside, ".."), "}"), text_past(inside, "}"));
}

static const char *from_two_names(const char *left, const char *right) {
    size_t size = strlen(left);
    while (size && is_digit(left[size - 1]))
        size--;
    const char *stem = text_slice(left, size);
    if (!size || !text_starts(right, stem))
        return NULL;
    return bracketed(stem, left + size, right + size, "");
}

static const char *from_first_and_last(const char *item) {
    for (const char *cursor = item + 1; *cursor; cursor++) {
        if (!is_digit(cursor[-1]) || is_digit(*cursor))
            continue;
        for (size_t i = 0; i < COUNT_OF(RANGE_SIGNS); i++) {
            const char *right = text_after(cursor, RANGE_SIGNS[i]);
            if (!right)
                continue;
            const char *range = from_two_names(text_slice(item, (size_t)(cursor - item)), right);
            if (range)
                return range;
        }
    }
    return NULL;
}

static const char *without_remark(const char *cell) {
    const char *hosts = text_trim(text_until(cell, "("));
    if (text_ends(cell, ")") && strchr(hosts, '[') && text_looks_like_hosts(hosts))
        return hosts;
    return cell;
}

// Turns "gpu07-gpu09", "gpu07 to gpu09" and "gpu{07..09}" into "gpu[07-09]", and takes the remark
// off "gpu[07-09] (3)". Other text comes back as it is, also "gpu07-09", which may be one host.
static const char *host_ranges_as_hostlist(const char *cell) {
    if (strlen(cell) > LONGEST_CELL || !strpbrk(cell, "-. ("))
        return cell;
    if (strchr(cell, '['))
        return without_remark(cell);
    Strings items = text_fields(cell, ',');
    FOR_EACH (item, items) {
        if (**item)
            *item = text_or(text_or(from_braces(*item), from_first_and_last(*item)), *item);
    }
    return strings_join(items, ",");
}

// The range that a name such as "gpu07-09" may have been meant for, or NULL.
static const char *host_name_as_range(const char *name) {
    const char *dash = strrchr(name, '-');
    if (!dash || strlen(name) > LONGEST_CELL || !text_is_made_of(dash + 1, DIGITS))
        return NULL;
    const char *first = dash;
    while (first > name && is_digit(first[-1]))
        first--;
    // The 100 of "a100-01" and the 1 of "rack1-12" start no range.
    size_t digits = (size_t)(dash - first);
    if (first == name || digits != strlen(dash + 1))
        return NULL;
    return bracketed(text_slice(name, (size_t)(first - name)), text_slice(first, digits), dash + 1,
                     "");
}

// The cells of a table's column of hosts.

// Each doubt is reported for the first row that raises it.
static void note_doubt(const GpuTable *table, const char *finding, const char *place,
                       const char *message, const char *fix) {
    Survey *survey = table->input->survey;
    if (!survey_is_first(survey, finding))
        return;
    Diagnostic *note = diag_add(survey->diags, finding, "%s", message);
    note->place = place;
    note->fix = fix;
}

// "Login nodes" describes the hosts, but does not name them.
static bool names_hosts(const GpuTable *table, const char *cell) {
    if (table->style != TABLE_DOCUMENT && !strchr(cell, ' '))
        return *cell != '\0';
    if (!text_looks_like_hosts(cell) && strpbrk(cell, " ,()*/{"))
        return false;
    size_t count;
    return is_letter(*cell) && !hostlist_count(cell, &count);
}

// The host list that the cell holds, or NULL.
static const char *host_cell_read(const GpuTable *table, const char *cell, const char *place) {
    bool is_typed = table->style != TABLE_LISTING;
    cell = without_slot(cell);
    const char *bracket = strrchr(cell, '[');
    if (bracket && !strchr(bracket, ']') && !is_typed) {
        note_doubt(table, "hosts-cut", place,
                   text_format("the host list '%s' was cut, so its GPUs are kept without hosts",
                               text_excerpt(cell)),
                   "give the column no width");
        return NULL;
    }
    if (is_typed)
        cell = host_ranges_as_hostlist(cell);
    if (!names_hosts(table, cell)) {
        if (strpbrk(cell, DIGITS))
            note_doubt(table, "hosts-unread", place,
                       text_format("'%s' is no host list, so such rows give GPUs without hosts",
                                   text_excerpt(cell)),
                       "write hosts like gpu[01-04],viz1");
        return NULL;
    }
    const char *range = is_typed ? host_name_as_range(cell) : NULL;
    if (range)
        note_doubt(table, "hosts-unread", place,
                   text_format("took '%s', and any name like it, for one host", cell),
                   text_format("for a range, write %s", range));
    return cell;
}

typedef struct {
    GpuTable *table;
    const TableRow *row;
    const char *place;
    const char *hosts;  // of the row, or NULL
    SurveyNode machine; // gathers the rows of nvidia-smi, which are the cards of one machine
} RowReader;

const char *row_cell(const TableRow *row, size_t column) {
    return column < row->cells.count ? row->cells.items[column] : "";
}

size_t table_find_column(const GpuTable *table, ColumnKind kind) {
    size_t column = 0;
    while (column < table->kinds.count && table->kinds.items[column] != kind)
        column++;
    return column;
}

bool table_has_column(const GpuTable *table, ColumnKind kind) {
    return table_find_column(table, kind) < table->kinds.count;
}

static bool is_blank_cell(const char *cell) {
    // nvidia-smi writes "[Not Supported]", while "[A100][1]" is a link.
    return !*cell || (*cell == '[' && !text_names_gpu_model(cell)) || text_equal(cell, "?") ||
           text_equal_nocase(cell, "n/a") || text_equal(cell, "undefined");
}

// NULL where the table has no such column, or the row says nothing in it.
static const char *row_field(const RowReader *reader, ColumnKind kind) {
    size_t column = table_find_column(reader->table, kind);
    const char *cell = row_cell(reader->row, column);
    if (column == reader->table->kinds.count || is_blank_cell(cell) ||
        text_is_among(cell, "- <none>"))
        return NULL;
    return cell;
}

static const char *hosts_of_row(RowReader *reader) {
    const char *cell = row_field(reader, COLUMN_HOST);
    if (cell)
        return host_cell_read(reader->table, cell, reader->place);
    // A row for a further card leaves its host out.
    if (table_has_column(reader->table, COLUMN_INDEX))
        return reader->hosts;
    return NULL;
}

static void add_kubernetes_row(const RowReader *reader, const char *cell) {
    KubernetesNode node = {.name = reader->hosts, .place = reader->place};
    Strings labels = text_words(cell, ",");
    FOR_EACH (label, labels)
        kubernetes_node_label(&node, text_until(*label, "="), text_or(text_past(*label, "="), ""));
    kubernetes_node_add(reader->table->input->survey, &node);
}

// What the columns of models hold, one name for each cell.
static Strings names_in_row(const RowReader *reader) {
    const GpuTable *table = reader->table;
    Strings names = {0};
    for (size_t column = 0; column < table->kinds.count; column++) {
        const char *cell = row_cell(reader->row, column);
        if (table->kinds.items[column] == COLUMN_GPU && !is_blank_cell(cell) &&
            !cell_says_none(cell))
            VEC_PUSH(names, cell);
    }
    const char *instance = row_field(reader, COLUMN_INSTANCE);
    if (!names.count && instance && cloud_has_gpu(instance))
        VEC_PUSH(names, instance);
    return names;
}

static const char *count_of_row(const RowReader *reader) {
    const char *count = row_field(reader, COLUMN_CARD_COUNT);
    if (!count && reader->hosts)
        return row_field(reader, COLUMN_TOTAL);
    return count;
}

// Returns what is wrong with the row, or NULL.
static const char *read_numbers(const RowReader *reader, Card *card, Driver *driver) {
    const char *cc = row_field(reader, COLUMN_GPU_CAPABILITY);
    const char *version = row_field(reader, COLUMN_GPU_DRIVER);
    const char *count = count_of_row(reader);
    if (cc) {
        // In some languages a spreadsheet saves 8.6 as 8,6.
        const char *number = strings_join(text_fields(text_until(cc, " "), ','), ".");
        bool has_another = strchr(cc + strcspn(cc, " "), '.') != NULL;
        if (has_another || !stated_capability_parse(number, &card->cc))
            return text_format("'%s' is not a compute capability", text_excerpt(cc));
    }
    if (version && !driver_parse(version, driver))
        return text_format("'%s' is not a driver version", text_excerpt(version));
    const char *digits = count;
    if (count && !text_scan_number(&digits, &card->count) && !cell_says_none(count) &&
        reader->table->style == TABLE_SHEET)
        return text_format("'%s' is not a count", text_excerpt(count));
    return NULL;
}

// In a sheet, a host whose GPU is left blank may have any. Elsewhere a blank means that it has
// none.
static bool has_unnamed_gpu(const RowReader *reader, const Card *card) {
    if (card->count || capability_valid(card->cc))
        return true;
    const GpuTable *table = reader->table;
    size_t column = table_find_column(table, COLUMN_GPU);
    if (column < table->kinds.count && reader->hosts &&
        text_equal(row_cell(reader->row, column), "?"))
        return true;
    if (table->style != TABLE_SHEET || column == table->kinds.count || count_of_row(reader))
        return false;
    return !cell_says_none(row_cell(reader->row, column)) &&
           (reader->hosts || row_field(reader, COLUMN_GPU_DRIVER));
}

static bool was_read(const RowReader *reader, ColumnKind kind, const char *cell, bool has_cards) {
    if (kind == COLUMN_UNKNOWN || kind == COLUMN_REMARK)
        return false;
    if (kind == COLUMN_HOST)
        return reader->hosts != NULL;
    // They describe the row's cards, and Slurm's reader takes them for signs of one.
    if (kind == COLUMN_FEATURES || kind == COLUMN_TAGS)
        return has_cards || table_has_column(reader->table, COLUMN_GRES);
    return text_is_made_of(cell, DIGITS ".");
}

// Whatever its heading, a cell that gave no card may name one. `sources` are the cells from which
// the row's cards were read.
static void enter_unused_cells(const RowReader *reader, Strings sources, bool has_cards) {
    const GpuTable *table = reader->table;
    for (size_t column = 0; column < reader->row->cells.count; column++) {
        ColumnKind kind = column < table->kinds.count ? table->kinds.items[column] : COLUMN_UNKNOWN;
        const char *cell = row_cell(reader->row, column);
        if (!strings_contain(sources, cell) && !was_read(reader, kind, cell, has_cards))
            unused_cell_enter(table->input->survey, cell, reader->place, has_cards,
                              kind == COLUMN_REMARK);
    }
}

// "gpu[01-04], A100, 16" may count the cards of all four hosts, unless the heading says otherwise.
static bool may_count_all_hosts(const RowReader *reader, int count) {
    const GpuTable *table = reader->table;
    size_t column = table_find_column(table, COLUMN_CARD_COUNT);
    size_t hosts = 0;
    if (column < table->headings.count && (text_find_nocase(table->headings.items[column], "per") ||
                                           strchr(table->headings.items[column], '/')))
        return false;
    return count > MOST_CARDS_IN_A_USUAL_HOST && reader->hosts &&
           !hostlist_count(reader->hosts, &hosts) && hosts > 1;
}

// "Intel UHD 770" alone might describe a host's CPU, but not beside a driver that is not NVIDIA's.
static bool is_other_vendors_device(const RowReader *reader, const char *name) {
    const char *version = row_field(reader, COLUMN_GPU_DRIVER);
    Driver driver;
    return version && !driver_parse(version, &driver) && text_is_of_other_maker(name);
}

static Cards cards_of_row(const RowReader *reader, Strings names, Card stated) {
    Cards cards = {0};
    stated.clues = text_words(text_or(row_field(reader, COLUMN_FEATURES), ""), ", ");
    if (!names.count && has_unnamed_gpu(reader, &stated))
        VEC_PUSH(cards, stated);
    FOR_EACH (name, names) {
        Card card = stated;
        card.name = *name;
        card.foreign = is_other_vendors_device(reader, *name);
        // A count or a capability is not known to be of any one card among several.
        if (names.count > 1)
            card = (Card){.name = *name, .place = stated.place, .clues = stated.clues};
        if (table_has_column(reader->table, COLUMN_INDEX))
            card.count = 1;
        VEC_PUSH(cards, card);
    }
    // It merges with the card that has this capability, if one does.
    if (names.count > 1 && capability_valid(stated.cc))
        VEC_PUSH(cards, (Card){.place = stated.place, .cc = stated.cc});
    return cards;
}

static void end_machine(RowReader *reader) {
    Input *input = reader->table->input;
    if (reader->machine.cards.count)
        survey_add_report(input->survey, input_take_remote(input), &reader->machine);
    reader->machine = (SurveyNode){0};
}

// nvidia-smi prints a row for each card. One machine has one driver, so another starts the next.
static void add_to_machine(RowReader *reader, Cards cards, Driver driver) {
    if (!text_equal(driver.text, reader->machine.driver.text))
        end_machine(reader);
    reader->machine.place = text_or(reader->machine.place, reader->place);
    reader->machine.driver = driver;
    reader->machine.driver_place = reader->machine.place;
    FOR_EACH (card, cards) {
        int stated_count;
        gpu_without_count(text_or(card->name, ""), &stated_count);
        card->from_driver = !stated_count;
        card->count = !stated_count;
        node_count_card(reader->table->input->survey, &reader->machine, *card);
    }
}

static bool is_output_of_smi(const GpuTable *table) {
    if (table->style != TABLE_SHEET || table_has_column(table, COLUMN_HOST))
        return false;
    size_t column = table_find_column(table, COLUMN_GPU);
    if (column >= table->headings.count || table->input->remote)
        return true;
    return text_is_among(text_lower(table->headings.items[column]), "name gpu_name");
}

// A listing repeats a host for each of its slots, and a sheet for each of its partitions, unless
// the rows are single cards.
static bool is_total_of_host(const GpuTable *table, const Card *card) {
    if (table_has_column(table, COLUMN_INDEX))
        return false;
    return table->style == TABLE_LISTING ||
           (table_has_column(table, COLUMN_TAGS) && card->count > 1);
}

static void add_to_hosts(const RowReader *reader, Cards cards, Driver driver) {
    Survey *survey = reader->table->input->survey;
    SurveyNode said = {.place = reader->place, .driver = driver, .driver_place = reader->place};
    said.tags = text_words(text_or(row_field(reader, COLUMN_TAGS), ""), ", ");
    if (is_total_of_host(reader->table, cards.items)) {
        said.cards = cards;
        cards.count = 0;
    }
    SurveyNodes nodes = survey_add(survey, reader->hosts, &said);
    FOR_EACH (node, nodes)
        FOR_EACH (card, cards)
            node_count_card(survey, *node, *card);
}

static bool is_silent_on_gpus(const RowReader *reader) {
    size_t column = table_find_column(reader->table, COLUMN_GPU);
    return reader->hosts && column < reader->table->kinds.count && !count_of_row(reader) &&
           !*row_cell(reader->row, column);
}

static void suspect_hosts(const RowReader *reader) {
    SurveyNodes nodes = survey_nodes(reader->table->input->survey, reader->hosts, reader->place);
    FOR_EACH (node, nodes)
        node_suspect_by_name(*node);
}

static bool add_row_of_models(RowReader *reader, Strings names) {
    GpuTable *table = reader->table;
    Card stated = {.place = reader->place};
    Driver driver = {0};
    const char *mistake = read_numbers(reader, &stated, &driver);
    if (mistake && table->style == TABLE_SHEET) {
        diag_bad_input(table->input->survey->diags, reader->place, mistake,
                       "write rows like `gpu01,A100,550.54.15`, and in a spreadsheet format the "
                       "cells as text");
        return true;
    }
    if (table->style == TABLE_SHEET && text_equal(count_of_row(reader), "0"))
        return true;
    Cards cards = cards_of_row(reader, names, stated);
    if (may_count_all_hosts(reader, stated.count)) {
        FOR_EACH (card, cards)
            card->count = 0;
        note_doubt(table, "count-unclear", reader->place,
                   text_format("left out the count %d, which may be of all the hosts together",
                               stated.count),
                   "if it is of each host, call its column 'GPUs per node'");
    }
    if (is_output_of_smi(table))
        add_to_machine(reader, cards, driver);
    else if (cards.count)
        add_to_hosts(reader, cards, driver);
    else if (is_silent_on_gpus(reader))
        suspect_hosts(reader);
    enter_unused_cells(reader, names, cards.count > 0);
    return cards.count || !mistake;
}

static bool add_slurm_row(const RowReader *reader) {
    SlurmNode record = {
        .hosts = reader->hosts,
        .gres = row_field(reader, COLUMN_GRES),
        .features = row_field(reader, COLUMN_FEATURES),
        .partitions = row_field(reader, COLUMN_TAGS),
        .place = reader->place,
    };
    if (reader->table->style == TABLE_DOCUMENT && record.gres && !gres_is_list(record.gres))
        return false;
    slurm_node_add(reader->table->input->survey, &record);
    enter_unused_cells(reader, (Strings){&record.gres, 1, 0},
                       gres_has_gpu(text_or(record.gres, "")));
    return true;
}

// Returns whether the row is accounted for, as the two functions above do.
static bool import_row(RowReader *reader) {
    const GpuTable *table = reader->table;
    reader->place = input_place(table->input, reader->row->first_line);
    reader->hosts = hosts_of_row(reader);
    const char *labels = row_field(reader, COLUMN_LABELS);
    Strings names = names_in_row(reader);
    if (labels || (!names.count && table_has_column(table, COLUMN_LABELS))) {
        add_kubernetes_row(reader, text_or(labels, ""));
        enter_unused_cells(reader, (Strings){&labels, 1, 0}, true);
        return true;
    }
    if (!names.count && table_has_column(table, COLUMN_GRES))
        return add_slurm_row(reader);
    return add_row_of_models(reader, names);
}

void table_import(GpuTable *table) {
    RowReader reader = {.table = table};
    table_note_ignored_columns(table);
    FOR_EACH (row, table->rows) {
        if (survey_abandoned(table->input->survey))
            return;
        reader.row = row;
        if (import_row(&reader))
            input_mark_used(table->input, row->first_line, row->end_line);
    }
    end_machine(&reader);
}
