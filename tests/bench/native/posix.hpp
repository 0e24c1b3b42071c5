#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace bench {

/// Passes on the result of a system call, or throws if it failed.
template <typename Result>
Result checked(Result result, const char* call) {
    if (result < 0) {
        throw std::runtime_error(std::string(call) + ": " + std::strerror(errno));
    }
    return result;
}

class Fd {
public:
    explicit Fd(int number = -1) : number_(number) {}
    Fd(Fd&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Fd& operator=(Fd&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Fd() {
        if (number_ >= 0) {
            close(number_);
        }
    }

    int get() const { return number_; }

private:
    int number_;
};

inline void write_all(int fd, std::string_view bytes) {
    while (!bytes.empty()) {
        bytes.remove_prefix(checked(write(fd, bytes.data(), bytes.size()), "write"));
    }
}

/// Reads lines in place, and looks at each byte once.
class LineReader {
public:
    /// One read, which ends the life of earlier lines. False at the end of input.
    bool fill(int fd) {
        if (start_ > 0) {
            std::memmove(bytes_.data(), &bytes_[start_], end_ - start_);
            end_ -= start_;
            searched_ -= std::exchange(start_, 0);
        }
        if (end_ == bytes_.size()) {
            bytes_.resize(2 * end_);
        }
        const auto count = checked(read(fd, &bytes_[end_], bytes_.size() - end_), "read");
        end_ += count;
        return count > 0;
    }

    bool next(std::string_view& line) {
        const std::string_view held(bytes_.data(), end_);
        const auto newline = held.find('\n', searched_);
        if (newline == std::string_view::npos) {
            searched_ = end_;
            return false;
        }
        line = held.substr(start_, newline - start_);
        start_ = searched_ = newline + 1;
        return true;
    }

private:
    std::string bytes_ = std::string(16384, '\0');
    std::size_t start_ = 0;
    std::size_t searched_ = 0;
    std::size_t end_ = 0;
};

}  // namespace bench
