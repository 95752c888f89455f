// A former name, kept until its caller has switched.
#pragma once

#include "consumer/nvcc.h"

#define list_gencode_words gencode_words
