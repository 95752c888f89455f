#include "emit/doctor_report.h"

#include "emit/plan_json.h"

static const char *or_else(const char *text, const char *fallback) {
    return text ? text : fallback;
}

static const char *conclusion(const DoctorReport *report) {
    size_t conflicts = diag_count(report->diags, SEVERITY_ERROR);
    if (conflicts)
        return text_format("Found %s.", text_counted(conflicts, "conflict"));
    if (!report->fleet.count)
        return "Nothing conflicts, but there is no GPU to check against: name one with --gpu or "
               "-i.";
    return "Nothing conflicts: architecture flags are not the cause of an error here, so look "
           "elsewhere. For a binary that was built elsewhere, run `gpuarch check` on it.";
}

static const char *verdicts_text(Outcomes outcomes) {
    Strings parts = {0};
    FOR_EACH (outcome, outcomes)
        VEC_PUSH(parts, text_format("%s %s", outcome->group->name,
                                    verdict_name(outcome->judgement.verdict)));
    return parts.count ? text_format(": %s", strings_sentence(parts, "and", 8)) : "";
}

static void write_toolkits(const DoctorReport *report, Page *page) {
    const char *label = "nvcc      ";
    FOR_EACH (nvcc, report->nvccs) {
        static const char *const users[] = {"", "; CMake takes it", "; PyTorch takes it",
                                            "; CMake and PyTorch take it"};
        page_paragraph(page, label,
                       text_format("%s %s (%s)%s", or_else(version_text(nvcc->version), "broken"),
                                   nvcc->path, nvcc->origin,
                                   users[nvcc->for_cmake + 2 * nvcc->for_torch]));
        label = "          ";
    }
    if (!report->nvccs.count)
        page_paragraph(page, label, "none found");
    if (!report->toolkit.nvcc)
        return;
    page_paragraph(page, "Toolkit   ",
                   text_format("%s, with NVRTC %s and cudart %s", toolkit_name(&report->toolkit),
                               or_else(version_text(report->nvrtc), "missing"),
                               or_else(version_text(report->cudart), "missing")));
    page_paragraph(page, "Host      ",
                   text_format("%s: nvcc %s with it",
                               or_else(report->host_compiler, "no host compiler"),
                               report->host_compiler_works ? "compiles" : "does not compile"));
}

static const char *index_text(int index) {
    return index < 0 ? NULL : text_format("%d", index);
}

static void write_gpus(const DoctorReport *report, Page *page) {
    if (!report->driver.count && !version_known(report->level))
        page_paragraph(page, "Driver    ", "none found");
    else
        page_paragraph(
            page, "Driver    ",
            text_format("%s, at CUDA level %s. That is the \"CUDA Version\" of nvidia-smi: the "
                        "newest CUDA that the driver knows, and not an installed toolkit.",
                        or_else(report->driver.text, "of unknown version"),
                        or_else(version_text(report->level), "unknown")));
    const char *visible =
        report->visible_devices ? text_format("='%s'", report->visible_devices) : " is unset";
    if (!report->gpus.count) {
        page_paragraph(page, "GPUs      ",
                       text_format("none found; CUDA_VISIBLE_DEVICES%s", visible));
        return;
    }
    page_paragraph(
        page, "GPUs      ",
        text_format("CUDA_VISIBLE_DEVICES%s, and the order is %s%s. nvidia-smi and NVML use the "
                    "physical index; CUDA and PyTorch use the CUDA index.",
                    visible,
                    or_else(report->device_order, "FASTEST_FIRST (CUDA_DEVICE_ORDER is unset)"),
                    report->order_from_runtime ? "" : ", taken here to be that of the PCI bus"));
    Table table = {0};
    TABLE_ROW(&table, "PHYSICAL", "CUDA", "GPU", "CC", "PCI", "UUID");
    FOR_EACH (gpu, report->gpus)
        TABLE_ROW(&table, index_text(gpu->physical_index),
                  or_else(index_text(gpu->cuda_index), "hidden"), gpu->name,
                  gpu->cc.major ? capability_text(gpu->cc) : NULL, gpu->pci, gpu->uuid);
    page_table(page, table);
}

