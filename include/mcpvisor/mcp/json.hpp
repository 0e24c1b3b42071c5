#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// JSON handled as text: values are views of the original bytes, and an edit changes nothing else.
//
// This is not a library's job because a relay must be no stricter than the programs at its ends.
// Structure is checked; the inside of strings is not, and NaN and Infinity count as numbers.
namespace mcpvisor::json {

/// Above what any parser at either end accepts by default.
inline constexpr std::size_t max_depth = 10'000;

/// Steps through JSON text. After the first fault, every step does nothing.
class Cursor {
public:
    explicit Cursor(std::string_view text) : text_(text) {}

    /// Passes over one value of any kind, and returns it.
    std::string_view value();

    /// Passes over an object and returns it. `visit(key)` must pass over each member's value.
    template <typename Visit>
    std::string_view object(Visit visit) {
        peek();
        const auto start = at_;
        if (expect('{') && !take('}')) {
            std::string unescaped;
            do {
                const auto name = key(unescaped);
                if (ok()) {
                    visit(name);
                }
            } while (take(','));
            expect('}');
        }
        return since(start);
    }

    /// The next byte that isn't white space; 0 at the end.
    char peek();
    bool take(char wanted);
    bool at_end() { return peek() == 0 && at_ == text_.size(); }
    bool ok() const { return ok_; }
    bool too_deep() const { return too_deep_; }

private:
    bool expect(char wanted);
    std::string_view key(std::string& unescaped);
    void skip_key();
    void skip_string();
    void skip_scalar();
    std::string_view since(std::size_t start) const;

    std::string_view text_;
    std::size_t at_ = 0;
    bool ok_ = true;
    bool too_deep_ = false;
};

using Path = std::initializer_list<std::string_view>;

/// A member's value; empty if there is none. Of duplicates the last counts, as in most parsers.
std::string_view member(std::string_view object, std::string_view key);
std::string_view find(std::string_view object, Path path);
std::vector<std::string_view> elements(std::string_view array);

/// A copy with the value at `path` replaced or added, along with any object on the way.
std::string with(std::string_view object, Path path, std::string_view value);

/// An object of the given members, less those whose value is empty.
std::string object(std::initializer_list<std::pair<std::string_view, std::string_view>> members);

std::string array(const std::vector<std::string>& elements);
std::string quote(std::string_view text);
/// The text that a string stands for; empty for any other value.
std::string unquote(std::string_view value);

/// The same, but any other value stands for itself.
std::string text_of(std::string_view value);

/// On one line, if it is JSON that any parser would take.
std::optional<std::string> strict(std::string_view text);
/// A well-formed value laid out over lines, for a person.
std::string indent(std::string_view value);

/// Whether two ids or tokens are the same value, however each is spelt: 7 and 7.0, "A" and
/// "\u0041".
bool same_scalar(std::string_view a, std::string_view b);

}  // namespace mcpvisor::json
