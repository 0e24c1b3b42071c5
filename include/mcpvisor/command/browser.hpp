#pragma once

#include "mcpvisor/command/running.hpp"  // which has taken this header in
