// Whatever the bytes are, each group loads the same code after slimming, and once is enough.
#include "commands/slim/edits.h"
#include "commands/slim/task.h"
#include "harness.h"

static void slim(Blob old, const Needs *needs, Reach reach) {
    Fault fault = {0};
    Objects objects = objects_of(old, "a.so", &fault);
    Reading reading = {.fleet = needs->fleet};
    objects_read(objects, &reading);
    reading_finish(&reading);
    if (fault.kind != FAULT_NONE || reading.damage)
        return;
    EditList list = edits_for(objects, needs, reach);
    REQUIRE(list.bytes_after <= list.bytes_before);
    if (list.edits.count == 0)
        return;
    File *output = file_open_temporary();
    REQUIRE(output && rewrite_with_edits(old, list.edits, output));
    Blob slimmed = blob_in_file(output, old.size);
    const char *difference = compare_slimmed(old, slimmed, "a.so", needs->fleet, reach, 0);
    // Damage that only the new file shows, or another verdict, makes `slim` keep the old one.
    if (difference)
        REQUIRE(!strstr(difference, "would load other code"));
    else
        REQUIRE(edits_for(objects_of(slimmed, "a.so", &fault), needs, reach).edits.count == 0);
    file_close(output);
}

void fuzz_one(const uint8_t *bytes, size_t size) {
    Group groups[] = {{"a", .cc = {8, 6}}, {"b", .cc = {9, 0}, .cuda = {12, 4}}};
    Needs needs = {{groups, COUNT_OF(groups), 0}, &(Policy){0}};
    slim(blob_in_memory(bytes, size), &needs, REACH_USUAL);
    slim(blob_in_memory(bytes, size), &needs, REACH_THOROUGH);
}
