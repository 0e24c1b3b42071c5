#include <sys/wait.h>

#include <array>

#include "child.hpp"
#include "link.hpp"
#include "posix.hpp"

namespace bench {
namespace {

class PipeLink : public Link {
public:
    explicit PipeLink(char** command) : child_(spawn(command)) {}

    ~PipeLink() override {
        child_.to = Fd();
        // Whatever it still says is read, so that it neither blocks nor finds its output closed.
        std::array<char, 4096> unwanted{};
        while (read(child_.from.get(), unwanted.data(), unwanted.size()) > 0) {
        }
        waitpid(child_.pid, nullptr, 0);
    }

    void request(std::string_view message) override { output_.append(message) += '\n'; }
    void notify(std::string_view message) override { request(message); }

    void flush() override {
        write_all(child_.to.get(), output_);
        output_.clear();
    }

    void receive(std::vector<std::string_view>& messages) override {
        if (!input_.fill(child_.from.get())) {
            throw std::runtime_error("the server's output ended");
        }
        for (std::string_view line; input_.next(line);) {
            messages.push_back(line);
        }
    }

    pid_t pid() const override { return child_.pid; }

private:
    Child child_;
    std::string output_;
    LineReader input_;
};

}  // namespace

std::unique_ptr<Link> link_by_pipes(char** command) {
    return std::make_unique<PipeLink>(command);
}

}  // namespace bench
