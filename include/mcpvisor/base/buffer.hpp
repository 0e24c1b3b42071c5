#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "mcpvisor/base/pinned.hpp"

namespace mcpvisor {

/// Text in pieces, so that it can be written out without being joined first.
using Pieces = std::span<const std::string_view>;

std::size_t size_of(Pieces pieces);
std::string concatenate(Pieces pieces);

/// A queue of bytes. It grows without copying where the allocator can, and gives a large block
/// back once it is empty.
class Buffer : Pinned {
public:
    Buffer() = default;
    ~Buffer();

    void append(std::string_view bytes) { append(Pieces{}, bytes); }
    void append(Pieces pieces, std::string_view last);
    void consume(std::size_t count);
    void clear();

    std::string_view view() const { return {block_ + begin_, size()}; }
    std::size_t size() const { return end_ - begin_; }
    bool empty() const { return begin_ == end_; }

private:
    void make_room(std::size_t count);

    char* block_ = nullptr;
    std::size_t capacity_ = 0;
    std::size_t begin_ = 0;
    std::size_t end_ = 0;
};

}  // namespace mcpvisor
