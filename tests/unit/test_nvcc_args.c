#include "unit.h"

#include "read/compiles/rewrite.h"

static NvccCall call_of(const char *line) {
    return nvcc_args_read(nvcc_words(line, NULL));
}

// The targets that the call gets, or why it keeps its own.
static const char *forced(const char *line, const ForcePlan *plan) {
    NvccCall call = call_of(line);
    Rewrite rewrite = rewrite_decide(&call, plan);
    if (rewrite.action == FORCE_NOT_A_BUILD)
        return "not a build";
    if (rewrite.action == FORCE_LEAVE_ALONE)
        return rewrite.remark;
    return targets_text(rewrite.targets);
}

TEST(every_spelling_is_read) {
    static const char *const cases[][2] = {
        {"-gencode arch=compute_50,code=sm_50", "sm_50"},
        {"--generate-code=arch=compute_70,code=[compute_70,sm_75]", "compute_70 sm_75"},
        {"-gencode=arch=compute_80,code=\\\"sm_80,compute_80\\\"", "sm_80 compute_80"},
        {"-gencode code=sm_80,arch=compute_80", "sm_80"},
        {"-arch sm_60", "sm_60 compute_60"},
        {"--gpu-architecture=compute_60", "compute_60"},
        {"-arch=compute_60 -code=sm_60,sm_61", "sm_60 sm_61"},
        {"-arch=sm_50 -arch=sm_80 -gencode=arch=compute_90,code=sm_90", "sm_80 compute_80 sm_90"},
        {"-arch=sm_90a", "compute_90 sm_90a compute_90a"},
        {"-gencode=arch=compute_100f,code=sm_103", "sm_103f"},
        {"-arch=compute_90a", "compute_90 compute_90a"},
        {"-arch=lto_80", "sm_80"},
        {"-arch=sm_80 -code=sm_90", "-code with -arch=sm_80"},
        {"-gencode=arch=compute_80,code=compute_90", "arch=compute_80,code=compute_90"},
        {"-gencode=arch=compute_100f,code=sm_120", "arch=compute_100f,code=sm_120"},
        {"-gencode=arch=compute_100a,code=sm_103a", "arch=compute_100a,code=sm_103a"},
        {"-Xnvprune -arch=sm_80 a.cu", "nvcc's default"},
        {"-arch=native", "native"},
        {"-gencode=arch=compute_86,code=sm_80", "arch=compute_86,code=sm_80"},
        {"-Xptxas -arch=sm_50 -Xcompiler -arch -o -code a.cu", "nvcc's default"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        NvccCall call = call_of(cases[i][0]);
        assert_case(cases[i][0], rewrite_describe_call(&call), cases[i][1]);
    }
}

TEST(forcing_respects_intent) {
    static const char *const cases[][2] = {
        {"-c a.cu", "sm_80 sm_90 sm_100 sm_103 compute_103"},
        {"a.o b.o -arch=sm_50 -o app", "sm_80 sm_90 sm_100 sm_103 compute_103"},
        {"-c a.cu -arch=sm_75 -gencode=arch=compute_90a,code=sm_90a "
         "-gencode=arch=compute_120a,code=sm_120a",
         "sm_80 sm_90 sm_90a sm_100 sm_103 compute_103"},
        {"-c a.cu -arch=sm_75 -gencode=arch=compute_100f,code=sm_100f",
         "sm_80 sm_90 sm_100f compute_103 sm_103f"},
        {"-c a.cu -arch=sm_90a", "only a or f targets"},
        {"-c a.cu -gencode=arch=compute_120f,code=sm_120f", "only a or f targets"},
        {"--version", "not a build"},
        {"-arch=sm_50 -o out", "not a build"},
        {"-ptx a.cu -arch=sm_50", "compute_80"},
        {"-cubin a.cu -arch=sm_90", "its output takes one architecture"},
        {"-cubin a.cu -arch=sm_50", "sm_80"},
        {"-tilecubin a.cu -arch=sm_75", "sm_80"},
        {"-tilebc a.cu -arch=sm_75", "compute_80"},
        {"-ltoir -dlto a.cu -arch=sm_75", "sm_80"},
        {"-fatbin a.cubin -arch=sm_75", "its input is a finished cubin"},
    };
    ForcePlan plan = {targets_from_text("sm_80 sm_90 sm_100 sm_103 compute_103"),
                      targets_from_text("sm_80 sm_90 sm_100 sm_103")};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_case(cases[i][0], forced(cases[i][0], &plan), cases[i][1]);
    }
}

TEST(narrowing_keeps_what_each_gpu_would_choose) {
    static const char *const cases[][2] = {
        {"-c a.cu -arch=all", "sm_80 sm_86 sm_90"},
        {"-c a.cu -arch=all-major", "sm_80 sm_90"},
        {"-c a.cu -arch=sm_75", "compute_75"},
        {"-c a.cu -arch=compute_80 -code=sm_80,sm_89,compute_80", "sm_80 compute_80"},
        {"-c a.cu -arch=sm_90 -gencode=arch=compute_120,code=sm_120", "sm_90 compute_90"},
        {"-c a.cu -arch=sm_90", "nothing to drop"},
        {"-c a.cu", "nothing to drop"},
        {"-c a.cu -arch=sm_120", "no group can use any of it"},
        {"-ptx a.cu -arch=sm_75", "its output takes one architecture"},
    };
    ForcePlan plan = {targets_from_text("sm_80 sm_86 sm_90 compute_90"),
                      targets_from_text("sm_80 sm_86 sm_90"),
                      FORCE_RULE_NARROW,
                      {13, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_case(cases[i][0], forced(cases[i][0], &plan), cases[i][1]);
}

RUN(cmocka_unit_test(every_spelling_is_read), cmocka_unit_test(forcing_respects_intent),
    cmocka_unit_test(narrowing_keeps_what_each_gpu_would_choose))
