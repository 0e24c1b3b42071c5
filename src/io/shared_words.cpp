#include "mcpvisor/io/shared_words.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <utility>

namespace mcpvisor::io {

static_assert(std::atomic<std::uint64_t>::is_always_lock_free);

/// SIGBUS is how the system says that a mapped file can't be read or written.
struct BusErrors {
    static inline struct sigaction former{};

    static void catch_them() {
        static bool is_catching = false;
        if (!std::exchange(is_catching, true)) {
            struct sigaction action{};
            action.sa_sigaction = handle;
            action.sa_flags = SA_SIGINFO;
            sigaction(SIGBUS, &action, &former);
        }
    }

    /// Puts plain memory in the file's place, where the work that was cut off then goes on.
    static void handle(int number, siginfo_t* info, void* /*context*/) {
        SharedWords* const file = SharedWords::in_use;
        const auto words = file != nullptr ? file->words_ : SharedWords::Words{};
        if (file != nullptr && info->si_addr >= words.data() &&
            info->si_addr < words.data() + words.size() &&
            mmap(words.data(), words.size_bytes(), PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANON | MAP_FIXED, -1, 0) != MAP_FAILED) {
            file->is_lost_ = true;
            return;
        }
        sigaction(number, &former, nullptr);
        raise(number);
    }
};

SharedWords::SharedWords(std::string path, std::size_t count) : path_(std::move(path)) {
    const std::size_t size = count * sizeof(std::uint64_t);
    const Fd file(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK,
                       S_IRUSR | S_IWUSR));
    const auto status = status_of(file);
    if (status.kind != Disk::Kind::file ||
        (status.size < size && ftruncate(file.get(), static_cast<off_t>(size)) != 0)) {
        return;
    }
    void* const memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
    if (memory == MAP_FAILED) {
        return;
    }
    posix_madvise(memory, size, POSIX_MADV_RANDOM);  // or pages that nobody uses are read too
    BusErrors::catch_them();
    identity_ = status.identity;
    words_ = {static_cast<Words::pointer>(memory), count};
    is_lost_ = false;
}

SharedWords::~SharedWords() {
    if (!words_.empty()) {
        munmap(words_.data(), words_.size_bytes());
    }
}

bool SharedWords::is_in_place() const {
    const auto status = link_status_of(path_);
    return !is_lost_ && status.identity == identity_ && status.size >= words_.size_bytes();
}

}  // namespace mcpvisor::io
