// Command lines as Windows has them.
#pragma once

// The line in the quoting of a POSIX shell, and with "/" between folders.
const char *windows_line_as_posix(const char *line);
