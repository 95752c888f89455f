#include "commands/flags/installer.h"

#include "core/names/catalogue.h"
#include "core/plan/torch_builds.h"
#include "core/report/output.h"
#include "core/report/plan_report.h"
#include "core/request/resolve.h"
#include "os/process.h"

enum { MOST_GROUPS_IN_ANSWER = 6 };

typedef struct {
    Strings arguments; // for pip or uv
    Strings variables; // for conda, as NAME=VALUE
    Version torch;     // optional
    Version cuda;
    Outcomes outcomes; // of PyTorch's kernels; none for conda, whose builds are not known
} InstallerAnswer;

bool installer_is_named(const char *name) {
    return name && text_is_among(name, "pip uv conda");
}

static const char *wheel_platform(const Options *options, const Request *request) {
    bool is_windows = options->platform ? text_starts(options->platform, "windows")
                                        : system_kind() == SYSTEM_WINDOWS;
    if (text_equal(request->processor, "arm64"))
        return "aarch64";
    return is_windows ? "windows" : "x86_64";
}

static const char *names_of_groups(Fleet groups) {
    Strings names = {0};
    FOR_EACH (group, groups)
        VEC_PUSH(names, group->name);
    return strings_sentence(names, "and", MOST_GROUPS_IN_ANSWER);
}

// An environment is for one processor, and some GPUs come only with an Arm one. A fleet of those
// alone is answered for Arm, unless a platform is stated. Otherwise they are left out.
static void keep_to_one_processor(Request *request, Diagnostics *diags) {
    Fleet here = {0};
    Fleet elsewhere = {0};
    const char *other = NULL;
    FOR_EACH (group, request->fleet) {
        const char *processor = product_line_of(group).processor;
        if (!processor || text_equal(processor, request->processor)) {
            VEC_PUSH(here, *group);
        } else {
            VEC_PUSH(elsewhere, *group);
            other = processor;
        }
    }
    if (!other)
        return;
    const char *fix = text_format("--platform linux/%s", other);
    const char *message = text_format("the hosts of %s are %s, and this answer is for %s",
                                      names_of_groups(elsewhere), other, request->processor);
    if (here.count) {
        diag_add(diags, "other-processor", "%s", message)->fix =
            text_format("ask again with %s", fix);
        request->fleet = here;
    } else if (request->processor_is_stated) {
        options_reject(diags, message, fix);
    } else {
        request->processor = other;
    }
}

// The command that answers for one part of a fleet, where its groups can be selected.
static const char *command_for_share(const Options *options, const Request *request, Fleet share) {
    Strings names = {0};
    FOR_EACH (group, share) {
        if (!strings_contain(request->selectable, group->name))
            return "make an environment for each part of the fleet, and name only its GPUs";
        VEC_PUSH(names, group->name);
    }
    return text_format(
        "make an environment for each part of the fleet, as with --for %s --select %s",
        options->project, text_shell_quoted(strings_join(names, ",")));
}

// PyTorch builds extensions only with a toolkit of its own major version. So a stated toolkit
// leaves the builds of that very release where one serves, and else those of its major version.
static TorchBuilds builds_for_toolkit(TorchBuilds builds, Version cuda, Fleet fleet) {
    TorchBuilds exact = {0};
    TorchBuilds of_major = {0};
    FOR_EACH (build, builds) {
        if (version_compare(build->cuda, cuda) == 0)
            VEC_PUSH(exact, *build);
        if (build->cuda.major == cuda.major)
            VEC_PUSH(of_major, *build);
    }
    return torch_build_choose(exact, fleet, (Version){0}) ? exact : of_major;
}

// "PyTorch 2.5 for x86_64 and CUDA 12"
static const char *wanted_builds_text(const Policy *policy, const char *platform) {
    const char *text = "PyTorch";
    if (version_known(policy->torch))
        text = text_format("PyTorch %s", version_text(policy->torch));
    if (version_known(policy->cuda))
        return text_format("%s for %s and CUDA %d", text, platform, policy->cuda.major);
    return text_format("%s for %s", text, platform);
}

static const TorchBuild *build_of_largest_share(TorchShares shares) {
    const TorchShare *largest = NULL;
    FOR_EACH (share, shares)
        if (share->build && (!largest || share->groups.count > largest->groups.count))
            largest = share;
    return largest ? largest->build : NULL;
}

