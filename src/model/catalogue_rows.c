#include "model/catalogue_rows.h"

#include "base/arena.h"
#include "base/embedded.h"

enum { COLUMN_CAPABILITY, COLUMN_MODEL, COLUMN_PCI_IDS, COLUMN_COUNT };

static CatalogueRows all_rows;

static void load_rows(void) {
    Rows table = embedded_table("data/gpus.tsv", COLUMN_COUNT);
    FOR_EACH (cells, table) {
        Version cc = version_of(cells->items[COLUMN_CAPABILITY]);
        CatalogueRow row = {
            .model = {cells->items[COLUMN_MODEL], {cc.major, cc.minor}},
            .compact = gpu_name_compact(cells->items[COLUMN_MODEL]),
            .pci_ids = cells->items[COLUMN_PCI_IDS],
        };
        VEC_PUSH(all_rows, row);
    }
}

CatalogueRows catalogue_rows(void) {
    static bool loaded;
    arena_load_once(&loaded, load_rows);
    return all_rows;
}

static Match parse_row(const CatalogueRow *row) {
    return (Match){row->model, gpu_name_parse(row->model.name)};
}

Matches catalogue_rows_all_parsed(void) {
    Matches matches = {0};
    CatalogueRows rows = catalogue_rows();
    FOR_EACH (row, rows)
        VEC_PUSH(matches, parse_row(row));
    return matches;
}

Matches catalogue_rows_with_number(ModelNumber number) {
    Matches exact = {0};
    Matches variants = {0};
    const char *spelled = text_format("%s%d", number.prefix, number.number);
    CatalogueRows rows = catalogue_rows();
    FOR_EACH (row, rows) {
        if (!strstr(row->compact, spelled))
            continue;
        Match match = parse_row(row);
        if (!match.name.number_count || !model_numbers_agree(match.name.numbers[0], number))
            continue;
        if (text_equal(match.name.numbers[0].suffix, number.suffix))
            VEC_PUSH(exact, match);
        else
            VEC_PUSH(variants, match);
    }
    bool is_bare = !*number.prefix && !*number.suffix;
    if (exact.count || is_bare)
        return exact;
    return variants;
}

bool catalogue_rows_list_number(ModelNumber number) {
    Matches matches = catalogue_rows_with_number(number);
    return matches.count && text_equal(matches.items[0].name.numbers[0].suffix, number.suffix);
}

static Resolution rows_where(bool (*fits)(const char *, const char *), const char *compact) {
    Resolution resolution = {0};
    CatalogueRows rows = catalogue_rows();
    FOR_EACH (row, rows)
        if (fits(row->compact, compact))
            resolution_add(&resolution, row->model);
    return resolution;
}

Resolution catalogue_rows_named(const char *compact) {
    return rows_where(text_equal, compact);
}

Resolution catalogue_rows_starting(const char *compact) {
    return rows_where(text_starts, compact);
}
