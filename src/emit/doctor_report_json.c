#include "emit/doctor_report.h"
#include "emit/plan_json.h"

static void write_nvcc(Json *json, const FoundNvcc *nvcc) {
    json_open(json, NULL, '{');
    json_string(json, "path", nvcc->path);
    json_string(json, "version", version_text(nvcc->toolkit.version));
    json_string(json, "origin", nvcc->origin);
    json_bool(json, "cmake", nvcc->for_cmake);
    json_bool(json, "torch", nvcc->for_torch);
    json_close(json, '}');
}

static void write_toolkits(Json *json, const Setup *setup) {
    const ToolkitSetup *toolkits = &setup->toolkits;
    json_open(json, "nvcc", '[');
    FOR_EACH (nvcc, toolkits->nvccs)
        write_nvcc(json, nvcc);
    json_close(json, ']');
    plan_json_toolkit(json, &toolkits->chosen);
    json_string(json, "nvrtc", version_text(toolkits->nvrtc));
    json_string(json, "cudart", version_text(setup->gpus.cudart));
    json_open(json, "host_compiler", '{');
    json_string(json, "name", toolkits->host_compiler);
    json_bool(json, "works", toolkits->host_compiler_works);
    json_close(json, '}');
}

static void write_card(Json *json, const FoundGpu *card) {
    const char *cc = NULL;
    if (card->cc.major)
        cc = capability_text(card->cc);
    json_open(json, NULL, '{');
    json_string(json, "name", card->name);
    json_string(json, "cc", cc);
    json_number(json, "physical_index", card->physical_index);
    json_number(json, "cuda_index", card->cuda_index);
    json_string(json, "pci", card->pci);
    json_string(json, "uuid", card->uuid);
    json_close(json, '}');
}

static void write_gpus(Json *json, const GpuSetup *gpus) {
    json_open(json, "driver", '{');
    json_string(json, "version", gpus->driver.text);
    json_string(json, "cuda", version_text(gpus->level));
    json_close(json, '}');
    json_string(json, "cuda_visible_devices", gpus->visible_devices);
    json_string(json, "cuda_device_order", gpus->device_order);
    json_open(json, "gpus", '[');
    FOR_EACH (card, gpus->cards)
        write_card(json, card);
    json_close(json, ']');
}

static void write_compilers(Json *json, const char *key, BundledCompilers compilers) {
    json_open(json, key, '[');
    FOR_EACH (compiler, compilers) {
        json_open(json, NULL, '{');
        json_string(json, "path", compiler->path);
        json_string(json, "version", version_text(compiler->version));
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_torch(Json *json, const TorchSetup *torch, const Diagnosis *diagnosis) {
    json_open(json, "torch", '{');
    json_string(json, "version", torch->version);
    json_string(json, "cuda", version_text(torch->cuda));
    json_string(json, "path", torch->folder);
    json_strings(json, "targets", targets_names(diagnosis->torch_targets));
    write_compilers(json, "nvrtc", torch->nvrtcs);
    write_compilers(json, "ptxas", torch->ptxases);
    plan_json_groups(json, diagnosis->torch_kernels);
    json_close(json, '}');
}

static void write_lists(Json *json, ListFindings findings) {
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
    write_toolkits(&json, report->setup);
    write_gpus(&json, &report->setup->gpus);
    plan_json_groups(&json, diagnosis->plan.outcomes);
    write_torch(&json, &report->setup->torch, diagnosis);
    write_lists(&json, diagnosis->lists);
    json_string(&json, "conclusion", doctor_conclusion(diagnosis, report->diags));
    json_end(&json, report->diags);
}
