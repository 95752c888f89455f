#include "archive/members.h"

#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

Members *members_create(const MemberFormat *format, size_t size) {
    Members *members = heap_resize(NULL, size);
    memset(members, 0, size);
    members->format = format;
    return members;
}

bool members_next(Members *members, Member *member) {
    *member = (Member){0};
    if (members->fault.kind != FAULT_NONE)
        return false;
    return members->format->next(members, member);
}

bool members_open(Members *members, Contents *contents) {
    *contents = (Contents){0};
    return members->format->open(members, contents);
}

Fault members_close(Members *members) {
    Fault fault = members->fault;
    if (members->format->close)
        members->format->close(members);
    free(members);
    return fault;
}
