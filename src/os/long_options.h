// Declares getopt_long, which is not part of standard C.
#pragma once

#include <getopt.h>