// Where no one build serves the fleet, reports how it splits and gives the build that serves most.
static const TorchBuild *choose_wheel(const Options *options, const Request *request,
                                      Diagnostics *diags) {
    const Policy *policy = &request->policy;
    const char *platform = wheel_platform(options, request);
    TorchBuilds all = torch_builds_for(platform);
    TorchBuilds builds = all;
    if (version_known(policy->torch))
        builds = torch_builds_of_release(builds, policy->torch);
    if (version_known(policy->cuda))
        builds = builds_for_toolkit(builds, policy->cuda, request->fleet);
    const char *wanted = wanted_builds_text(policy, platform);
    const TorchBuild *build = torch_build_choose(builds, request->fleet, policy->torch);
    if (build)
        return build;

    const TorchBuild *other = torch_build_choose(all, request->fleet, policy->torch);
    const char *fix = NULL;
    if (other)
        fix = text_format("take %s, which serves the whole fleet: --torch %s --cuda %s",
                          torch_build_title(other), version_text(other->release),
                          version_text(other->cuda));
    if (!builds.count) {
        options_reject(diags, text_format("the built-in table has no build of %s", wanted), fix);
        return NULL;
    }
    TorchShares shares = torch_builds_split(builds, request->fleet, policy->torch);
    build = build_of_largest_share(shares);
    Diagnostic *entry =
        diag_add_about(diags, "no-one-build", build ? NULL : "for-any-group",
                       "no one published build of %s serves the whole fleet: use %s", wanted,
                       torch_shares_text(shares));
    if (build && !fix)
        fix = command_for_share(options, request, shares.items[0].groups);
    entry->fix = fix;
    return build;
}

// The policy keeps X.Y alone, but an installer should get the X.Y.Z that the user stated.
static const char *torch_requirement(const Options *options, Version release) {
    const char *start = text_format("%s.", version_text(release));
    const char *requirement = text_format("torch==%s*", start);
    FOR_EACH (setting, options->policy) {
        const char *patch = text_after(setting->value, start);
        if (text_equal(setting->key, "torch") && patch && text_is_made_of(patch, DIGITS))
            requirement = text_format("torch==%s", setting->value);
    }
    return requirement;
}

static InstallerAnswer answer_for_wheels(const Options *options, const Request *request,
                                         Diagnostics *diags) {
    const TorchBuild *build = choose_wheel(options, request, diags);
    if (!build)
        return (InstallerAnswer){0};
    InstallerAnswer answer = {.torch = build->release, .cuda = build->cuda};
    VEC_PUSH(answer.arguments, torch_requirement(options, build->release));
    bool is_uv = text_equal(options->project, "uv");
    if (is_uv && build->is_known_to_uv) {
        VEC_PUSH(answer.arguments, text_format("--torch-backend=%s", torch_build_variant(build)));
    } else {
        VEC_PUSH(answer.arguments, is_uv ? "--index" : "--index-url");
        VEC_PUSH(answer.arguments, torch_build_index(build));
    }
    FOR_EACH (group, request->fleet)
        VEC_PUSH(answer.outcomes, outcome_of_targets(build->cubins, build->cuda, group));
    outcomes_report_assumptions(answer.outcomes, build->cuda, diags);
    return answer;
}

// The newest CUDA that builds for the group and that its driver knows, up to the ceiling.
static Version highest_cuda_for(const Group *group, Version ceiling) {
    const Version limits[] = {architecture_of(group->cc)->last, group_level(group)};
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        if (version_known(limits[i]) && version_compare(limits[i], ceiling) < 0)
            ceiling = limits[i];
    return ceiling;
}

// The least that can be assumed of unknown drivers: that they know the level's major version, and
// the GPUs.
static Version least_cuda_of_major(Version level, Fleet fleet) {
    Version least = {level.major, 0};
    FOR_EACH (group, fleet)
        least = version_newer(least, architecture_of(group->cc)->first);
    return version_compare(least, level) < 0 ? least : level;
}

static void report_conda_split(const Options *options, const Request *request, Version level,
                               Diagnostics *diags) {
    Fleet served = {0};
    Fleet too_new = {0};
    Version needed = {0};
    FOR_EACH (group, request->fleet) {
        Version first = architecture_of(group->cc)->first;
        if (first.major <= level.major) {
            VEC_PUSH(served, *group);
        } else {
            VEC_PUSH(too_new, *group);
            needed = version_newer(needed, first);
        }
    }
    if (!too_new.count)
        return;
    if (!served.count) {
        diag_add(diags, "no-one-build/for-any-group",
                 "%s needs CUDA %s or newer, but what is stated allows no more than %s",
                 names_of_groups(too_new), version_text(needed), version_text(level));
        return;
    }
    diag_add(diags, "no-one-build",
             "no one major version of CUDA serves the whole fleet: use CUDA %d for %s; CUDA %s or "
             "newer for %s",
             level.major, names_of_groups(served), version_text(needed), names_of_groups(too_new))
        ->fix = command_for_share(options, request, served);
}

