// Whether the facts of a log explain its messages, by the one judge, and what to do next.
#include "commands/doctor/log/log.h"

#include "commands/check/torch_advice.h"
#include "core/consumer/nvcc.h"
#include "core/plan/advice.h"
#include "core/plan/plan.h"
#include "core/plan/torch_builds.h"

enum { MOST_GPUS_IN_EXPLANATION = 6, FIRST_CUDA_WITH_CLEAR_ERRORS = 11, ITS_FIRST_DRIVER = 450 };

typedef struct {
    const char *why; // NULL where the facts do not explain the message
    const char *fix; // optional
} Explanation;

// Code that the log shows was built or installed.
typedef struct {
    Targets targets;
    Version toolkit;
    const char *title;
    bool is_torch;
} LoggedCode;

typedef VEC(LoggedCode) LoggedCodes;

static Version version_in_log(const Log *log, const char *kind) {
    return version_of(text_or(log_only_fact(log, kind), ""));
}

static Request request_of_log(const Log *log) {
    Version toolkit = version_in_log(log, "toolkit");
    return (Request){
        .fleet = log->gpus,
        .toolkit = version_known(toolkit) ? toolkit_from_table(toolkit) : toolkit_any(),
        .consumer = CONSUMER_NVCC,
    };
}

// The published builds that the log's PyTorch may be: one where its CUDA is known.
static TorchBuilds torch_builds_in_log(const Log *log) {
    const char *version = text_or(log_only_fact(log, "torch"), "");
    TorchBuilds builds = {0};
    // A build from source or from NVIDIA's images has a longer number, and other targets.
    Version release;
    const char *rest = version;
    if (!text_is_made_of(text_until(version, "+"), DIGITS ".") || !version_scan(&rest, &release))
        return builds;
    Version cuda = version_in_log(log, "torch-cuda");
    if (!strchr(version, '+') && !version_known(cuda))
        return torch_builds_of_release(torch_builds_for(log->platform), release);
    if (!strchr(version, '+'))
        version = text_format("%s+cu%d%d", version, cuda.major, cuda.minor);
    const TorchBuild *build = torch_build_named(torch_builds_for(log->platform), version);
    if (build)
        VEC_PUSH(builds, *build);
    return builds;
}

static LoggedCodes code_in_log(const Log *log) {
    LoggedCodes codes = {0};
    FOR_EACH (fact, log->facts) {
        LoggedCode code = {targets_from_text(fact->value),
                           .title = text_format("the list of line %zu", fact->line)};
        code.is_torch = text_equal(fact->kind, "torch-list");
        code.toolkit = version_in_log(log, code.is_torch ? "torch-cuda" : "toolkit");
        // Code of only `a` or `f` targets is meant for some GPUs alone.
        if (code.is_torch ||
            (text_equal(fact->kind, "list") && !targets_are_specialised(code.targets)))
            VEC_PUSH(codes, code);
    }
    TorchBuilds builds = torch_builds_in_log(log);
    if (!builds.count || log_only_fact(log, "torch-list"))
        return codes;
    LoggedCode torch = {.toolkit = VEC_LAST(builds)->cuda, torch_build_title(builds.items), true};
    if (builds.count > 1)
        torch.title = text_format("PyTorch %s as published", version_text(builds.items->release));
    FOR_EACH (build, builds)
        targets_add_all(&torch.targets, build->cubins);
    VEC_PUSH(codes, torch);
    return codes;
}

static bool every_gpu_gets_a_cubin(const Plan *plan) {
    FOR_EACH (outcome, plan->outcomes)
        if (outcome->judgement.verdict >= VERDICT_JIT)
            return false;
    return true;
}

static Explanation advise_a_rebuild(const Log *log, const char *why) {
    Request request = request_of_log(log);
    Plan plan = plan_make(&request, &(Diagnostics){0});
    if (!every_gpu_gets_a_cubin(&plan))
        return (Explanation){why, advice_for_fleet(&request)};
    return (Explanation){text_format("%s\nBuild it again with these flags.", why),
                         consumer_write(&CONSUMER_NVCC, plan.targets)};
}

static Explanation advise_another_torch(const Log *log, const char *why) {
    Package torch = {
        .name = "torch", .version = log_only_fact(log, "torch"), .platform = log->platform};
    return (Explanation){why, torch_advice(&torch, log->gpus)};
}

static Explanation explain_missing_code(const Log *log) {
    LoggedCodes codes = code_in_log(log);
    FOR_EACH (code, codes) {
        FOR_EACH (gpu, log->gpus) {
            Outcome outcome = outcome_of_targets(code->targets, code->toolkit, gpu);
            if (outcome.judgement.obstacle != OBSTACLE_NO_CODE)
                continue;
            const char *why = text_format("%s does not serve %s: %s.", code->title,
                                          group_describe(gpu), outcome.why);
            return code->is_torch ? advise_another_torch(log, why) : advise_a_rebuild(log, why);
        }
    }
    return (Explanation){0};
}

