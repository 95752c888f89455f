#include "core/model/version.h"

#include "base/text.h"

enum { LARGEST_PART = 99 };
enum { CUDA_MAJOR_UNIT = 1000, CUDA_MINOR_UNIT = 10 };
enum { LOWEST_BRANCH = 100, HIGHEST_BRANCH = 9999 };

bool version_scan(const char **cursor, Version *version) {
    const char *text = *cursor;
    Version read;
    if (!text_scan_number(&text, &read.major) || *text != '.')
        return false;
    text++;
    if (!text_scan_number(&text, &read.minor))
        return false;
    if (read.major < 1 || read.major > LARGEST_PART || read.minor > LARGEST_PART)
        return false;
    *cursor = text;
    *version = read;
    return true;
}

bool version_parse(const char *text, Version *version) {
    Version read;
    if (!version_scan(&text, &read))
        return false;
    bool patch_follows = *text == '.' && text_is_made_of(text + 1, DIGITS);
    if (*text && !patch_follows)
        return false;
    *version = read;
    return true;
}

Version version_of(const char *text) {
    Version version = {0};
    version_parse(text, &version);
    return version;
}

Version version_from_cuda(int number) {
    int major = number / CUDA_MAJOR_UNIT;
    if (major < 1 || major > LARGEST_PART)
        return (Version){0};
    return (Version){major, number % CUDA_MAJOR_UNIT / CUDA_MINOR_UNIT};
}

bool version_known(Version version) {
    return version.major != 0;
}

int version_compare(Version a, Version b) {
    if (a.major != b.major)
        return a.major - b.major;
    return a.minor - b.minor;
}

bool version_reaches(Version version, Version first) {
    return !version_known(version) || version_compare(version, first) >= 0;
}

Version version_newer(Version a, Version b) {
    return version_compare(a, b) >= 0 ? a : b;
}

const char *version_text(Version version) {
    if (!version_known(version))
        return NULL;
    return text_format("%d.%d", version.major, version.minor);
}

// Windows shows driver 560.94 as 32.0.15.6094, whose last five digits are NVIDIA's. Other text,
// such as the versions of Intel's and AMD's drivers, comes back as it is.
static const char *from_windows_version(const char *text) {
    enum { SYSTEM, MODEL, HIGH_DIGITS, LOW_DIGITS, PARTS, HUNDRED = 100 };
    const char *dot = strchr(text, '.');
    if (!dot || (size_t)(dot - text) != strlen("32"))
        return text;
    Strings parts = text_fields(text, '.');
    int low;
    if (parts.count != PARTS || !text_is_made_of(parts.items[SYSTEM], DIGITS) ||
        !text_is_among(parts.items[MODEL], "0 21") ||
        !text_is_among(parts.items[HIGH_DIGITS], "13 14 15 16 17 18 19") ||
        !text_to_number(parts.items[LOW_DIGITS], &low) || low >= HUNDRED * HUNDRED)
        return text;
    return text_format("%c%02d.%02d", parts.items[HIGH_DIGITS][1], low / HUNDRED, low % HUNDRED);
}

bool driver_parse(const char *text, Driver *driver) {
    text = from_windows_version(text);
    // NVIDIA calls a branch R535.
    if (is_one_of(*text, "rR"))
        text++;
    Driver read = {0};
    const char *cursor = text;
    while (true) {
        if (read.count == COUNT_OF(read.parts))
            return false;
        if (!text_scan_number(&cursor, &read.parts[read.count]))
            return false;
        read.count++;
        if (*cursor != '.')
            break;
        cursor++;
    }
    if (*cursor || read.parts[0] < LOWEST_BRANCH || read.parts[0] > HIGHEST_BRANCH)
        return false;
    read.text = text_copy(text);
    *driver = read;
    return true;
}

int driver_compare(Driver a, Driver b) {
    for (int i = 0; i < a.count && i < b.count; i++)
        if (a.parts[i] != b.parts[i])
            return a.parts[i] - b.parts[i];
    return 0;
}
