#include <fmt/core.h>

#include <cstdio>
#include <exception>
#include <optional>
#include <span>
#include <string_view>

#include "mcpvisor/base/text.hpp"
#include "scenario.hpp"

namespace {

struct Options {
    std::uint64_t from = 1;
    std::uint64_t seeds = 3000;
    bool traces = false;
};

std::optional<Options> parse(std::span<char*> words) {
    Options options;
    for (std::size_t at = 1; at < words.size(); ++at) {
        const std::string_view flag = words[at];
        if (flag == "--trace") {
            options.traces = true;
            continue;
        }
        const auto number =
            mcpvisor::parse_integer<std::uint64_t>(++at < words.size() ? words[at] : "");
        if (number && flag == "--seeds") {
            options.seeds = *number;
        } else if (number && (flag == "--from" || flag == "--seed")) {
            options.from = *number;
            options.seeds = flag == "--seed" ? 1 : options.seeds;
        } else {
            return std::nullopt;
        }
    }
    return options;
}

}  // namespace

int main(int argc, char** argv) {
    const auto options = parse({argv, argv + argc});
    if (!options) {
        std::fputs("usage: sim [--seeds N] [--from S]\n       sim --seed S [--trace]\n", stderr);
        return 2;
    }
    constexpr std::uint64_t most_shown = 20;
    std::uint64_t failed = 0;
    for (std::uint64_t count = 0; count < options->seeds; ++count) {
        const auto seed = options->from + count;
        try {
            mcpvisor::sim::play(seed, options->traces);
        } catch (const std::exception& violation) {
            if (++failed <= most_shown) {
                fmt::print("{} (replay with --seed {} --trace)\n", violation.what(), seed);
            }
        }
    }
    fmt::print("{} passed, {} failed\n", options->seeds - failed, failed);
    return failed == 0 ? 0 : 1;
}
