// Appends each target that it compiles to the file FAKE_NVRTC_LOG, and rejects FAKE_REJECT.
#include "standin.h"

#include "core/probe/cuda_abi.h"

static char image[100];
static const char LOG[] = "probe.cu(3): error: the stand-in rejects this target";

int nvrtcVersion(int *major, int *minor) {
    *major = 13;
    *minor = number_setting("FAKE_NVRTC_MINOR", "0");
    return 0;
}

int nvrtcCreateProgram(void **program) {
    *program = image;
    return 0;
}

#ifndef LACKING
int nvrtcCompileProgram(void *program, int count, const char *const *options) {
    const char *target = strchr(count ? options[0] : "=", '=') + 1;
    FILE *log = fopen(setting("FAKE_NVRTC_LOG", "/dev/null"), "a");
    if (log) {
        fprintf(log, "%s\n", target);
        fclose(log);
    }
    snprintf(program, sizeof image,
             is_set_to("FAKE_NVRTC", "nonsense") ? "?%s" : "\177ELF .target %s", target);
    return is_set_to("FAKE_REJECT", target) ? ABI_NVRTC_COMPILATION : act_out("FAKE_NVRTC");
}
#endif

int nvrtcGetProgramLogSize(const void *program, size_t *size) {
    *size = sizeof LOG;
    return !program;
}

int nvrtcGetProgramLog(const void *program, char *log) {
    memcpy(log, LOG, sizeof LOG);
    return !program;
}

int nvrtcGetPTXSize(const char *program, size_t *size) {
    *size = strlen(program) + 1;
    return 0;
}

int nvrtcGetPTX(const char *program, char *out) {
    memcpy(out, program, strlen(program) + 1);
    return 0;
}

int nvrtcGetCUBINSize(const char *program, size_t *size) {
    return nvrtcGetPTXSize(program, size);
}
int nvrtcGetCUBIN(const char *program, char *out) {
    return nvrtcGetPTX(program, out);
}
