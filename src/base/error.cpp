#include "mcpvisor/base/error.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mcpvisor/base/path.hpp"

namespace mcpvisor {

Failure Error::failure() const {
    const std::string text = what();
    return {text.substr(0, cause_size_), text.substr(std::min(text.size(), cause_size_ + 2))};
}

void throw_broken_invariant(const char* file, int line) {
    throw std::logic_error(fmt::format("a bug in mcpvisor, at {}:{}", path::name(file), line));
}

}  // namespace mcpvisor
