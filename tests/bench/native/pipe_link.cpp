#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <array>

#include "link.hpp"
#include "posix.hpp"

namespace bench {
namespace {

/// The reading end, then the writing end.
std::pair<Fd, Fd> make_pipe() {
    std::array<int, 2> ends{};
    checked(pipe2(ends.data(), O_CLOEXEC), "pipe2");
    return {Fd(ends[0]), Fd(ends[1])};
}

class PipeLink : public Link {
public:
    explicit PipeLink(char** command) {
        auto [its_input, to] = make_pipe();
        auto [from, its_output] = make_pipe();
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, its_input.get(), STDIN_FILENO);
        posix_spawn_file_actions_adddup2(&actions, its_output.get(), STDOUT_FILENO);
        errno = posix_spawn(&pid_, command[0], &actions, nullptr, command, environ);
        checked(-errno, command[0]);
        posix_spawn_file_actions_destroy(&actions);
        to_ = std::move(to);
        from_ = std::move(from);
    }

    ~PipeLink() override {
        to_ = Fd();
        // Whatever it still says is read, so that it neither blocks nor finds its output closed.
        std::array<char, 4096> unwanted{};
        while (read(from_.get(), unwanted.data(), unwanted.size()) > 0) {
        }
        waitpid(pid_, nullptr, 0);
    }

    void request(std::string_view message) override { output_.append(message) += '\n'; }
    void notify(std::string_view message) override { request(message); }

    void flush() override {
        write_all(to_.get(), output_);
        output_.clear();
    }

    void receive(std::vector<std::string_view>& messages) override {
        if (!input_.fill(from_.get())) {
            throw std::runtime_error("the server's output ended");
        }
        for (std::string_view line; input_.next(line);) {
            messages.push_back(line);
        }
    }

    pid_t pid() const override { return pid_; }

private:
    pid_t pid_ = 0;
    Fd to_;
    Fd from_;
    std::string output_;
    LineReader input_;
};

}  // namespace

std::unique_ptr<Link> link_by_pipes(char** command) {
    return std::make_unique<PipeLink>(command);
}

}  // namespace bench
