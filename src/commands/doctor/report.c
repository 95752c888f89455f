#include "commands/doctor/diagnosis.h"

#include "core/plan/compile_rules.h"
#include "core/report/plan_report.h"

#define NO_LABEL "          "

enum { MOST_GROUPS_ON_LINE = 8, MOST_FOLDERS_NAMED = 3 };

// ": T4 native and H100 jit", or nothing when there is no fleet.
static const char *verdicts_text(Outcomes outcomes) {
    Strings parts = {0};
    FOR_EACH (outcome, outcomes)
        VEC_PUSH(parts, text_format("%s %s", outcome->group->name,
                                    verdict_name(outcome->judgement.verdict)));
    if (!parts.count)
        return "";
    return text_format(": %s", strings_sentence(parts, "and", MOST_GROUPS_ON_LINE));
}

static const char *users_text(const FoundNvcc *nvcc) {
    if (nvcc->for_cmake && nvcc->for_torch)
        return "; CMake and PyTorch take it";
    if (nvcc->for_cmake)
        return "; CMake takes it";
    if (nvcc->for_torch)
        return "; PyTorch takes it";
    return "";
}

static void write_nvccs(const ToolkitSetup *toolkits, Page *page) {
    const char *label = "nvcc      ";
    if (!toolkits->nvccs.count)
        page_paragraph(page, label, "none found");
    FOR_EACH (nvcc, toolkits->nvccs) {
        const char *version = text_or(version_text(nvcc->toolkit.version), "broken");
        page_paragraph(
            page, label,
            text_format("%s %s (%s)%s", version, nvcc->path, nvcc->origin, users_text(nvcc)));
        label = NO_LABEL;
    }
}

static const char *cudart_text(const GpuSetup *gpus) {
    return gpus->has_cudart ? text_or(version_text(gpus->cudart), "of unknown version") : "missing";
}

static void write_chosen_toolkit(const Setup *setup, Page *page) {
    const ToolkitSetup *toolkits = &setup->toolkits;
    if (!toolkits->chosen.nvcc)
        return;
    page_paragraph(page, "Toolkit   ",
                   text_format("%s, with NVRTC %s and cudart %s", toolkit_name(&toolkits->chosen),
                               text_or(version_text(toolkits->nvrtc), "missing"),
                               cudart_text(&setup->gpus)));
    const char *compiler = text_or(toolkits->host_compiler, "no host compiler");
    const char *result = toolkits->host_compiler_works ? "compiles" : "does not compile";
    page_paragraph(page, "Host      ", text_format("%s: nvcc %s with it", compiler, result));
}

static const char *driver_line_text(const GpuSetup *gpus) {
    if (!gpus->driver.count && !version_known(gpus->level))
        return "none found";
    return text_format("%s, at CUDA level %s. That is the \"CUDA Version\" of nvidia-smi: the "
                       "newest CUDA that the driver knows, and not an installed toolkit.",
                       text_or(gpus->driver.text, "of unknown version"),
                       text_or(version_text(gpus->level), "unknown"));
}

static const char *visibility_text(const GpuSetup *gpus) {
    if (!gpus->visible_devices)
        return "CUDA_VISIBLE_DEVICES is unset";
    return text_format("CUDA_VISIBLE_DEVICES='%s'", gpus->visible_devices);
}

static const char *order_text(const GpuSetup *gpus) {
    const char *order = text_or(gpus->device_order, "FASTEST_FIRST (CUDA_DEVICE_ORDER is unset)");
    if (gpus->order_from_runtime)
        return order;
    return text_format("%s, taken here to be that of the PCI bus", order);
}

static const char *index_text(int index) {
    return index == NO_INDEX ? NULL : text_format("%d", index);
}

static const char *card_capability(const FoundGpu *card) {
    return card->cc.major ? capability_text(card->cc) : NULL;
}

static void write_gpu_lines(const GpuSetup *gpus, Page *page) {
    const char *label = "GPUs      ";
    if (!gpus->cards.count) {
        page_paragraph(page, label, text_format("none found; %s", visibility_text(gpus)));
        return;
    }
    page_paragraph(page, label,
                   text_format("%s, and the order is %s. nvidia-smi and NVML use the physical "
                               "index; CUDA and PyTorch use the CUDA index.",
                               visibility_text(gpus), order_text(gpus)));
    Table table = {0};
    TABLE_ROW(&table, "PHYSICAL", "CUDA", "GPU", "CC", "PCI", "UUID");
    FOR_EACH (card, gpus->cards) {
        TABLE_ROW(&table, index_text(card->physical_index),
                  text_or(index_text(card->cuda_index), "hidden"), card->name,
                  card_capability(card), card->pci, card->uuid);
    }
    page_table(page, table);
}

