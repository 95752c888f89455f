// `gpuarch check --archs`: judges a typed list.
#include "cli/check_list.h"

#include "cli/session_plan.h"
#include "consumer/registry.h"
#include "emit/list_report.h"

static void reject_if_no_list(const char *text, const ArchList *list, Diagnostics *diags) {
    if (list->targets.count)
        return;
    if (!list->faults.count)
        options_reject(diags, "--archs names no architecture",
                       "write it like --archs \"80-real;90\", and quote it");
    else if (!list->keyword && !strpbrk(text, DIGITS))
        options_reject(
            diags, text_format("--archs: '%s' is not a list of architectures", text_excerpt(text)),
            "write it like \"80-real;90\" or \"8.0;9.0+PTX\", or give nvcc's -gencode flags");
}

void check_list(Session *session, bool as_json, Page *page) {
    Request *request = &session->request;
    const char *text = session->options->archs;
    const Consumer *reader = consumer_guess(text);
    // The toolkit has been found in CMake's way, before it was known who reads the list.
    if (reader->nvcc != SEARCH_AS_CMAKE && !session->options->nvcc)
        session_find_toolkit(session, reader->nvcc, TOOLKIT_OPTIONAL);
    request->consumer = session_reader_as_installed(session, reader);
    ArchList list = consumer_read(&request->consumer, text, &request->toolkit);
    reject_if_no_list(text, &list, &session->diags);
    if (!session_is_sound(session))
        return;
    if (!version_known(request->toolkit.version))
        diag_note(&session->diags, "toolkit-assumed",
                  "no toolkit is known; assumed one that accepts the list, and whose PTX the "
                  "drivers read")
            ->fix = "name it with --cuda X.Y or --nvcc";
    ListCheck check = list_check(list, request, NULL, &session->diags);
    session_apply_strict(session);
    if (as_json)
        list_report_json(&check, &request->toolkit, &session->diags, &page->text);
    else
        list_report_page(&check, &request->toolkit, &session->diags, page);
}
