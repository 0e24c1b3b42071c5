#pragma once

#include <string>
#include <string_view>

#include "mcpvisor/base/redactor.hpp"
#include "tree.hpp"

namespace mcpvisor::config {

/// The secrets anywhere in a file, those of remote servers and of the client's own settings too.
Redactor secrets_in(const Field& root);

/// The text with the secrets in its values masked, however they are escaped, and all that its
/// comments quote. Every line keeps its number.
std::string masked_text(std::string_view text, const Field& root, const Redactor& secrets);

}  // namespace mcpvisor::config
