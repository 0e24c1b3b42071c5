#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "mcpvisor/base/text.hpp"

namespace mcpvisor::secrets {

/// The secrets in how a server is launched.
struct Secrets {
    /// A value that the user configured. It is secret unless it is short or plainly harmless.
    void learn_configured(std::string_view name, std::string_view value);
    /// Inherited variables: those named like a secret, and credentials in URLs.
    void learn_inherited(const Environment& variables);
    /// `--token X`, `--token=X`, `TOKEN=X`, `Authorization: Bearer X`, credentials in URLs, and the
    /// variables of `env` or `-e`. An argument may be a shell's script, or JSON.
    void learn_arguments(const Strings& arguments);
    /// A line of a config file: as an argument, as `name: value` or `name = value`, and any token.
    void learn_line(std::string_view line);
    /// Each `NAME=VALUE` in prose whose name is a secret's. "token: missing" is left readable.
    void learn_assignments(std::string_view text);
    /// Words that have the shape of a key, for where no name tells.
    void learn_keys_in(std::string_view text);
    void learn_all(const Secrets& other);

    std::set<std::string> named;  ///< by a variable, a flag or their place in a URL
    /// Only configured, or shaped like a key, as the parts of a login link also are.
    std::set<std::string> suspected;
};

/// Whether a variable may say who the user is to a server: by its name, or as it holds a password
/// or a token. An id that only tells one session from another doesn't, and nor does a socket.
bool is_credential(std::string_view name, std::string_view value);

/// Masks a server's secrets wherever they turn up.
class Redactor : public Secrets {
public:
    static constexpr std::string_view mask = "***";

    /// Of the hexadecimal secrets that mcpvisor makes.
    static constexpr std::size_t own_secret_digits = 48;

    /// Masks what was learnt, the password and tokens of any URL, and secrets of our own making,
    /// however they are escaped with backslashes. A login link stays fit to open.
    std::string redact(std::string_view text) const;

    /// Whether it holds what was learnt, as opposed to what only looks like a secret. A placeholder
    /// doesn't count.
    bool knows_secret_in(std::string_view text) const;
    /// Masked and `printable`, which can join the halves of a secret by dropping a colour code.
    std::string show(std::string_view text) const { return redact(printable(redact(text))); }

    /// Like `redact`, for the start of a longer text: a secret that the cut split is masked too.
    std::string redact_head(std::string_view text) const;
};

/// Masks one printable line after another, and also the pieces of a secret that a logger has
/// wrapped or shortened.
class LineRedactor {
public:
    explicit LineRedactor(const Redactor& redactor) : redactor_(redactor) {}

    /// `is_cut`: it is only the start of a line.
    std::string next(std::string_view line, bool is_cut = false);
    /// For the start of the line that is to come next.
    std::string peek(std::string_view head) const { return LineRedactor(*this).next(head, true); }

private:
    const Redactor& redactor_;
    Secrets learnt_;                  ///< what `keys_` was made from
    std::string keys_;                ///< those whose pieces count, each between line feeds
    std::vector<std::size_t> rests_;  ///< where in `keys_` the last line may have broken off
};

}  // namespace mcpvisor::secrets
