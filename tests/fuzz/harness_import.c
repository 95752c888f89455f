#include "harness_import.h"

#include "import/survey_fold.h"
#include "import/survey_resolve.h"
#include "inventory/inventory.h"
#include "inventory/inventory_write.h"

bool fuzz_has_long_range(const uint8_t *bytes, size_t size) {
    uint64_t product = 1, number = 0, largest = 0;
    bool inside = false;
    for (size_t i = 0; i < size && product < 5000; i++) {
        number = is_digit((char)bytes[i]) && number < 100000 ? number * 10 + bytes[i] - '0'
                                                             : number * is_digit((char)bytes[i]);
        largest = inside && number > largest ? number : largest;
        if (bytes[i] == ']')
            product *= largest + 1;
        if (bytes[i] == '[' || bytes[i] == ']')
            largest = 0;
        inside = bytes[i] == '[' || (inside && bytes[i] != ']');
        product = bytes[i] == '\n' && product < 5000 ? 1 : product;
    }
    return product >= 5000;
}

static void require_round_trip(Fleet fleet) {
    Buffer text = {0};
    Diagnostics diags = {0};
    Inventory inventory = {0};
    inventory_write(fleet, &inventory.aliases, &text);
    inventory_read(&inventory, source_from_memory("written", text.data, text.size), &diags);
    REQUIRE(diags.count == 0 && inventory.groups.count == fleet.count);
    Fleet again = inventory_resolve(&inventory, &diags);
    size_t resolved = 0;
    FOR_EACH (group, fleet) {
        if (!group->cc.major)
            continue;
        REQUIRE(resolved < again.count &&
                capability_compare(again.items[resolved].cc, group->cc) == 0);
        resolved++;
    }
    REQUIRE(resolved == again.count);
}

void fuzz_import(const uint8_t *bytes, size_t size, void (*importer)(Survey *, const Input *)) {
    Diagnostics diags = {0};
    Aliases aliases = {0};
    Survey survey = {.aliases = &aliases, .diags = &diags};
    Source *source = source_from_memory("input", bytes, size);
    if (fuzz_has_long_range(bytes, size))
        return;
    if (importer)
        importer(&survey, &(Input){"input", input_lines(source)});
    else
        import_source(&survey, source);
    if (diag_status(&diags) == STATUS_INPUT)
        return;
    survey_resolve(&survey);
    Fleet fleet = survey_fold(&survey);
    if (fleet.count)
        require_round_trip(fleet);
}
