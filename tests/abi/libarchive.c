// Compiles only if each function of libarchive is declared as the real headers declare it.
#include "read/archive/libarchive_abi.h"

#include <archive.h>
#include <archive_entry.h>

// NOLINTBEGIN(bugprone-macro-parentheses): these are parts of a type
#define HAS_TYPE(name, result, parameters) _Generic(&name, result(*) parameters : 1, default : 0)
// NOLINTEND(bugprone-macro-parentheses)
#define COMPARE(required, result, name, parameters)                                                \
    _Static_assert(HAS_TYPE(name, result, parameters), #name);
#define SAME(ours, real) _Static_assert((ours) == (real), #ours)

_Static_assert(!HAS_TYPE(archive_entry_size, int, (struct archive_entry *)), "it can fail");

LIBARCHIVE_FUNCTIONS(COMPARE)

SAME(ABI_ARCHIVE_EOF, ARCHIVE_EOF);
SAME(ABI_ARCHIVE_OK, ARCHIVE_OK);
SAME(ABI_ARCHIVE_WARN, ARCHIVE_WARN);
SAME(ABI_ARCHIVE_FILTER_NONE, ARCHIVE_FILTER_NONE);
SAME(ABI_ENTRY_TYPE_MASK, AE_IFMT);
SAME(ABI_ENTRY_FILE, AE_IFREG);
SAME(ABI_ENTRY_LINK, AE_IFLNK);
SAME(ABI_ENTRY_FOLDER, AE_IFDIR);
