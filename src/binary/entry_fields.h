#pragma once

// The header of an entry. A longer one goes on with text, such as the options of ptxas.
enum {
    FIELD_KIND = 0,
    FIELD_HEADER_SIZE = 4,
    FIELD_PAYLOAD_SIZE = 8,
    FIELD_PACKED_SIZE = 16,
    FIELD_OPTIONS_OFFSET = 20,
    FIELD_MINOR_VERSION = 24,
    FIELD_MAJOR_VERSION = 26,
    FIELD_ARCHITECTURE = 28,
    FIELD_IDENTIFIER_OFFSET = 32,
    FIELD_IDENTIFIER_SIZE = 36,
    FIELD_FLAGS = 40,
    FIELD_UNPACKED_SIZE = 56,
    SHORTEST_HEADER = 64,
};
