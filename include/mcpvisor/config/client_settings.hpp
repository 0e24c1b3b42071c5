#pragma once

#include "mcpvisor/config/locations.hpp"  // which has taken this header in
