// Stands in for Microsoft's compiler as far as the real nvcc needs one to assemble PTX: it answers
// the file of macros that nvcc has it preprocess.
#include <stdio.h>

int main(void) {
    puts("__NV_CPLUSPLUS 199711L");
    puts("__NV_X86_64__");
    puts("__NV_MSC_VER 1940");
    puts("__NV_MSVC_LANG 201703L");
    puts("__NV_MSC_FULL_VER 194033811");
    return 0;
}