// A build that detects its GPU takes one of them, and the other then finds no code.
static Explanation explain_unlike_gpus(const Log *log) {
    FOR_EACH (fact, log->facts)
        if (text_equal(fact->kind, "list"))
            return (Explanation){0};
    if (log->gpus.count < 2)
        return (Explanation){0};
    Strings names = {0};
    FOR_EACH (gpu, log->gpus)
        VEC_PUSH(names, group_describe(gpu));
    return advise_a_rebuild(
        log, text_format("%s are unlike, so a build for one of them may lack code for another.",
                         strings_sentence(names, "and", MOST_GPUS_IN_EXPLANATION)));
}

// Judges PTX of this toolkit for each GPU, which any obstacle of a driver would stop.
static Outcome first_driver_obstacle(const Log *log, Version toolkit, bool of_ptx) {
    FOR_EACH (gpu, log->gpus) {
        Targets ptx = {0};
        targets_add(&ptx, (Target){CODE_PTX, gpu->cc});
        Outcome outcome = outcome_of_targets(ptx, toolkit, gpu);
        Obstacle obstacle = outcome.judgement.obstacle;
        if (of_ptx ? obstacle == OBSTACLE_PTX_TOO_NEW : obstacle > OBSTACLE_PTX_TOO_NEW)
            return outcome;
    }
    return (Outcome){0};
}

static Explanation explain_old_driver(const Log *log) {
    TorchBuilds builds = torch_builds_in_log(log);
    Version of_torch = builds.count == 1 ? builds.items->cuda : version_in_log(log, "torch-cuda");
    Outcome outcome = first_driver_obstacle(log, of_torch, false);
    bool is_for_torch = outcome.group && version_known(of_torch);
    if (!is_for_torch)
        outcome = first_driver_obstacle(log, version_in_log(log, "toolkit"), false);
    if (!outcome.group)
        return (Explanation){0};
    const char *why = text_format("For %s, %s.", group_describe(outcome.group), outcome.why);
    return is_for_torch ? advise_another_torch(log, why) : (Explanation){why, outcome.fix};
}

static Explanation explain_new_ptx(const Log *log) {
    Version toolkit = version_in_log(log, "toolkit");
    const Group *gpu = first_driver_obstacle(log, toolkit, true).group;
    if (!gpu)
        return (Explanation){0};
    const char *why = text_format(
        "The PTX of CUDA %s is too new for %s. It needs %s, or else a cubin for the GPU.",
        version_text(toolkit), group_describe_driver(gpu),
        release_driver_to_read(release_ptx_of(toolkit)));
    return advise_a_rebuild(log, why);
}

static const char *toolkits_that_build(Target target) {
    Version first = {0};
    Version last = {0};
    Releases releases = releases_all();
    FOR_EACH (release, releases) {
        Toolkit toolkit = toolkit_from_table(release->version);
        if (!toolkit_builds(&toolkit, target))
            continue;
        last = release->version;
        if (!version_known(first))
            first = last;
    }
    if (!version_known(first))
        return "no known toolkit has it";
    if (version_compare(last, VEC_LAST(releases)->version) == 0)
        return text_format("CUDA %s and newer have it", version_text(first));
    return text_format("CUDA %s was the last to have it", version_text(last));
}

// Where the log does not show the toolkit, the table's command stands: `exec` asks the real one.
static Explanation explain_refused_target(const Log *log, const char *name, bool is_bundled) {
    Target target;
    if (!target_parse(name, &target))
        return (Explanation){0};
    const char *others = toolkits_that_build(target);
    Request request = request_of_log(log);
    const Toolkit *toolkit = &request.toolkit;
    if (is_bundled || !version_known(toolkit->version) || toolkit_builds(toolkit, target))
        return (Explanation){text_format("The target is %s, and %s.", name, others)};
    const char *why = text_format("%s lacks %s; %s.", toolkit_name(toolkit), name, others);
    Plan plan = plan_make(&request, &(Diagnostics){0});
    if (every_gpu_gets_a_cubin(&plan))
        return (Explanation){why};
    why = text_format("%s\nIf the next toolkit lacks it too, build under `exec --force`.", why);
    return (Explanation){why, advice_for_fleet(&request)};
}

static Explanation explain_by_facts(const Log *log, const LogMessage *message) {
    const char *facts = message->row[MESSAGE_FACTS];
    if (text_is_among(facts, "target bundled"))
        return explain_refused_target(log, message->target, text_equal(facts, "bundled"));
    if (text_equal(facts, "driver"))
        return explain_old_driver(log);
    if (text_equal(facts, "ptx"))
        return explain_new_ptx(log);
    if (!text_equal(facts, "code"))
        return (Explanation){0};
    Explanation explanation = explain_missing_code(log);
    if (!explanation.why && !text_equal(message->row[MESSAGE_CAUSE], "other"))
        explanation = explain_unlike_gpus(log);
    return explanation;
}

