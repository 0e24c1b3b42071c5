#pragma once

#include "mcpvisor/config/arguments.hpp"  // which has taken this header in
