#include "model/product_line.h"

#include "base/embedded.h"
#include "model/catalogue.h"

enum { COLUMN_STARTS, COLUMN_BRANDS, COLUMN_FORWARD, COLUMN_PROCESSOR, COLUMNS };

// The catalogue's name for the group's GPU, or NULL.
static const char *model_of(const Group *group) {
    if (!group->gpu)
        return NULL;
    Resolution resolution = catalogue_resolve(group->gpu);
    if (resolution.vague)
        return NULL;
    FOR_EACH (model, resolution.candidates)
        if (capability_same_chip(model->cc, group->cc))
            return model->name;
    return NULL;
}

// A start never ends within a number, so that T4 does not take in the T400.
static bool starts_with_any(const char *model, const char *starts) {
    Strings choices = text_words(starts, ",");
    FOR_EACH (start, choices) {
        const char *rest = text_after(model, *start);
        if (rest && !is_digit(*rest))
            return true;
    }
    return false;
}

ProductLine product_line_of(const Group *group) {
    const char *model = model_of(group);
    ProductLine line = {0};
    Rows rows = embedded_table("data/product-lines.tsv", COLUMNS);
    FOR_EACH (row, rows) {
        if (model && starts_with_any(model, row->items[COLUMN_STARTS])) {
            line.brands = text_words(row->items[COLUMN_BRANDS], " ");
            line.takes_forward_driver = text_equal(row->items[COLUMN_FORWARD], "yes");
            if (row->items[COLUMN_PROCESSOR][0] != '\0')
                line.processor = row->items[COLUMN_PROCESSOR];
            break;
        }
    }
    return line;
}
