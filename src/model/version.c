#include "model/version.h"

#include "base/text.h"

bool version_scan(const char **cursor, Version *version) {
    const char *text = *cursor;
    Version read;
    if (!text_scan_number(&text, &read.major) || *text++ != '.' ||
        !text_scan_number(&text, &read.minor) || read.major < 1 || read.major > 99 ||
        read.minor > 99)
        return false;
    *cursor = text;
    *version = read;
    return true;
}

bool version_parse(const char *text, Version *version) {
    Version read;
    if (!version_scan(&text, &read) ||
        (*text && !(*text == '.' && text_is_made_of(text + 1, DIGITS))))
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
    return number >= 1000 && number < 100000 ? (Version){number / 1000, number % 1000 / 10}
                                             : (Version){0};
}

bool version_known(Version version) {
    return version.major != 0;
}

int version_compare(Version a, Version b) {
    return a.major != b.major ? a.major - b.major : a.minor - b.minor;
}

const char *version_text(Version version) {
    return version_known(version) ? text_format("%d.%d", version.major, version.minor) : NULL;
}

bool driver_parse(const char *text, Driver *driver) {
    Driver read = {0};
    const char *cursor = text + is_one_of(*text, "rR");
    do {
        if (read.count == 3 || !text_scan_number(&cursor, &read.parts[read.count++]))
            return false;
    } while (*cursor == '.' && *++cursor);
    if (*cursor || cursor[-1] == '.' || read.parts[0] < 100 || read.parts[0] > 9999)
        return false;
    read.text = text_copy(text + is_one_of(*text, "rR"));
    *driver = read;
    return true;
}

int driver_compare(Driver a, Driver b) {
    for (int i = 0; i < a.count && i < b.count; i++)
        if (a.parts[i] != b.parts[i])
            return a.parts[i] - b.parts[i];
    return 0;
}
