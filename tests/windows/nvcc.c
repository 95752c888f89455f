// tests/standins/nvcc as a Windows program. `release` and `targets` are files beside it. A compile
// writes its arguments in UTF-8, each ended by NUL, to %FAKE_NVCC_ARGUMENTS%, and exits with
// %FAKE_NVCC_STATUS%. The C runtime splits the command line, as it does for the real nvcc.
#include "../standins/standin.h"

enum { TEXT_SIZE = 1 << 15, LINE_SIZE = 100 };

static wchar_t own_path[TEXT_SIZE];

static FILE *open_beside(const wchar_t *name) {
    static wchar_t path[TEXT_SIZE];
    int folder_size = (int)(wcsrchr(own_path, L'\\') - own_path);
    swprintf(path, TEXT_SIZE, L"%.*ls\\%ls", folder_size, own_path, name);
    return _wfopen(path, L"r");
}

// Starts a second process, which must not be left behind either.
static void hang_twice(void) {
    STARTUPINFOW startup = {.cb = sizeof startup};
    PROCESS_INFORMATION started;
    SetEnvironmentVariableW(L"FAKE_NVCC", L"hang-alone");
    CreateProcessW(own_path, NULL, NULL, NULL, FALSE, 0, NULL, NULL, &startup, &started);
    hang();
}

static void act_out_faults(void) {
    if (is_set_to("FAKE_NVCC", "hang"))
        hang_twice();
    if (is_set_to("FAKE_NVCC", "hang-alone"))
        hang();
    if (is_set_to("FAKE_NVCC", "crash"))
        crash();
    while (is_set_to("FAKE_NVCC", "flood"))
        printf("%*s\n", TEXT_SIZE, "sm_13");
    if (is_set_to("FAKE_NVCC", "nonsense")) {
        puts("Segmentation fault in sm_13 \033[2J");
        exit(0);
    }
}

static int print_version(void) {
    char release[LINE_SIZE] = "";
    FILE *file = open_beside(L"release");
    if (!file || fscanf(file, "%99s", release) != 1)
        return 1;
    printf("Cuda compilation tools, release %s, V%s.1\n", release, release);
    return 0;
}

// The list lacks the targets that end in a letter, and the help text quotes them all.
static int print_targets(const char *quote) {
    char target[LINE_SIZE];
    FILE *file = open_beside(L"targets");
    while (file && fscanf(file, "%99s", target) == 1)
        if (*quote || !strpbrk(target, "af"))
            printf("%s%s%s\n", quote, target, quote);
    return 0;
}

static int compile(int count, wchar_t **words) {
    static char word[TEXT_SIZE];
    FILE *file = fopen(setting("FAKE_NVCC_ARGUMENTS", "NUL"), "wb");
    if (!file)
        return 1;
    for (int i = 1; i < count; i++) {
        int size = WideCharToMultiByte(CP_UTF8, 0, words[i], -1, word, TEXT_SIZE, NULL, NULL);
        fwrite(word, 1, (size_t)size, file);
    }
    fclose(file);
    return number_setting("FAKE_NVCC_STATUS", "0");
}

int wmain(int count, wchar_t **words) {
    GetModuleFileNameW(NULL, own_path, TEXT_SIZE);
    act_out_faults();
    if (count == 2 && wcscmp(words[1], L"--version") == 0)
        return print_version();
    if (count == 2 && wcscmp(words[1], L"--list-gpu-code") == 0)
        return print_targets("");
    if (count == 2 && wcscmp(words[1], L"--help") == 0)
        return print_targets("'");
    if (is_set_to("FAKE_NVCC", "no-host")) {
        puts("nvcc fatal : the stand-in refuses");
        return 1;
    }
    if (wcsstr(GetCommandLineW(), L"--dryrun"))
        return 0;
    return compile(count, words);
}
