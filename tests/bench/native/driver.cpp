// The client of the benchmarks. It takes an order from each line of stdin, and prints its figures
// as a line of JSON, so that one session can take many turns between those of others.

#include <array>
#include <csignal>
#include <cstdio>

#include "posix.hpp"
#include "workloads.hpp"

namespace bench {
namespace {

constexpr const char* usage = R"(Usage: bench-driver stdio PROGRAM_PATH [ARGUMENT]...
       bench-driver http PORT TOKEN

Orders, of which the first must be launch:
  launch | ping CALLS | probe | flood WINDOW CALLS MILLISECONDS | large CALLS
  save FILE STAMP | save-and-restart FILE STAMP | hold CALLS | release
An empty line ends a probe.
)";

constexpr unsigned seconds_for_an_order = 120;

void give_up(int /*signal*/) {
    constexpr std::string_view text = "bench-driver: no answer in time\n";
    [[maybe_unused]] const auto written = write(STDERR_FILENO, text.data(), text.size());
    _exit(1);
}

std::vector<std::string> split_words(std::string_view line) {
    std::vector<std::string> words;
    while (!line.empty()) {
        const auto& word = words.emplace_back(line.substr(0, line.find_first_of(" \n")));
        line.remove_prefix(std::min(word.size() + 1, line.size()));
    }
    return words;
}

Figures obey(Workloads& workloads, const std::vector<std::string>& words) {
    const auto number = [&](std::size_t index) { return std::stoul(words.at(index)); };
    const std::string& order = words.at(0);
    if (order == "launch") {
        return workloads.launch();
    }
    if (order == "ping") {
        return workloads.ping(number(1));
    }
    if (order == "probe") {
        return workloads.probe();
    }
    if (order == "flood") {
        return workloads.flood(number(1), number(2), std::chrono::milliseconds(number(3)));
    }
    if (order == "large") {
        return workloads.fetch_large(number(1));
    }
    if (order == "save" || order == "save-and-restart") {
        return workloads.save(words.at(1), words.at(2), order != "save");
    }
    if (order == "hold") {
        return workloads.hold(number(1));
    }
    if (order == "release") {
        return workloads.release();
    }
    throw std::runtime_error("there is no order '" + order + "'");
}

void print_figures(const Figures& figures) {
    const char* separator = "{";
    for (const auto& [name, value] : figures) {
        std::printf(R"(%s"%s":%.10g)", std::exchange(separator, ","), name, value);
    }
    std::puts("}");
    std::fflush(stdout);
}

void take_orders(Workloads workloads) {
    // Unbuffered, so that a probe sees the line that ends it.
    std::setvbuf(stdin, nullptr, _IONBF, 0);
    std::signal(SIGALRM, give_up);
    for (std::array<char, 4096> line{}; std::fgets(line.data(), line.size(), stdin) != nullptr;) {
        if (line[0] != '\n') {
            alarm(seconds_for_an_order);
            const Figures figures = obey(workloads, split_words(line.data()));
            workloads.rest();
            alarm(0);
            print_figures(figures);
        }
    }
    alarm(seconds_for_an_order);  // for the server's exit
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
    using namespace bench;
    const std::string_view transport = argc > 2 ? argv[1] : "";
    if (transport == "stdio") {
        take_orders(Workloads([=] { return link_by_pipes(argv + 2); }));
    } else if (transport == "http" && argc == 4) {
        take_orders(Workloads([=] { return link_by_http(std::stoi(argv[2]), argv[3]); }));
    } else {
        std::fputs(usage, stderr);
        return 2;
    }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "bench-driver: %s\n", error.what());
    return 1;
}
