#include "core/request/consumer_choice.h"

#include "core/consumer/projects.h"
#include "core/probe/torch_install.h"

const Consumer *consumer_of_stated_package(const Options *options) {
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

const Consumer *consumer_named(const char *name, Diagnostics *diags) {
    const Consumer *consumer = consumer_find(name);
    if (text_is_among(name, INSTALLER_NAMES)) {
        options_reject(
            diags,
            text_format("--for %s tells an installer what to install, and names no list", name),
            text_format("gpuarch --for %s", name));
        return NULL;
    }
    if (!consumer) {
        reject_unknown_name(name, diags);
        return NULL;
    }
    if (project_find(name) && !variable_of_project(consumer)) {
        options_reject(
            diags, text_format("%s has a fixed list, which no variable changes", consumer->name),
            "build it under `gpuarch exec --force`, without --for");
        return NULL;
    }
    return consumer;
}

const ListVariable *variable_of_project(const Consumer *consumer) {
    const Project *project = project_find(consumer->id);
    if (!project)
        return NULL;
    return project_variable(project);
}

void advise_on_project(const char *id, Diagnostics *diags) {
    if (!id || diag_status(diags))
        return;
    const Project *project = project_find(id);
    if (project->advice)
        diag_add(diags, "project-advice", "%s: %s", project->consumer.name, project->advice);
}

static Version find_installed_torch(const Options *options, const BuildHints *build,
                                    const Request *request, TorchRole role, Diagnostics *diags) {
    const char *python = options->python;
    TorchInstall torch = torch_install_find(text_or(python, build->python), diags);
    Diagnostics conflicts = {0};
    if (role == TORCH_READS_THE_LIST || version_known(torch.cuda))
        torch_install_compare(&torch, request->toolkit.version, &conflicts);
    bool is_unused = build->is_without_python && !python;
    diag_merge_about(diags, &conflicts, is_unused ? "torch-unused" : "torch-may-be-used");
    if (!torch.folder && (role == TORCH_READS_THE_LIST || python)) {
        Diagnostic *note = diag_add(diags, "torch-assumed",
                                    "found no PyTorch; assumed a release that accepts every entry");
        note->fix = "name it with --torch X.Y or --python PATH";
    }
    return torch.release;
}

Version torch_release_for(const Options *options, const BuildHints *build, const Request *request,
                          TorchRole role, Diagnostics *diags) {
    Version release = request->policy.torch;
    if (!version_known(release) && can_go_on(diags))
        release = find_installed_torch(options, build, request, role, diags);
    if (version_known(release) && !torch_is_known(release))
        diag_add(diags, "torch-assumed",
                 "PyTorch %s is newer than the built-in table; assumed that it accepts what the "
                 "newest known release does",
                 version_text(release));
    return release;
}
