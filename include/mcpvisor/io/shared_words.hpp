#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "mcpvisor/base/pinned.hpp"
#include "mcpvisor/io/files.hpp"

namespace mcpvisor::io {

/// A file as memory, which other processes may share. What is stored there outlasts `kill -9`, and
/// takes no system call. It is for the loop's thread alone, and holds no descriptor.
class SharedWords : Pinned {
public:
    using Words = std::span<std::atomic<std::uint64_t>>;

    /// The file is made for this user alone, or lengthened with zeros, if need be. If that can't be
    /// done, `use` fails.
    SharedWords(std::string path, std::size_t count);
    ~SharedWords();

    /// Returns what `work(words)` does, but false if the file can't take it, as when it has been
    /// cut short or the disk is full. Then it does so from now on.
    bool use(const auto& work) {
        if (is_lost_) {
            return false;
        }
        in_use = this;
        std::atomic_signal_fence(std::memory_order_seq_cst);
        const bool is_done = work(words_);
        std::atomic_signal_fence(std::memory_order_seq_cst);
        in_use = nullptr;
        return is_done && !is_lost_;
    }

    /// Whether its path still leads to it, and it is whole. It asks the disk.
    bool is_in_place() const;

private:
    friend struct BusErrors;

    static inline SharedWords* in_use = nullptr;

    std::string path_;
    FileStatus::Identity identity_;
    Words words_;
    bool is_lost_ = true;
};

}  // namespace mcpvisor::io
