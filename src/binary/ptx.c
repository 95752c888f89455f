#include "binary/code_facts.h"

// What follows the directive where a line starts with it, or NULL.
static const char *after_directive(const char *text, const char *directive) {
    for (const char *line = text; line; line = strchr(line, '\n')) {
        line += strspn(line, BLANKS);
        const char *rest = text_after(line, directive);
        if (rest)
            return rest + strspn(rest, " \t");
    }
    return NULL;
}

static bool declares_anything(const char *text) {
    static const char *const directives[] = {".entry", ".func", ".global", ".const"};
    for (size_t i = 0; i < COUNT_OF(directives); i++)
        if (strstr(text, directives[i]))
            return true;
    return false;
}

bool ptx_facts(const char *text, CodeFacts *facts) {
    *facts = (CodeFacts){.has_content = declares_anything(text),
                         .has_kernel = strstr(text, ".entry") != NULL};
    const char *version = after_directive(text, ".version");
    if (!version || !version_scan(&version, &facts->code.ptx))
        return false;
    const char *target = after_directive(text, ".target");
    if (!target)
        return false;
    const char *number = text_after(target, "sm_");
    if (!number || !target_scan(&number, &facts->code.target))
        return false;
    facts->code.target.kind = CODE_PTX;
    return true;
}
