// The steps of a session that find the consumer or project which the options name.
#include "core/consumer/consumer.h"
#include "core/consumer/projects.h"
#include "core/request/session_plan.h"

const Consumer *session_consumer_of_stated_package(const Options *options) {
    Consumers consumers = consumers_all();
    FOR_EACH (consumer, consumers) {
        const char *package = (*consumer)->package;
        if (package && (options->python || options_set_policy(options, package)))
            return *consumer;
    }
    return NULL;
}

static void reject_unknown_name(const char *name, Diagnostics *diags) {
    Strings ids = {0};
    Consumers consumers = consumers_all();
    FOR_EACH (consumer, consumers)
        VEC_PUSH(ids, (*consumer)->id);
    const char *fix = "`gpuarch --for list` shows the projects; for another, see -f numbers, -f "
                      "dotted and exec --force";
    const char *closest = text_closest(name, ids);
    if (closest)
        fix = text_format("did you mean '%s'? `gpuarch --for list` shows them all", closest);
    options_reject(diags, text_format("--for: unknown project '%s'", text_excerpt(name)), fix);
}

const Consumer *session_named_consumer(Session *session) {
    const char *name = session->options->project;
    const Consumer *consumer = consumer_find(name);
    if (!consumer) {
        reject_unknown_name(name, &session->diags);
        return NULL;
    }
    if (project_find(name) && !session_project_variable(consumer)) {
        options_reject(
            &session->diags,
            text_format("%s has a fixed list, which no variable changes", consumer->name),
            "build it under `gpuarch exec --force`, without --for");
        return NULL;
    }
    return consumer;
}

const ListVariable *session_project_variable(const Consumer *consumer) {
    const Project *project = project_find(consumer->id);
    if (!project)
        return NULL;
    return project_variable(project);
}

void session_advise_on_project(Session *session, const char *id) {
    if (!id || diag_status(&session->diags))
        return;
    const Project *project = project_find(id);
    if (project->advice)
        diag_add(&session->diags, "project-advice", "%s: %s", project->consumer.name,
                 project->advice);
}
