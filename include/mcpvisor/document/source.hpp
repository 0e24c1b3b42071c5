#pragma once

#include "mcpvisor/document/parse.hpp"  // which has taken this header in