// conda's solver chooses by two virtual packages: the driver's CUDA level, and the lowest GPU. It
// takes the newest builds that these allow, so the level is also held down to what builds for all.
static InstallerAnswer answer_for_conda(const Options *options, const Request *request,
                                        Diagnostics *diags) {
    Releases releases = releases_all();
    InstallerAnswer answer = {.cuda = VEC_LAST(releases)->version};
    if (version_known(request->policy.cuda))
        answer.cuda = request->policy.cuda;
    if (version_known(request->policy.torch)) {
        const TorchBuild *build = choose_wheel(options, request, diags);
        if (!build)
            return answer;
        answer.torch = build->release;
        answer.cuda = build->cuda;
    }
    Capability lowest = request->fleet.items[0].cc;
    Fleet without_driver = {0};
    FOR_EACH (group, request->fleet) {
        report_driver_older_than_gpu(group, diags);
        answer.cuda = highest_cuda_for(group, answer.cuda);
        if (capability_compare(group->cc, lowest) < 0)
            lowest = group->cc;
        if (!version_known(group_level(group)))
            VEC_PUSH(without_driver, *group);
    }
    if (!version_known(answer.torch))
        report_conda_split(options, request, answer.cuda, diags);
    bool is_stated = version_known(answer.torch) || version_known(request->policy.cuda);
    if (without_driver.count && !is_stated)
        answer.cuda = least_cuda_of_major(answer.cuda, request->fleet);
    if (without_driver.count)
        diag_add(diags, "driver-assumed", "the driver of %s is not known; assumed %s, for CUDA %s",
                 names_of_groups(without_driver), release_driver_of_level(answer.cuda),
                 version_text(answer.cuda))
            ->fix = "state it with --driver, or with `driver:` in the inventory";
    diag_add(diags, "builds-unknown",
             "conda keeps to CUDA %d, but may take a later release of it, and its channels do not "
             "say which GPUs a build has code for",
             answer.cuda.major)
        ->fix = text_format("run `gpuarch check` on the result; for a package that hands the "
                            "driver PTX, such as OpenMM, also ask for cuda-version=%s",
                            version_text(answer.cuda));
    VEC_PUSH(answer.variables, text_format("CONDA_OVERRIDE_CUDA=%s", version_text(answer.cuda)));
    VEC_PUSH(answer.variables, text_format("CONDA_OVERRIDE_CUDA_ARCH=%s", capability_text(lowest)));
    return answer;
}

static const char *installer_answer_line(const InstallerAnswer *answer) {
    return strings_join(answer->arguments.count ? answer->arguments : answer->variables, " ");
}

static void write_installer_json(const char *installer, const InstallerAnswer *answer,
                                 const Diagnostics *diags, Buffer *out) {
    Json json = json_begin(out);
    json_string(&json, "installer", installer);
    json_strings(&json, "arguments", answer->arguments);
    json_strings(&json, "variables", answer->variables);
    json_string(&json, "torch", version_text(answer->torch));
    json_string(&json, "cuda", version_text(answer->cuda));
    plan_json_groups(&json, answer->outcomes);
    json_end(&json, diags);
}

static void write_installer_page(const InstallerAnswer *answer, const Diagnostics *diags,
                                 Page *page) {
    if (answer->outcomes.count) {
        plan_page_groups(page, answer->outcomes);
        page_blank_line(page);
    }
    if (!diag_status(diags)) {
        page_paragraph(page, "Tell it   ", installer_answer_line(answer));
        page_blank_line(page);
    }
    page_diagnostics(page, diags);
}

int command_installer(const Options *options, Diagnostics *diags) {
    bool as_json = text_equal(options->format, "json");
    if ((options->format && !as_json) || options->separator)
        options_reject(diags, text_format("--for %s has one spelling", options->project),
                       "leave -f and --separator out, or use -f json");
    Request request = request_resolve(options, &(RequestHints){0}, diags);
    if (can_go_on(diags))
        keep_to_one_processor(&request, diags);
    InstallerAnswer answer = {0};
    if (can_go_on(diags) && text_equal(options->project, "conda"))
        answer = answer_for_conda(options, &request, diags);
    else if (can_go_on(diags))
        answer = answer_for_wheels(options, &request, diags);
    if (!can_go_on(diags))
        return (int)output_diagnostics(options, diags);
    diag_apply_strict(diags);

    Page page = output_page(options);
    if (as_json) {
        write_installer_json(options->project, &answer, diags, &page.text);
    } else if (options->command == COMMAND_EXPLAIN) {
        write_installer_page(&answer, diags, &page);
    } else {
        Status status = output_diagnostics(options, diags);
        if (status)
            return (int)status;
        buffer_add(&page.text, text_format("%s\n", installer_answer_line(&answer)));
        return (int)output_result(options, &page.text);
    }
    return (int)output_report(options, &page.text, diags);
}
