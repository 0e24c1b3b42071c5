#include "mcpvisor/base/error.hpp"

#include <algorithm>
#include <system_error>

namespace mcpvisor {

Failure Error::failure() const {
    const std::string text = what();
    return {text.substr(0, cause_size_), text.substr(std::min(text.size(), cause_size_ + 2))};
}

std::string describe_errno(int code) {
    return std::generic_category().message(code);
}

}  // namespace mcpvisor
