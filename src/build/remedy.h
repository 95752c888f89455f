// Why a piece of a build did not get the plan, and what would give it the plan.
#pragma once

#include "build/verdict.h"

const char *remedy_for(const Piece *piece, const Built *built, const BuildIntent *intent);
