#pragma once

#include "commands/commands.h"
