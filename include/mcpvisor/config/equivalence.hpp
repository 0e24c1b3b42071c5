#pragma once

#include "mcpvisor/config/environment.hpp"  // which has taken this header in
