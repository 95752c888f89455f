#include "cli/check_compiles.h"

#include "build/compile_database.h"
#include "emit/compile_report.h"
#include "os/path.h"
#include "probe/compiler.h"

enum { MOST_NAMED = 4 };

bool check_compiles_wanted(const Options *options) {
    FOR_EACH (path, options->operands)
        if (!text_ends_nocase(*path, ".json") || path_is_folder(*path))
            return false;
    return options->operands.count > 0;
}

// Each compile is judged with its own compiler, unless the command line names one for all.
static Compilers compilers_for(const Session *session) {
    Compilers compilers = {.fallback = &session->request.toolkit};
    if (!session->options->nvcc && !options_set_policy(session->options, "cuda"))
        compilers.ask = compiler_of_command;
    return compilers;
}

static void report_nothing_judged(Session *session, const CompileCheck *check) {
    const char *paths = strings_sentence(session->options->operands, "or", MOST_NAMED);
    const char *lack = "CUDA compile";
    if (check->count)
        lack = "CUDA compile whose architectures can be told";
    Diagnostic *error = diag_error(&session->diags, STATUS_UNSERVED, "no-gpu-code",
                                   "found no %s in %s, so nothing was checked", lack, paths);
    error->fix = "check the built files; CMake leaves custom commands, such as those of "
                 "find_package(CUDA), out of this file";
}

// The toolkit decides nvcc's default, the targets that are refused, and the driver that is needed.
static void note_assumed_toolkit(Session *session, Compiles compiles) {
    Strings absent = {0};
    FOR_EACH (compile, compiles)
        if (compile->is_toolkit_assumed && !compile->unread)
            strings_add_unique(&absent, compile->words.items[0]);
    if (!absent.count)
        return;
    Diagnostic *note = diag_note(&session->diags, "toolkit-assumed", "cannot run %s; assumed %s",
                                 strings_sentence(absent, "or", MOST_NAMED),
                                 toolkit_name(&session->request.toolkit));
    note->fix = "state the release that the build uses with --cuda X.Y";
}

void check_compiles(Session *session, bool as_json, Page *page) {
    Compilers compilers = compilers_for(session);
    Compiles compiles = {0};
    FOR_EACH (path, session->options->operands)
        if (!compiles_read(*path, &compilers, &compiles, &session->diags))
            return;
    note_assumed_toolkit(session, compiles);
    FleetKind kind = FLEET_IS_NAMED;
    if (!session->stated.count)
        kind = FLEET_IS_THIS_MACHINE;
    CompileCheck check = compile_check(compiles, &session->request, kind, &session->diags);
    if (!check.sets.count)
        report_nothing_judged(session, &check);
    session_apply_strict(session);
    if (as_json)
        compile_report_json(&check, &session->diags, &page->text);
    else
        compile_report_page(&check, &session->diags, page);
}
