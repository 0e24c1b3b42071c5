#pragma once

#include "mcpvisor/config/target.hpp"  // which has taken this header in
