#include "unit.h"

#include "core/inventory/inventory_write.h"
#include "core/inventory/yaml_tree.h"

static const char *value_in(const char *bytes, size_t size) {
    Diagnostics diags = {0};
    YamlDocuments documents = {0};
    assert_true(yaml_tree_read(source_from_memory("memory", bytes, size), &documents, &diags));
    assert_int_equal(documents.count, 1);
    return yaml_get_text(documents.items, "a");
}

static const char *value_in_json(const char *json) {
    return value_in(json, strlen(json));
}

TEST(yaml_is_quoted_only_where_it_must_be) {
    assert_string_equal(yaml_block_text("gpu[01-08]"), "gpu[01-08]");
    assert_string_equal(yaml_flow_text("gpu[01-08]"), "\"gpu[01-08]\"");
    assert_string_equal(yaml_block_text("No"), "\"No\"");
    assert_string_equal(yaml_block_text("3090"), "\"3090\"");
    assert_string_equal(yaml_block_text("a #b"), "\"a #b\"");
}

TEST(json_escapes_keep_their_characters) {
    assert_string_equal(value_in_json("{\"a\": \"\\uD55C\"}"), "\xed\x95\x9c");
    assert_string_equal(value_in_json("{\"a\": \"\\ud83d\\ude00\"}"), "\xf0\x9f\x98\x80");
    assert_string_equal(value_in_json("{\"a\": \"\\ud83d!\"}"), "\xef\xbf\xbd!");
    assert_string_equal(value_in_json("{\"a\": \"\\\\ud83d\"}"), "\\ud83d");
}

TEST(json_that_looks_like_a_prompt_is_kept) {
    assert_string_equal(value_in_json("{\"a\":\"me@host:~$ cc > log\"}"), "me@host:~$ cc > log");
}

// The text is read in pieces of 64 KiB, and this puts a character of four bytes across two.
TEST(utf16_is_read_across_pieces) {
    enum { UNITS_BEFORE = 32767 };
    Buffer text = {0};
    buffer_add_bytes(&text, "a\0:\0 \0", 6);
    while (text.size < 2 * UNITS_BEFORE)
        buffer_add_bytes(&text, "x\0", 2);
    buffer_add_bytes(&text, "\x3d\xd8\x00\xde", 4);
    assert_true(text_ends(value_in(text.data, text.size), "xx\xf0\x9f\x98\x80"));
}

RUN(cmocka_unit_test(yaml_is_quoted_only_where_it_must_be),
    cmocka_unit_test(json_escapes_keep_their_characters),
    cmocka_unit_test(json_that_looks_like_a_prompt_is_kept),
    cmocka_unit_test(utf16_is_read_across_pieces))
