#pragma once

#include "mcpvisor/watch/plan.hpp"  // which has taken this header in