static const char *fleet_line_text(const DoctorReport *report) {
    Outcomes outcomes = report->diagnosis->plan.outcomes;
    if (!outcomes.count)
        return "none named";
    return text_format("%s%s", report->fleet_origin, verdicts_text(outcomes));
}

static const char *torch_text(const TorchInstall *torch) {
    if (!torch->folder)
        return "none found";
    if (!version_known(torch->cuda))
        return text_format("%s, built without CUDA, in %s", torch->full_version, torch->folder);
    return text_format("%s, built with CUDA %s, in %s", torch->full_version,
                       version_text(torch->cuda), torch->folder);
}

static void write_torch(const DoctorReport *report, Page *page) {
    const EnvironmentCheck *environment = &report->diagnosis->environment;
    page_paragraph(page, "PyTorch   ", torch_text(&report->setup->torch));
    if (environment->torch_targets.count)
        page_paragraph(page, NO_LABEL,
                       text_format("its kernels are %s%s", targets_text(environment->torch_targets),
                                   verdicts_text(environment->torch_kernels)));
}

static const char *compiler_row_name(const CompilerRow *row) {
    return row->package ? package_title(row->package) : row->location.text;
}

static void write_package_lines(const EnvironmentCheck *environment, Page *page) {
    const Inspection *inspection = &environment->inspection;
    if (!environment->folders.count) {
        page_paragraph(page, "Packages  ", "none were checked");
        return;
    }
    page_paragraph(page, "Packages  ",
                   text_format("%s with GPU code in %s%s",
                               text_counted(inspection->files.count, "file"),
                               strings_sentence(environment->folders, "and", MOST_FOLDERS_NAMED),
                               verdicts_text(inspection_outcomes(inspection))));
    FOR_EACH (row, inspection->compiler_rows)
        page_paragraph(page, NO_LABEL,
                       text_format("%s compiles at run time with %s%s", compiler_row_name(row),
                                   row->label, verdicts_text(row->outcomes)));
}

static void write_inherited_lists(ListFindings findings, Page *page) {
    const char *label = "Inherited ";
    if (!findings.count)
        page_paragraph(page, label, "no TORCH_CUDA_ARCH_LIST, CUDAARCHS or NVCC_APPEND_FLAGS");
    FOR_EACH (finding, findings) {
        page_paragraph(page, label,
                       text_format("%s='%s'%s", finding->name, finding->value,
                                   verdicts_text(finding->outcomes)));
        label = NO_LABEL;
    }
}

void doctor_report_page(const DoctorReport *report, Page *page) {
    const Setup *setup = report->setup;
    write_nvccs(&setup->toolkits, page);
    write_chosen_toolkit(setup, page);
    page_paragraph(page, "Driver    ", driver_line_text(&setup->gpus));
    write_gpu_lines(&setup->gpus, page);
    page_paragraph(page, "Fleet     ", fleet_line_text(report));
    write_torch(report, page);
    write_package_lines(&report->diagnosis->environment, page);
    write_inherited_lists(report->diagnosis->lists, page);
    page_blank_line(page);
    page_diagnostics(page, report->diags);
    page_blank_line(page);
    page_paragraph(page, "", doctor_conclusion(report->diagnosis, report->diags));
}

static void json_found_nvcc(Json *json, const FoundNvcc *nvcc) {
    json_open(json, NULL, '{');
    json_string(json, "path", nvcc->path);
    json_string(json, "version", version_text(nvcc->toolkit.version));
    json_string(json, "origin", nvcc->origin);
    json_bool(json, "cmake", nvcc->for_cmake);
    json_bool(json, "torch", nvcc->for_torch);
    json_close(json, '}');
}

