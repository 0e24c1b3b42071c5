#include "mcpvisor/document/parse.hpp"

#include "formats.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/base/unicode.hpp"

namespace mcpvisor::document {
namespace {

bool is_utf16(std::string_view bytes) {
    return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
}

std::string as_utf8(const std::string& bytes) {
    auto text = is_utf16(bytes) ? utf16_to_utf8(bytes) : bytes;
    if (!text) {
        throw Error("its UTF-16 can't be decoded", "save it as UTF-8");
    }
    return std::move(*text);
}

/// A tool that doesn't know of the byte-order mark may add a second.
std::size_t marks_length(std::string_view saved) {
    constexpr std::string_view mark = "\uFEFF";
    std::size_t length = 0;
    while (saved.substr(length).starts_with(mark)) {
        length += mark.size();
    }
    return length;
}

/// Where the next byte of the parsed text was saved.
std::size_t step(const std::string& saved, std::size_t at) {
    return at + (saved[at] == '\r' && saved[at + 1] == '\n' ? 2 : 1);
}

std::string line_end_near(const std::string& saved, std::size_t at) {
    auto end = saved.find_first_of("\r\n", at);
    end = end == std::string::npos ? saved.find_first_of("\r\n") : end;
    return end == std::string::npos ? "\n" : saved.substr(end, step(saved, end) - end);
}

}  // namespace

Source::Source(std::string bytes) : bytes_(std::move(bytes)) {
    const auto saved = as_utf8(bytes_);
    if (saved.find('\0') != std::string::npos) {
        throw Error("it holds NUL bytes, so it is binary or in a wide encoding",
                    "save it as UTF-8");
    }
    text_.reserve(saved.size());
    for (auto at = marks_length(saved); at < saved.size(); at = step(saved, at)) {
        text_ += saved[at] == '\r' ? '\n' : saved[at];
    }
}

Source Source::with(const Splices& splices) const {
    const auto saved = as_utf8(bytes_);
    std::size_t in_text = 0;
    std::size_t in_saved = marks_length(saved);
    const auto advance_to = [&](std::size_t offset) {
        for (; in_text < offset; ++in_text) {
            in_saved = step(saved, in_saved);
        }
        return in_saved;
    };

    std::string result;
    std::size_t copied = 0;
    for (const auto& [span, text] : splices) {
        result.append(saved, copied, advance_to(span.begin) - copied);
        for (const char letter : text) {
            result += letter == '\n' ? line_end_near(saved, in_saved) : std::string(1, letter);
        }
        copied = advance_to(span.end);
    }
    result.append(saved, copied);
    const auto order = bytes_.starts_with('\xFE') ? std::endian::big : std::endian::little;
    return Source(is_utf16(bytes_) ? utf8_to_utf16(result, order) : result);
}

bool is_toml(std::string_view file) {
    return contains(lowercase(path::name(file)), ".toml");
}

Document parse(const std::string& file, const std::string& text, std::vector<Problem>& warnings) {
    return {file, is_toml(file) ? parse_toml(text, file) : parse_json(text, file, warnings), text};
}

Document parse_or_empty(const std::string& file, std::string bytes) {
    try {
        std::vector<Problem> ignored;
        return parse(file, Source(std::move(bytes)).text(), ignored);
    } catch (const Error&) {
        return {file, {}};
    }
}

}  // namespace mcpvisor::document
