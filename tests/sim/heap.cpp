#include "heap.hpp"

#include <cstdlib>
#include <new>

namespace {

std::size_t freed_so_far = 0;

}  // namespace

std::size_t mcpvisor::sim::blocks_freed() {
    return freed_so_far;
}

// Never inlined, or g++ takes the pair for a mismatch of new and free.
[[gnu::noinline]] void* operator new(std::size_t size) {
    void* block = std::malloc(size == 0 ? 1 : size);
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
