#include "mcpvisor/base/error.hpp"

#include <algorithm>

namespace mcpvisor {

Failure Error::failure() const {
    const std::string text = what();
    return {text.substr(0, cause_size_), text.substr(std::min(text.size(), cause_size_ + 2))};
}

}  // namespace mcpvisor
