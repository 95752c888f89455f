#include "harness_import.h"

#include "commands/import/import.h"
#include "commands/import/readers.h"
#include "commands/import/resolve.h"
#include "commands/import/unused_lines.h"
#include "core/inventory/inventory.h"
#include "core/inventory/inventory_write.h"
#include "core/names/gpu_split.h"

enum { MOST_HOSTS = 5000, DECIMAL = 10 };

bool fuzz_has_long_range(const uint8_t *bytes, size_t size) {
    uint64_t hosts = 1; // that the line stands for, at most
    uint64_t number = 0;
    uint64_t largest = 0;
    bool inside = false;
    for (size_t i = 0; i < size && hosts < MOST_HOSTS; i++) {
        if (!is_digit((char)bytes[i]))
            number = 0;
        else if (number < MOST_HOSTS)
            number = number * DECIMAL + bytes[i] - '0';
        if (inside && number > largest)
            largest = number;
        if (bytes[i] == ']')
            hosts *= largest + 1;
        if (bytes[i] == '[' || bytes[i] == ']') {
            inside = bytes[i] == '[';
            largest = 0;
        }
        if (bytes[i] == '\n' && hosts < MOST_HOSTS)
            hosts = 1;
    }
    return hosts >= MOST_HOSTS;
}

static void require_round_trip(Fleet fleet, Strings missing) {
    Buffer text = {0};
    Diagnostics diags = {0};
    Inventory inventory = {0};
    inventory_write(fleet, &inventory.aliases, &text);
    inventory_write_missing(missing, &text);
    inventory_read(&inventory, source_from_memory("written", text.data, text.size), &diags);
    REQUIRE(diags.count == 0 && inventory.groups.count == fleet.count);
    REQUIRE(inventory.missing.count == missing.count);
    Fleet again = inventory_resolve(&inventory, &diags);
    size_t resolved = 0;
    FOR_EACH (group, fleet) {
        // Without a capability, a name is parted as a typed one, and some of its parts may resolve.
        if (!group->cc.major && !group->range && gpu_split_typed(group->gpu).count > 1)
            return;
        if (!group->cc.major && !group->range)
            continue;
        REQUIRE(resolved < again.count &&
                capability_compare(again.items[resolved].cc, group->cc) == 0);
        resolved++;
    }
    REQUIRE(resolved == again.count);
}

static void finish(Survey *survey) {
    if (diag_status(survey->diags) == STATUS_INPUT)
        return;
    survey_resolve(survey);
    Fleet fleet = survey_fold(survey);
    Strings missing = unused_lines_judge(survey, fleet);
    if (fleet.count)
        require_round_trip(fleet, missing);
}

void fuzz_import(const uint8_t *bytes, size_t size) {
    if (fuzz_has_long_range(bytes, size))
        return;
    Diagnostics diags = {0};
    Aliases aliases = {0};
    Survey survey = {.aliases = &aliases, .diags = &diags};
    import_source(&survey, source_from_memory("input", bytes, size));
    finish(&survey);
}

void fuzz_block_reader(const uint8_t *bytes, size_t size, BlockReader read) {
    if (fuzz_has_long_range(bytes, size))
        return;
    Diagnostics diags = {0};
    Aliases aliases = {0};
    Survey survey = {.aliases = &aliases, .diags = &diags};
    VEC(Line) lines = {0};
    char *text = text_slice((const char *)bytes, size);
    while (text) {
        Line line = {.text = text_copy(text_cut(&text, '\n')), .number = (uint32_t)lines.count + 1};
        VEC_PUSH(lines, line);
    }
    Input input = {.survey = &survey, .name = "input", .lines = lines.items, .count = lines.count};
    size_t index = input_skip_blanks(&input, 0);
    while (index < input.count && !survey_abandoned(&survey)) {
        survey.view++;
        size_t end = read(&input, index);
        REQUIRE(end >= index && end <= input.count);
        index = input_skip_blanks(&input, size_max(end, index + 1));
    }
    key_values_end_report(&input);
    slurm_conf_finish(&input);
    finish(&survey);
}
