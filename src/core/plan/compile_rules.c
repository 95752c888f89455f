#include "core/plan/compile_rules.h"

#include "base/arena.h"
#include "base/embedded.h"
#include "base/glob.h"
#include "core/model/toolkit.h"

enum {
    COMPILE_COLUMN_PACKAGES,
    COMPILE_COLUMN_SINCE,
    COMPILE_COLUMN_FOR,
    COMPILE_COLUMN_COMPILER,
    COMPILE_COLUMN_FILE,
    COMPILE_COLUMN_LOOKS_IN,
    COMPILE_COLUMN_VARIABLE,
    COMPILE_COLUMN_MAJOR_OF,
    COMPILE_COLUMN_MAKES,
    COMPILE_COLUMN_PTX_UNTIL,
    COMPILE_COLUMN_LOWEST,
    COMPILE_COLUMN_SUPPORTED,
    COMPILE_COLUMN_WHAT,
    COMPILE_COLUMN_COUNT
};

const char *package_name_normalised(const char *name) {
    return strings_join(text_words(text_lower(name), "-_."), "-");
}

static bool names_package(const char *patterns, const char *name) {
    Strings words = text_words(patterns, " ");
    FOR_EACH (pattern, words)
        if (glob_matches(*pattern, name))
            return true;
    return false;
}

static const char *optional_cell(const char *cell) {
    return *cell ? cell : NULL;
}

static CompileProduct compile_product_of(const char *word) {
    if (text_equal(word, "ptx"))
        return MAKES_PTX;
    return text_equal(word, "capped") ? MAKES_CAPPED_CUBIN : MAKES_CUBIN;
}

static const CompileRule *compile_rule_of_row(const char *const *cells) {
    CompileRule *rule = arena_alloc(sizeof *rule);
    *rule = (CompileRule){
        .packages = cells[COMPILE_COLUMN_PACKAGES],
        .compiler = cells[COMPILE_COLUMN_COMPILER],
        .file = optional_cell(cells[COMPILE_COLUMN_FILE]),
        .looks_in = text_words(cells[COMPILE_COLUMN_LOOKS_IN], " "),
        .variable = optional_cell(cells[COMPILE_COLUMN_VARIABLE]),
        .major_of = optional_cell(cells[COMPILE_COLUMN_MAJOR_OF]),
        .makes = compile_product_of(cells[COMPILE_COLUMN_MAKES]),
        .always_has_ptx = text_equal(cells[COMPILE_COLUMN_PTX_UNTIL], "any"),
        .ptx_until = version_of(cells[COMPILE_COLUMN_PTX_UNTIL]),
        .lowest = capability_of(cells[COMPILE_COLUMN_LOWEST]),
        .supported = capability_of(cells[COMPILE_COLUMN_SUPPORTED]),
        .what = cells[COMPILE_COLUMN_WHAT],
    };
    return rule;
}

CompileRules compile_rules_all(void) {
    CompileRules rules = {0};
    Rows rows = embedded_table("data/runtime-compilers.tsv", COMPILE_COLUMN_COUNT);
    FOR_EACH (row, rows)
        VEC_PUSH(rules, compile_rule_of_row(row->items));
    return rules;
}

const CompileRule *compile_rule_find(const char *package, const char *release, Capability gpu) {
    const char *name = package_name_normalised(package);
    Version installed = {0};
    if (release)
        version_scan(&release, &installed);
    Rows rows = embedded_table("data/runtime-compilers.tsv", COMPILE_COLUMN_COUNT);
    FOR_EACH (row, rows) {
        const char *const *cells = row->items;
        if (names_package(cells[COMPILE_COLUMN_PACKAGES], name) &&
            version_compare(installed, version_of(cells[COMPILE_COLUMN_SINCE])) >= 0 &&
            capability_compare(gpu, capability_of(cells[COMPILE_COLUMN_FOR])) >= 0)
            return compile_rule_of_row(cells);
    }
    return NULL;
}

// The highest capability that the compiler knows and that is not above the limit; or an unknown
// one.
static Capability highest_known_to(const Toolkit *compiler, Capability limit) {
    Capability highest = {0};
    FOR_EACH (target, compiler->targets)
        if (capability_compare(target->cc, limit) <= 0)
            highest = target->cc;
    return highest;
}

Targets compile_rule_targets(const CompileRule *rule, Version compiler, const Group *group) {
    Targets targets = {0};
    if (capability_compare(group->cc, rule->lowest) < 0)
        return targets;
    Toolkit toolkit = toolkit_from_table(compiler);
    Target cubin = {.kind = CODE_CUBIN, .cc = group->cc};
    Target ptx = {.kind = CODE_PTX, .cc = highest_known_to(&toolkit, group->cc)};
    if (!ptx.cc.major)
        return targets;
    bool is_past_highest = capability_compare(VEC_LAST(toolkit.targets)->cc, group->cc) < 0;
    if (rule->makes == MAKES_CAPPED_CUBIN && is_past_highest)
        cubin.cc = ptx.cc;

    if (rule->makes != MAKES_PTX && toolkit_builds(&toolkit, cubin))
        targets_add(&targets, cubin);
    else if (rule->makes == MAKES_PTX || rule->always_has_ptx ||
             version_compare(compiler, rule->ptx_until) <= 0)
        targets_add(&targets, ptx);
    return targets;
}

bool compile_rule_serves(const CompileRule *rule, Version compiler, const Group *group) {
    Targets made = compile_rule_targets(rule, compiler, group);
    return compat_judge_targets(made, compiler, group).verdict != VERDICT_FAILS;
}
