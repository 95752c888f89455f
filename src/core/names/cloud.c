#include "core/names/cloud.h"

#include "base/embedded.h"

enum { CLOUD_TABLE_CLOUD, CLOUD_TABLE_FAMILIES, CLOUD_TABLE_GPU, CLOUD_TABLE_WIDTH };
enum { LONGEST_GCP_SERIES = 4 };

#define NO_KNOWN_GPU ""

static const char *gpu_of_family(const char *cloud, const char *family) {
    Rows rows = embedded_table("data/cloud.tsv", CLOUD_TABLE_WIDTH);
    FOR_EACH (row, rows)
        if (text_equal(row->items[CLOUD_TABLE_CLOUD], cloud) &&
            text_is_among(family, row->items[CLOUD_TABLE_FAMILIES]))
            return row->items[CLOUD_TABLE_GPU];
    return NO_KNOWN_GPU;
}

// Reads p5.48xlarge, SageMaker's ml.p5.48xlarge, and the UltraServer u-p6e-gb200x72.
static const char *in_aws(const char *type) {
    type = text_or(text_after(type, "ml."), type);
    if (text_starts(type, "u-p"))
        return gpu_of_family("aws", text_until(type, "x"));
    Strings parts = text_fields(type, '.');
    if (parts.count != 2)
        return NULL;
    const char *size = parts.items[1] + strspn(parts.items[1], DIGITS);
    if (!text_is_among(size, "nano micro small medium large xlarge") && !text_starts(size, "metal"))
        return NULL;
    return gpu_of_family("aws", parts.items[0]);
}

// Reads a3-highgpu-8g, and n1-standard-8+nvidia-tesla-t4, whose accelerator is chosen apart.
// Anyscale joins the two with a dash.
static const char *in_gcp(const char *type) {
    const char *accelerator = text_or(text_past(type, "+"), strstr(type, "nvidia-"));
    if (accelerator && text_starts(type, "n1"))
        return accelerator;
    Strings parts = text_fields(type, '-');
    if (parts.count < 2 || strlen(parts.items[0]) > LONGEST_GCP_SERIES)
        return NULL;
    if (!text_is_among(parts.items[1], "standard highmem highcpu custom micro small medium highgpu "
                                       "megagpu ultragpu edgegpu maxgpu"))
        return NULL;
    return gpu_of_family("gcp", text_format("%s-%s", parts.items[0], parts.items[1]));
}

static const char *gpu_of_azure_size(const char *series, Strings parts) {
    const char *version = "";
    const char *model = NULL;
    for (size_t i = 1; i < parts.count; i++) {
        const char *part = parts.items[i];
        if (*part == 'v' && strlen(part) == strlen("v4"))
            version = part;
        else if (strpbrk(part, DIGITS))
            model = part;
    }
    // Azure's V620 and V710 are AMD's, which their rows say and their names do not.
    if (model && *model != 'v')
        return model;
    return gpu_of_family("azure", text_format("%s%s", series, version));
}

// Reads Standard_NC24ads_A100_v4 and Standard_NC6s_v3, also without their first word.
static const char *in_azure(const char *type) {
    const char *size = text_after(type, "standard_");
    if (!size) {
        const char *letters = text_until(type, DIGITS);
        if (!text_is_among(letters, "nc ncc nd nv ng") || !is_digit(type[strlen(letters)]))
            return NULL;
        size = type;
    }
    Strings parts = text_words(size, "_");
    if (!parts.count)
        return NULL;
    const char *series = text_until(parts.items[0], DIGITS);
    return text_starts(series, "n") ? gpu_of_azure_size(series, parts) : NO_KNOWN_GPU;
}

// Reads BM.GPU4.8, VM.GPU.GU1.1 and BM.GPU.A100-v2.8.
static const char *in_oracle(const char *shape) {
    Strings parts = text_fields(shape, '.');
    if (parts.count < 3 || !text_is_among(parts.items[0], "bm vm"))
        return NULL;
    if (!text_equal(parts.items[1], "gpu"))
        return gpu_of_family("oracle", parts.items[1]);
    const char *model = text_until(parts.items[2], "-");
    const char *listed = gpu_of_family("oracle", model);
    return *listed ? listed : model;
}

static const char *gpu_of_type(const char *type) {
    const char *gpu = in_aws(type);
    if (!gpu)
        gpu = in_gcp(type);
    if (!gpu)
        gpu = in_azure(type);
    if (!gpu)
        gpu = in_oracle(type);
    return gpu;
}

// A row for "any" cloud says what a family means where no cloud is named.
static const char *gpu_of_bare_family(const char *family) {
    const char *gpu = gpu_of_family("any", family);
    if (!*gpu)
        gpu = gpu_of_family("aws", family);
    if (!*gpu && strpbrk(family, DIGITS))
        gpu = gpu_of_family("azure", family);
    return *gpu ? gpu : NULL;
}

const char *cloud_gpu_of(const char *name) {
    const char *lower = text_lower(name);
    const char *gpu = gpu_of_type(lower);
    return gpu ? gpu : gpu_of_bare_family(lower);
}

bool cloud_is_family(const char *word) {
    return gpu_of_bare_family(text_lower(word)) != NULL;
}

bool cloud_has_gpu(const char *text) {
    const char *gpu = gpu_of_type(text_lower(text));
    return gpu && *gpu;
}

bool cloud_may_have_gpu(const char *text) {
    const char *type = text_lower(text);
    const char *gpu = gpu_of_type(type);
    if (!gpu || *gpu)
        return gpu != NULL;
    type = text_or(text_after(type, "ml."), type);
    bool is_of_gpu_series = is_one_of(*type, strchr(type, '.') ? "gp" : "ag") && is_digit(type[1]);
    return is_of_gpu_series || text_starts(type, "standard_n");
}
