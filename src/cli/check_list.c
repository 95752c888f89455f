// `gpuarch check --archs`: judges a typed list.
#include "cli/check_list.h"

#include "cli/session_plan.h"
#include "consumer/pasted_line.h"
#include "consumer/typed_list.h"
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

static void reject_if_unclear(const TypedList *typed, Diagnostics *diags) {
    if (typed->rivals.count)
        options_reject(diags,
                       text_format("--archs sets more than one list: %s",
                                   text_excerpt(strings_join(typed->rivals, " and "))),
                       "give one of them at a time");
    else if (strchr(typed->list, '$') && !pasted_has_flags(typed->list))
        options_reject(diags,
                       text_format("--archs: '%s' holds a variable", text_excerpt(typed->list)),
                       "write the list that it stands for");
}

static void note_unknown_variable(const TypedList *typed, Diagnostics *diags) {
    Diagnostic *note = diag_note(
        diags, "reader-assumed",
        "%s is not a known variable; assumed that it gives just the targets that are shown",
        typed->unknown_name);
    note->fix = "name its reader with --for";
}

// A stated PyTorch says that a list of capabilities is for it, whatever stands between them.
static TypedList identify(Session *session) {
    const Options *options = session->options;
    if (options->project)
        return typed_list_for(session_named_consumer(session), options->archs);
    TypedList typed = typed_list_identify(options->archs);
    if (typed.unknown_name)
        note_unknown_variable(&typed, &session->diags);
    if (typed.consumer != &CONSUMER_DOTTED || typed.variable.name || typed.unknown_name)
        return typed;
    const Consumer *of_package = session_consumer_of_stated_package(options);
    if (of_package)
        return typed_list_for(of_package, options->archs);
    Diagnostic *note = diag_note(&session->diags, "reader-assumed",
                                 "assumed that the list is for a build that takes commas, and "
                                 "makes a cubin for each entry");
    note->fix = "name its reader with --for; TORCH_CUDA_ARCH_LIST, for one, takes no commas";
    return typed;
}

void check_list(Session *session, bool as_json, Page *page) {
    Request *request = &session->request;
    TypedList typed = identify(session);
    reject_if_unclear(&typed, &session->diags);
    if (!session_is_sound(session))
        return;
    // The toolkit has been found in CMake's way, before it was known who reads the list.
    bool was_searched_for = !session->options->nvcc && !version_known(request->policy.cuda);
    if (was_searched_for && typed.consumer->nvcc != SEARCH_AS_CMAKE)
        session_find_toolkit(session, typed.consumer->nvcc, TOOLKIT_OPTIONAL);
    request->consumer = session_reader_as_installed(session, typed.consumer);
    ArchList list = typed_list_read(&typed, &request->consumer, &request->toolkit);
    reject_if_no_list(typed.list, &list, &session->diags);
    if (!session_is_sound(session))
        return;
    if (!version_known(request->toolkit.version))
        diag_note(&session->diags, "toolkit-assumed",
                  "no toolkit is known; assumed one that accepts the list, and whose PTX the "
                  "drivers read")
            ->fix = "name it with --cuda X.Y or --nvcc";

    ListCheck check = list_check(list, request, NULL, &session->diags);
    if (check.corrected && typed.variable.name) {
        Assignment corrected = assignment_make(&typed.variable, check.corrected);
        check.corrected = assignment_text(&corrected);
    }
    session_apply_strict(session);
    if (as_json)
        list_report_json(&check, request, &session->diags, &page->text);
    else
        list_report_page(&check, &request->toolkit, &session->diags, page);
}