static void json_toolkits(Json *json, const Setup *setup) {
    const ToolkitSetup *toolkits = &setup->toolkits;
    json_open(json, "nvcc", '[');
    FOR_EACH (nvcc, toolkits->nvccs)
        json_found_nvcc(json, nvcc);
    json_close(json, ']');
    plan_json_toolkit(json, &toolkits->chosen);
    json_string(json, "nvrtc", version_text(toolkits->nvrtc));
    json_string(json, "cudart", version_text(setup->gpus.cudart));
    json_open(json, "host_compiler", '{');
    json_string(json, "name", toolkits->host_compiler);
    json_bool(json, "works", toolkits->host_compiler_works);
    json_close(json, '}');
}

static void json_card(Json *json, const FoundGpu *card) {
    json_open(json, NULL, '{');
    json_string(json, "name", card->name);
    json_string(json, "cc", card_capability(card));
    json_number(json, "physical_index", card->physical_index);
    json_number(json, "cuda_index", card->cuda_index);
    json_string(json, "pci", card->pci);
    json_string(json, "uuid", card->uuid);
    json_close(json, '}');
}

static void json_gpus(Json *json, const GpuSetup *gpus) {
    json_open(json, "driver", '{');
    json_string(json, "version", gpus->driver.text);
    json_string(json, "cuda", version_text(gpus->level));
    json_close(json, '}');
    json_string(json, "cuda_visible_devices", gpus->visible_devices);
    json_string(json, "cuda_device_order", gpus->device_order);
    json_open(json, "gpus", '[');
    FOR_EACH (card, gpus->cards)
        json_card(json, card);
    json_close(json, ']');
}

static void json_found_compilers(Json *json, const char *key, FoundCompilers compilers) {
    json_open(json, key, '[');
    FOR_EACH (compiler, compilers) {
        json_open(json, NULL, '{');
        json_string(json, "name", compiler_title(compiler->kind));
        json_string(json, "path", compiler->path);
        json_string(json, "version", version_text(compiler->release));
        json_close(json, '}');
    }
    json_close(json, ']');
}

static FoundCompilers compilers_taken_by(CompilerRows rows, const char *packages) {
    FOR_EACH (row, rows)
        if (row->package && text_is_among(package_name_normalised(row->package->name), packages))
            return row->compilers;
    return (FoundCompilers){0};
}

static void json_torch(Json *json, const TorchInstall *torch, const EnvironmentCheck *environment) {
    CompilerRows rows = environment->inspection.compiler_rows;
    json_open(json, "torch", '{');
    json_string(json, "version", torch->full_version);
    json_string(json, "cuda", version_text(torch->cuda));
    json_string(json, "path", torch->folder);
    json_strings(json, "targets", targets_names(environment->torch_targets));
    json_found_compilers(json, "nvrtc", compilers_taken_by(rows, "torch pytorch"));
    json_found_compilers(json, "ptxas", compilers_taken_by(rows, "triton pytorch-triton"));
    plan_json_groups(json, environment->torch_kernels);
    json_close(json, '}');
}

static void json_environment(Json *json, const EnvironmentCheck *environment) {
    json_open(json, "environment", '{');
    json_strings(json, "folders", environment->folders);
    plan_json_groups(json, inspection_outcomes(&environment->inspection));
    json_open(json, "compiling", '[');
    FOR_EACH (row, environment->inspection.compiler_rows) {
        json_open(json, NULL, '{');
        json_string(json, "name", row->package ? row->package->name : row->location.text);
        json_found_compilers(json, "compilers", row->compilers);
        plan_json_groups(json, row->outcomes);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

static void json_inherited_lists(Json *json, ListFindings findings) {
    json_open(json, "inherited", '[');
    FOR_EACH (finding, findings) {
        json_open(json, NULL, '{');
        json_string(json, "name", finding->name);
        json_string(json, "value", finding->value);
        plan_json_groups(json, finding->outcomes);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void doctor_report_json(const DoctorReport *report, Buffer *out) {
    const Diagnosis *diagnosis = report->diagnosis;
    Json json = json_begin(out);
    json_toolkits(&json, report->setup);
    json_gpus(&json, &report->setup->gpus);
    plan_json_groups(&json, diagnosis->plan.outcomes);
    json_torch(&json, &report->setup->torch, &diagnosis->environment);
    json_environment(&json, &diagnosis->environment);
    json_inherited_lists(&json, diagnosis->lists);
    json_strings(&json, "unchecked", diagnosis->unchecked);
    json_string(&json, "conclusion", doctor_conclusion(diagnosis, report->diags));
    json_end(&json, report->diags);
}
