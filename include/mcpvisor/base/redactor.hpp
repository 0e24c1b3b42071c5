#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>

#include "mcpvisor/base/text.hpp"

namespace mcpvisor {

/// Learns a server's secrets from how it is launched, and masks them wherever they turn up.
class Redactor {
public:
    static constexpr std::string_view mask = "***";

    /// Of the hexadecimal secrets that mcpvisor makes.
    static constexpr std::size_t own_secret_digits = 48;

    /// A value that the user configured. It is secret unless it is short or plainly harmless.
    void learn_configured(std::string_view name, std::string_view value);
    /// Inherited variables: those named like a secret, and credentials in URLs.
    void learn_inherited(const Environment& environment);
    /// `--token X`, `--token=X`, `TOKEN=X`, `Authorization: Bearer X`, and credentials in URLs.
    void learn_arguments(const Strings& arguments);

    /// Words that have the shape of a key, for where no name tells.
    void learn_keys_in(std::string_view text);
    void learn_all(const Redactor& other);

    /// Masks what was learnt, the password of any URL, and secrets of our own making.
    std::string redact(std::string_view text) const;

    /// Masked and `printable`, which can join the halves of a secret by dropping a colour code.
    std::string show(std::string_view text) const { return redact(printable(redact(text))); }

    /// Like `redact`, for the start of a longer text: a secret that the cut split is masked too.
    std::string redact_head(std::string_view text) const;

private:
    void learn(std::string_view secret, std::size_t shortest);
    void learn_named(std::string_view name, std::string_view value);
    void learn_word(std::string_view previous, std::string_view word);
    void learn_url(std::string_view text);

    std::set<std::string> secrets_;
};

}  // namespace mcpvisor