// The table's command, for the log's GPUs. Only capabilities go into it, never the log's own text.
static const char *next_command(const Log *log, const char *command) {
    const char *rest = text_after(command, "gpuarch ");
    if (!rest || text_starts(rest, "doctor") || !log->gpus.count)
        return command;
    Strings capabilities = {0};
    FOR_EACH (gpu, log->gpus)
        VEC_PUSH(capabilities, capability_text(gpu->cc));
    const char *options = strstr(command, " --gpu ");
    const char *end = text_ends(command, " --") ? " --" : "";
    size_t size = strlen(command) - strlen(text_or(options, end));
    return text_format("%s --gpu %s%s", text_slice(command, size), strings_join(capabilities, ","),
                       end);
}

// What the log would have to show for the facts to explain this kind of message.
static const char *missing_facts(const Log *log, const char *facts) {
    if (!log->gpus.count)
        return "The log names no GPU; `nvidia-smi` lists them, and --gpu adds one here.";
    if (text_equal(facts, "code"))
        return "The log does not show which file lacks code for its GPU, if any does.";
    if (!log->gpus.items[0].driver.count)
        return "The log names no driver; `nvidia-smi` shows it.";
    return "The log does not show a toolkit that is too new for its driver.";
}

// On a GPU that is newer than itself, a library from before CUDA 11 starts from PTX, and then fails
// with messages that are otherwise not about architectures.
static bool shows_old_libraries(const Log *log) {
    FOR_EACH (fact, log->facts) {
        const char *value = fact->value;
        int major = 0;
        text_scan_number(&value, &major);
        if (text_is_among(fact->kind, "toolkit torch-cuda") && major < FIRST_CUDA_WITH_CLEAR_ERRORS)
            return true;
        if (text_equal(fact->kind, "driver") && major < ITS_FIRST_DRIVER)
            return true;
    }
    return false;
}

static const char *cause_of_message(const Log *log, const LogMessage *message) {
    const char *alone = message->row[MESSAGE_CAUSE];
    if (explain_by_facts(log, message).why)
        return "architecture";
    if (text_equal(alone, "other") && text_equal(message->row[MESSAGE_FACTS], "code") &&
        shows_old_libraries(log))
        return "unknown";
    return alone;
}

static void say_how_to_use_fix(const Log *log, const char *fix, Strings *lines) {
    if (strstr(fix, "A100,H100"))
        VEC_PUSH(*lines, "Name the GPUs that the result must run on, in place of A100,H100.");
    else if (text_ends(fix, " --") && !log->gpus.count)
        VEC_PUSH(*lines, "The log names no GPU, so add --gpu if the build's machine has none.");
    if (text_ends(fix, " --"))
        VEC_PUSH(*lines, "Put the fix before the build's own command.");
    else if (text_starts(fix, "gpuarch check"))
        VEC_PUSH(*lines, "Run the fix in the folder of the program, or of the Python environment.");
    else if (text_equal(fix, "gpuarch doctor") || text_equal(fix, "gpuarch explain --features"))
        VEC_PUSH(*lines, "Run the fix on the machine that failed.");
}

static void report_log_message(const Log *log, const LogMessage *message, const char *cause_of_all,
                               Diagnostics *diags) {
    const char *cause = cause_of_message(log, message);
    const char *finding = "cause-unknown";
    if (text_equal(cause, "architecture"))
        finding = "cause-architecture";
    else if (text_equal(cause, "other"))
        finding = "cause-other";
    else if (text_equal(cause_of_all, "architecture"))
        finding = "cause-unknown/beside-a-known-cause";

    Explanation explanation = explain_by_facts(log, message);
    const char *facts = message->row[MESSAGE_FACTS];
    const char *fix = text_or(explanation.fix, next_command(log, message->row[MESSAGE_NEXT]));
    Strings lines = {0};
    VEC_PUSH(lines, message->row[MESSAGE_MEANING]);
    if (explanation.why)
        VEC_PUSH(lines, explanation.why);
    else if (!text_equal(cause, "other") && text_is_among(facts, "code ptx driver"))
        VEC_PUSH(lines, missing_facts(log, facts));
    say_how_to_use_fix(log, fix, &lines);

    Diagnostic *entry = diag_add(diags, finding, "%s", message->text);
    entry->place = text_format("%s:%zu", log->name, message->line);
    entry->detail = strings_join(lines, "\n");
    entry->fix = *fix ? fix : NULL;
}

const char *log_explain(const Log *log, Diagnostics *diags) {
    if (!log->messages.count) {
        Diagnostic *entry =
            diag_add(diags, "cause-unknown", "it holds no message that gpuarch knows");
        entry->place = log->name;
        entry->detail = "The fix looks for conflicts on the machine that failed.";
        entry->fix = "gpuarch doctor";
        return "unknown";
    }
    const char *cause_of_all = "other";
    FOR_EACH (message, log->messages) {
        const char *cause = cause_of_message(log, message);
        if (text_equal(cause, "architecture") || text_equal(cause_of_all, "other"))
            cause_of_all = cause;
    }
    FOR_EACH (message, log->messages)
        report_log_message(log, message, cause_of_all, diags);
    return cause_of_all;
}
