#include "mcpvisor/base/buffer.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

#include "mcpvisor/base/units.hpp"

namespace mcpvisor {

std::size_t size_of(Pieces pieces) {
    std::size_t size = 0;
    for (const auto piece : pieces) {
        size += piece.size();
    }
    return size;
}

std::string concatenate(Pieces pieces) {
    std::string text;
    text.reserve(size_of(pieces));
    for (const auto piece : pieces) {
        text += piece;
    }
    return text;
}

Buffer::~Buffer() {
    std::free(block_);
}

void Buffer::append(Pieces pieces, std::string_view last) {
    const auto count = size_of(pieces) + last.size();
    if (count > capacity_ - end_) {
        make_room(count);
    }
    char* next = block_ + end_;
    for (const auto piece : pieces) {
        next = std::copy_n(piece.data(), piece.size(), next);
    }
    std::copy_n(last.data(), last.size(), next);
    end_ += count;
}

void Buffer::consume(std::size_t count) {
    begin_ += count;
    if (empty()) {
        clear();
    }
}

void Buffer::clear() {
    constexpr std::size_t largest_kept = 128 * kib;
    begin_ = end_ = 0;
    if (capacity_ > largest_kept) {
        std::free(block_);
        block_ = nullptr;
        capacity_ = 0;
    }
}

void Buffer::make_room(std::size_t count) {
    // Sliding down is paid for by the bytes consumed, so the whole stays linear.
    if (begin_ > 0 && begin_ >= size()) {
        std::memmove(block_, block_ + begin_, size());
        end_ -= begin_;
        begin_ = 0;
    }
    if (count <= capacity_ - end_) {
        return;
    }
    const auto capacity = std::max({end_ + count, 2 * capacity_, std::size_t{256}});
    auto* const block = static_cast<char*>(std::realloc(block_, capacity));
    if (block == nullptr) {
        throw std::bad_alloc();
    }
    block_ = block;
    capacity_ = capacity;
}

}  // namespace mcpvisor
