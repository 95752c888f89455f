// `gpuarch check`: judges built files, a compilation database or a typed list.
#include "cli/check_compiles.h"
#include "cli/check_files.h"
#include "cli/check_list.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "emit/json.h"

static void expect_paths_or_list(const Options *options, Diagnostics *diags) {
    bool has_list = options->archs != NULL;
    bool has_paths = options->operands.count > 0;
    if (has_list == has_paths)
        options_reject(diags, "check takes either paths or --archs LIST",
                       "for example: gpuarch check build/app; quote a list that has spaces");
}

// A program that asked for JSON gets the diagnostics that way too, and can go by their codes. The
// file of -o keeps what it holds, since the fault may be that it is also an input.
static Status stop_early(const Session *session) {
    const Options *options = session->options;
    if (text_equal(options->format, "json") && !options->output) {
        Buffer document = {0};
        Json json = json_begin(&document);
        json_end(&json, &session->diags);
        output_result(options, &document);
    }
    return output_diagnostics(options, &session->diags);
}

int command_check(Session *session) {
    const Options *options = session->options;
    bool as_json = output_wants_json(options, &session->diags);
    expect_paths_or_list(options, &session->diags);
    session_read(session);
    session_find_toolkit(session, SEARCH_AS_CMAKE, TOOLKIT_OPTIONAL);
    session_complete_fleet(session);
    if (!session_is_sound(session))
        return (int)stop_early(session);

    if (!options->archs && !check_compiles_wanted(options))
        return (int)check_files(session);

    Page page = output_page(options);
    if (options->archs)
        check_list(session, as_json, &page);
    else
        check_compiles(session, as_json, &page);
    if (!page.text.size)
        return (int)stop_early(session);
    return (int)output_report(options, &page.text, &session->diags);
}
