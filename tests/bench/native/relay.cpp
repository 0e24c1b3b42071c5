// The least that a relay on epoll can do: one wait, one read and one write for each message.
// Usage: bench-relay COMMAND...

#include <sys/epoll.h>
#include <sys/wait.h>

#include <cstdio>

#include "child.hpp"

namespace bench {
namespace {

void copy_until_end(const Child& child) {
    const Fd poller(checked(epoll_create1(EPOLL_CLOEXEC), "epoll_create1"));
    for (const int source : {STDIN_FILENO, child.from.get()}) {
        epoll_event wanted{EPOLLIN, {.fd = source}};
        checked(epoll_ctl(poller.get(), EPOLL_CTL_ADD, source, &wanted), "epoll_ctl");
    }
    std::array<char, 65'536> chunk{};
    while (true) {
        epoll_event ready{};
        checked(epoll_wait(poller.get(), &ready, 1, -1), "epoll_wait");
        const std::size_t count = checked(read(ready.data.fd, chunk.data(), chunk.size()), "read");
        if (count == 0) {
            return;
        }
        write_all(ready.data.fd == STDIN_FILENO ? child.to.get() : STDOUT_FILENO,
                  {chunk.data(), count});
    }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
    if (argc < 2) {
        std::fputs("Usage: bench-relay COMMAND...\n", stderr);
        return 2;
    }
    bench::copy_until_end(bench::spawn(argv + 1));
    wait(nullptr);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "bench-relay: %s\n", error.what());
    return 1;
}
