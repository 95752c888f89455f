#include "harness.h"

#include "core/inventory/inventory.h"
#include "core/report/plan_report.h"

void fuzz_one(const uint8_t *bytes, size_t size) {
    Diagnostics diags = {0};
    Inventory inventory = {0};
    inventory_read(&inventory, source_from_memory("input", bytes, size), &diags);
    Request request = {.fleet = inventory_resolve(&inventory, &diags),
                       .origin.text = "input",
                       .toolkit = toolkit_from_table((Version){12, 9})};
    FOR_EACH (setting, inventory.policy)
        REQUIRE(policy_apply(&request.policy, *setting, &diags));
    FOR_EACH (group, request.fleet)
        REQUIRE(group->name && capability_valid(group->cc));
    Report report = {request, plan_make(&request, &diags), .diags = &diags};
    Page page = {0};
    plan_page_write(&report, &page);
    REQUIRE(!strchr(buffer_text(&page.text), 033));
}
