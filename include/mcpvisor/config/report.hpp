#pragma once

#include "mcpvisor/config/load.hpp"  // which has taken this header in
