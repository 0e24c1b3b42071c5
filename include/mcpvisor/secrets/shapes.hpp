#pragma once

#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

// What a secret looks like, and what doesn't.
namespace mcpvisor::secrets::shapes {

/// From where to where in a text.
using Range = std::pair<std::size_t, std::size_t>;

bool is_secret_name(std::string_view name);
/// A client's id, an address or a scope, which OAuth shows to the user.
bool is_public_name(std::string_view name);
bool is_switch(std::string_view value);
/// A password that everybody knows from examples, and a word that any list may have.
bool is_placeholder(std::string_view value);
/// Paths and well-known settings, which an error message is useless without.
bool is_harmless(std::string_view value);
/// Base64url, whose - and _ cut it into runs too short to tell. It is known by its issuer's prefix,
/// or by changing between small letters, capitals and digits more often than any name does.
bool is_scrambled(std::string_view word);
/// A long run of letters and digits, a UUID, or the like.
bool looks_like_key(std::string_view word);
/// `NAME=VALUE`, as against the `x=1` of a script for `node -e`.
bool sets_variable(std::string_view word);

/// The password in curl's `-u USER:PASSWORD`, as against a container's user and group, or an
/// address.
std::string_view password_of_user(std::string_view previous, std::string_view word);
/// The password in a URL's `user:password@`, where it has a slash that should have been escaped.
std::string_view password_with_slash(std::string_view after_scheme);
/// The password in Go's `user:password@tcp(host)/name` or `user:password@/name`.
std::string_view password_in_dsn(std::string_view text);
/// Where the credentials are in the URL whose "://" stands at `scheme_end`: the password, or the
/// whole user part if it has none, since that is how tokens are passed.
Range credentials_at(std::string_view text, std::size_t scheme_end);

/// The values of `code`, `access_token` and their like, in any query or fragment.
std::vector<Range> secret_parameters(std::string_view text);
/// What must stay as it is in each URL that has a `client_id`: its address and public parameters.
std::vector<Range> login_link_parts(std::string_view text);

}  // namespace mcpvisor::secrets::shapes
