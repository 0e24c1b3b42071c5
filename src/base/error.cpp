#include "mcpvisor/base/error.hpp"

#include <system_error>

namespace mcpvisor {

std::string describe_errno(int code) {
    return std::generic_category().message(code);
}

}  // namespace mcpvisor
