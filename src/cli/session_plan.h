// The steps of a session that concern its consumer.
#pragma once

#include "cli/session.h"

// The consumer that reads the list, at the release of its package that is stated or else installed.
Consumer session_reader_as_installed(Session *session, const Consumer *reader);
