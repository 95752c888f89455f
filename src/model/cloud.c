#include "model/cloud.h"

#include "base/embedded.h"

static const char *gpu_of_family(const char *cloud, const char *family) {
    static Rows rows;
    if (!rows.count)
        rows = embedded_table("data/cloud.tsv", 3);
    FOR_EACH (row, rows)
        if (text_equal(row->items[0], cloud) && text_is_among(family, row->items[1]))
            return row->items[2];
    return "";
}

// p5.48xlarge, and SageMaker's ml.p5.48xlarge
static const char *in_aws(const char *type) {
    Strings parts = text_fields(text_starts(type, "ml.") ? type + strlen("ml.") : type, '.');
    if (parts.count != 2)
        return NULL;
    const char *size = parts.items[1] + strspn(parts.items[1], DIGITS);
    if (!text_is_among(size, "nano micro small medium large xlarge") && !text_starts(size, "metal"))
        return NULL;
    return gpu_of_family("aws", parts.items[0]);
}

// a3-highgpu-8g, and n1-standard-8+nvidia-tesla-t4, whose accelerator is chosen apart
static const char *in_gcp(const char *type) {
    Strings parts = text_fields(type, '-');
    if (strchr(type, '+') && text_starts(type, "n1"))
        return strchr(type, '+') + 1;
    if (parts.count < 2 || strlen(parts.items[0]) > 4 ||
        !text_is_among(parts.items[1], "standard highmem highcpu custom micro small medium highgpu "
                                       "megagpu ultragpu edgegpu maxgpu"))
        return NULL;
    return gpu_of_family("gcp", text_format("%s-%s", parts.items[0], parts.items[1]));
}

// Standard_NC24ads_A100_v4, Standard_NC6s_v3
static const char *in_azure(const char *type) {
    const char *size = text_after(type, "standard_");
    Strings parts = text_words(size ? size : type, "_");
    if (!parts.count)
        return NULL;
    const char *series = text_until(parts.items[0], DIGITS);
    if (!size && !(text_is_among(series, "nc ncc nd nv ng") && is_digit(type[strlen(series)])))
        return NULL;
    if (!text_starts(series, "n"))
        return "";
    const char *version = "", *model = NULL;
    for (size_t i = 1; i < parts.count; i++) {
        if (parts.items[i][0] == 'v' && strlen(parts.items[i]) == 2)
            version = parts.items[i];
        else if (strpbrk(parts.items[i], DIGITS))
            model = parts.items[i];
    }
    // Azure's V620 and V710 are AMD's, and have rows.
    return model && *model != 'v' ? model
                                  : gpu_of_family("azure", text_format("%s%s", series, version));
}

const char *cloud_gpu_of(const char *instance_type) {
    const char *type = text_lower(instance_type);
    const char *gpu = in_aws(type);
    if (!gpu)
        gpu = in_gcp(type);
    return gpu ? gpu : in_azure(type);
}
