#pragma once

#include "mcpvisor/command/target.hpp"  // which has taken this header in
