#include "harness.h"

#include "commands/check/lists/report.h"
#include "read/compiles/compile_database.h"

void fuzz_one(const uint8_t *bytes, size_t size) {
    Request request = {.toolkit = toolkit_from_table((Version){12, 9})};
    VEC_PUSH(request.fleet, (Group){.name = "ampere", .cc = {8, 0}});
    VEC_PUSH(request.fleet, (Group){.name = "hopper", .cc = {9, 0}});
    Compilers compilers = {.fallback = &request.toolkit};
    Compiles compiles = {0};
    Diagnostics diags = {0};
    Source *source = source_from_memory("input", bytes, size);
    bool is_whole = compiles_read_source(source, "no-such-folder", &compilers, &compiles, &diags);
    source_close(source);
    REQUIRE(is_whole == (diag_status(&diags) == STATUS_OK));

    CompileCheck check = compile_check(compiles, &request, FLEET_IS_NAMED, &diags);
    REQUIRE(!compiles.count || check.sets.count || check.unread.count);
    FOR_EACH (outcome, check.outcomes)
        REQUIRE(outcome_runs(outcome) || diag_status(&diags) != STATUS_OK);
    Page page = {0};
    compile_report_page(&check, &diags, &page);
    REQUIRE(!strchr(buffer_text(&page.text), 033));
}