void doctor_report_page(const DoctorReport *report, Page *page) {
    write_toolkits(report, page);
    write_gpus(report, page);
    page_paragraph(page, "Fleet     ",
                   report->fleet.count
                       ? text_format("%s%s", report->fleet_origin, verdicts_text(report->fleet))
                       : "none named");
    page_paragraph(page, "PyTorch   ",
                   !report->torch_version
                       ? "none found"
                       : text_format("%s, built %s %s, in %s", report->torch_version,
                                     version_known(report->torch_cuda) ? "with CUDA" : "without",
                                     or_else(version_text(report->torch_cuda), "CUDA"),
                                     report->torch_folder));
    if (report->torch_targets.count)
        page_paragraph(page, "          ",
                       text_format("its kernels are %s%s", targets_text(report->torch_targets),
                                   verdicts_text(report->torch_kernels)));
    const char *label = "Inherited ";
    FOR_EACH (list, report->lists) {
        page_paragraph(
            page, label,
            text_format("%s='%s'%s", list->name, list->value, verdicts_text(list->outcomes)));
        label = "          ";
    }
    if (!report->lists.count)
        page_paragraph(page, label, "no TORCH_CUDA_ARCH_LIST, CUDAARCHS or NVCC_APPEND_FLAGS");
    page_blank_line(page);
    page_diagnostics(page, report->diags, "", SEVERITY_NOTE);
    page_blank_line(page);
    page_paragraph(page, "", conclusion(report));
}

static void write_toolkits_json(const DoctorReport *report, Json *json) {
    json_open(json, "nvcc", '[');
    FOR_EACH (nvcc, report->nvccs) {
        json_open(json, NULL, '{');
        json_string(json, "path", nvcc->path);
        json_string(json, "version", version_text(nvcc->version));
        json_string(json, "origin", nvcc->origin);
        json_bool(json, "cmake", nvcc->for_cmake);
        json_bool(json, "torch", nvcc->for_torch);
        json_close(json, '}');
    }
    json_close(json, ']');
    plan_json_toolkit(json, &report->toolkit);
    json_string(json, "nvrtc", version_text(report->nvrtc));
    json_string(json, "cudart", version_text(report->cudart));
    json_open(json, "host_compiler", '{');
    json_string(json, "name", report->host_compiler);
    json_bool(json, "works", report->host_compiler_works);
    json_close(json, '}');
}

static void write_gpus_json(const DoctorReport *report, Json *json) {
    json_open(json, "driver", '{');
    json_string(json, "version", report->driver.text);
    json_string(json, "cuda", version_text(report->level));
    json_close(json, '}');
    json_string(json, "cuda_visible_devices", report->visible_devices);
    json_string(json, "cuda_device_order", report->device_order);
    json_open(json, "gpus", '[');
    FOR_EACH (gpu, report->gpus) {
        json_open(json, NULL, '{');
        json_string(json, "name", gpu->name);
        json_string(json, "cc", gpu->cc.major ? capability_text(gpu->cc) : NULL);
        json_number(json, "physical_index", gpu->physical_index);
        json_number(json, "cuda_index", gpu->cuda_index);
        json_string(json, "pci", gpu->pci);
        json_string(json, "uuid", gpu->uuid);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void doctor_report_json(const DoctorReport *report, Buffer *out) {
    Json json = json_begin(out);
    write_toolkits_json(report, &json);
    write_gpus_json(report, &json);
    plan_json_groups(&json, report->fleet);
    json_open(&json, "torch", '{');
    json_string(&json, "version", report->torch_version);
    json_string(&json, "cuda", version_text(report->torch_cuda));
    json_string(&json, "path", report->torch_folder);
    json_strings(&json, "targets", targets_names(report->torch_targets));
    plan_json_groups(&json, report->torch_kernels);
    json_close(&json, '}');
    json_open(&json, "inherited", '[');
    FOR_EACH (list, report->lists) {
        json_open(&json, NULL, '{');
        json_string(&json, "name", list->name);
        json_string(&json, "value", list->value);
        plan_json_groups(&json, list->outcomes);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_string(&json, "conclusion", conclusion(report));
    json_end(&json, report->diags);
}
