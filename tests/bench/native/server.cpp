// An MCP server that costs next to nothing. Usage: bench-server STAMP_FILE
//
// The file stands for its code: it is read once, and every tool's answer starts with its stamp.

#include <fcntl.h>

#include <cstdio>
#include <vector>

#include "fields.hpp"
#include "posix.hpp"

namespace bench {
namespace {

constexpr std::string_view tools =
    R"({"tools":[{"name":"small","inputSchema":{"type":"object"}},)"
    R"({"name":"large","description":"4 MiB of text","inputSchema":{"type":"object"}},)"
    R"({"name":"hold","description":"Waits for release","inputSchema":{"type":"object"}},)"
    R"({"name":"release","inputSchema":{"type":"object"}}]})";

/// Like a file that a tool has read: prose and code, with an escape in about every 30 bytes.
std::string make_large_text() {
    constexpr std::string_view passage =
        R"(## Reading the forecast\n\nThe service gives one record for each hour of the day, )"
        R"(and a station that has\nnothing to report is left out. Zürich → 12 °C, \"light )"
        R"(rain\", wind from the west.\n\nexport function summarise(records, options = {}) {\n)"
        R"(\tconst warm = records.filter((record) => record.celsius > options.threshold);\n)"
        R"(\treturn { count: warm.length, names: warm.map(nameOf).join(\"\\n\") };\n}\n\n)"
        R"(Records older than a week are moved to the archive, where they can still be found )"
        R"(by\nstation and date, though no longer by the text of their remarks.\n\n)";
    std::string text;
    for (unsigned section = 1; text.size() < large_size; ++section) {
        text.append(std::to_string(section * section)).append(passage);
    }
    return text;
}

class Server {
public:
    explicit Server(std::string_view stamp)
        : opening_(R"({"result":{"content":[{"type":"text","text":")" + std::string(stamp) + " ") {}

    void take(std::string_view message) {
        const auto id = id_of(message);
        const auto method = between(message, R"("method":")", '"');
        if (id.empty() || method.empty()) {
            return;
        }
        if (method == "tools/call") {
            call(between(message, R"("name":")", '"'), id);
            return;
        }
        if (method == "initialize") {
            output_.append(R"({"result":{"protocolVersion":")")
                .append(between(message, R"("protocolVersion":")", '"'))
                .append(R"(","capabilities":{"tools":{}},)")
                .append(R"("serverInfo":{"name":"bench","version":"1"}})");
        } else if (method == "tools/list") {
            output_.append(R"({"result":)").append(tools);
        } else if (method == "ping") {
            output_.append(R"({"result":{})");
        } else {
            output_.append(R"({"error":{"code":-32601,"message":"Method not found"})");
        }
        finish(id);
    }

    void flush() {
        write_all(STDOUT_FILENO, output_);
        output_.clear();
    }

private:
    void call(std::string_view tool, std::string_view id) {
        if (tool == "hold") {
            held_.emplace_back(id);
            return;
        }
        if (tool == "release") {
            for (const auto& held : std::exchange(held_, {})) {
                call("small", held);
            }
        }
        output_.append(opening_);
        if (tool == "large") {
            static const std::string text = make_large_text();
            flush();
            write_all(STDOUT_FILENO, text);
        }
        output_.append(R"(done"}]})");
        finish(id);
    }

    /// The id comes last, as from the TypeScript SDK, so a relay must get past the payload for it.
    void finish(std::string_view id) {
        output_.append(R"(,"jsonrpc":"2.0","id":)").append(id).append("}\n");
    }

    std::string opening_;
    std::string output_;
    std::vector<std::string> held_;
};

std::string read_stamp(const char* path) {
    const Fd file(checked(open(path, O_RDONLY), path));
    LineReader reader;
    std::string_view stamp;
    if (!reader.fill(file.get()) || !reader.next(stamp)) {
        throw std::runtime_error(std::string(path) + " has no line");
    }
    return std::string(stamp);
}

void serve(const char* stamp_file) {
    Server server(read_stamp(stamp_file));
    for (LineReader input; input.fill(STDIN_FILENO); server.flush()) {
        for (std::string_view line; input.next(line);) {
            server.take(line);
        }
    }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
    if (argc != 2) {
        std::fputs("Usage: bench-server STAMP_FILE\n", stderr);
        return 2;
    }
    bench::serve(argv[1]);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "bench-server: %s\n", error.what());
    return 1;
}
