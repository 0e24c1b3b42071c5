#pragma once

#include "mcpvisor/config/entry.hpp"  // which has taken this header in
