#include "heap.hpp"

#include <cstdlib>
#include <new>

namespace {

std::size_t freed_so_far = 0;

}  // namespace

std::size_t mcpvisor::sim::blocks_freed() {
    return freed_so_far;
}

// A sanitizer's own forms must not be paired with ours, so each that shares a `delete` is here.
// Never inlined, or g++ sees a mismatch of `new` and `free`.
[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
    return std::malloc(size == 0 ? 1 : size);
}

[[gnu::noinline]] void* operator new(std::size_t size) {
    void* block = operator new(size, std::nothrow);
    if (block == nullptr) {
        throw std::bad_alloc();
    }
    return block;
}

[[gnu::noinline]] void operator delete(void* block) noexcept {
    freed_so_far += block == nullptr ? 0 : 1;
    std::free(block);
}

void operator delete(void* block, std::size_t /*size*/) noexcept {
    operator delete(block);
}
