// `gpuarch check --archs`: judges a typed list.
#include "cli/check_list.h"

#include "emit/list_report.h"

void check_list(Session *session, bool as_json, Page *page) {
    Request *request = &session->request;
    const char *text = session->options->archs;
    ArchList list = arch_list_read(text, NULL, &request->toolkit, request->policy.torch);
    request->consumer = format_find(list.format)->consumer;
    if (request->consumer.is_torch) {
        if (!session->options->nvcc)
            session_find_toolkit(session, ORDER_TORCH, TOOLKIT_OPTIONAL);
        request->consumer = consumer_torch(session_find_torch(session, true));
        list = arch_list_read(text, list.format, &request->toolkit, request->consumer.torch);
    }
    if (!list.targets.count && !list.faults.count)
        options_reject(&session->diags, "--archs names no architecture",
                       "write it like --archs \"80-real;90\", and quote it");
    else if (!list.targets.count && !list.has_keyword && !strpbrk(text, DIGITS))
        options_reject(
            &session->diags,
            text_format("--archs: '%s' is not a list of architectures", text_excerpt(text)),
            "write it like \"80-real;90\" or \"8.0;9.0+PTX\", or give nvcc's -gencode flags");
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
