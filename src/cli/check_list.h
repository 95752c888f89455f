#pragma once

#include "cli/session.h"
#include "emit/page.h"

void check_list(Session *session, bool as_json, Page *page);
