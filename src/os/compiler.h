// Checks that only some compilers offer. With the others they stand for nothing.
#pragma once

#if defined(__MINGW32__) && !defined(__clang__)
// The plain "printf" means Microsoft's old formats here, which lack %zu.
#define PRINTF_LIKE(format_index, first_argument)                                                  \
    __attribute__((format(gnu_printf, format_index, first_argument)))
#define ENDS_WITH_NULL __attribute__((sentinel))
#elif defined(__GNUC__)
#define PRINTF_LIKE(format_index, first_argument)                                                  \
    __attribute__((format(printf, format_index, first_argument)))
#define ENDS_WITH_NULL __attribute__((sentinel))
#else
#define PRINTF_LIKE(format_index, first_argument)
#define ENDS_WITH_NULL
#endif
