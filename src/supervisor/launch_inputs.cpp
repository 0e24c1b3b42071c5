#include "launch_inputs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/package.hpp"
#include "mcpvisor/config/environment.hpp"
#include "mcpvisor/config/target.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/secrets/redactor.hpp"
#include "mcpvisor/secrets/shapes.hpp"

namespace mcpvisor::supervisor {
namespace {

using InputKind = policy::Input::Kind;

/// A file beyond this goes by its time, which a new checkout doesn't share.
constexpr std::size_t largest_read = 256 * kib;
/// A file beyond this is data, and isn't searched for secrets.
constexpr std::size_t largest_config = 16 * kib;
constexpr std::size_t most_named_files = 64;

/// A folder, or a file that is missing, goes by its name.
Digest digest_of_file(const std::string& file, Digest before = {}) {
    const auto status = io::status_of(file);
    if (status.kind != Disk::Kind::file) {
        return digest_of(path::name(file), before);
    }
    return digest_of(status.size <= largest_read
                         ? io::read_file(file, largest_read).value_or("")
                         : fmt::format("{} {} {}", status.identity.number, status.size,
                                       status.modified.time_since_epoch().count()),
                     before);
}

/// Enough to tell that a value has changed, and too little to tell what it is.
Digest cut_to(unsigned bits, Digest digest) {
    return Digest{static_cast<std::uint64_t>(digest) >> (64 - bits)};
}

/// Each has a short digest, to be named by. One of them all together tells launches apart.
void add_secret(std::string name, Digest digest, policy::Inputs& inputs) {
    Digest& all = inputs[{InputKind::secret}];
    all = digest_of(name + to_string(digest), all);
    inputs[{InputKind::secret, std::move(name)}] = cut_to(16, digest);
}

/// `--env-file`, `.env.local`, `credentials.json`
bool suggests_secrets(std::string_view word) {
    const auto name = path::name(word);
    const auto parts = split(name, "-_.=");
    return secrets::shapes::is_secret_name(name.substr(0, name.find('='))) ||
           std::ranges::find(parts, "env") != parts.end();
}

/// Those that are named, and in a file that is `all_secret` also those that only look it.
secrets::Secrets secrets_in(const std::string& file, bool all_secret) {
    const auto text = io::read_file(file, largest_config).value_or("");
    secrets::Secrets found;
    // The ids in a log change with each start, and the server never reads them.
    if (text.size() < largest_config && !file.ends_with(".log")) {
        for (const auto line : split(text, "\r\n")) {
            found.learn_line(line);
        }
        found.suspected.clear();
        found.learn_keys_in(all_secret ? std::string_view(text) : "");
    }
    return found;
}

/// `--flag=` and its value; or nothing, and the word.
std::pair<std::string_view, std::string_view> cut_at_sign(std::string_view word) {
    const auto sign = word.starts_with('-') ? word.find('=') + 1 : 0;
    return {word.substr(0, sign), word.substr(sign)};
}

}  // namespace

LaunchInputs::LaunchInputs(const config::Definition& definition, bool is_watched)
    : definition_(definition),
      launch_(config::command_of(definition, io::real_disk())),
      is_watched_(is_watched) {}

Digest LaunchInputs::command(const config::Definition& definition) {
    Digest digest{};
    for (const auto& word : definition.words()) {
        const auto [flag, value] = cut_at_sign(word);
        // A client may have put its workspace there.
        const bool is_in_folder = path::is_absolute(value) && !path::is_root(definition.cwd) &&
                                  path::is_within(value, definition.cwd);
        digest = digest_of(flag, digest);
        digest = digest_of(value.substr(is_in_folder ? definition.cwd.size() : 0), digest);
        digest = digest_of(is_in_folder ? "in its folder" : "", digest);
    }
    return digest;
}

policy::Inputs LaunchInputs::all() const {
    policy::Inputs inputs{{{InputKind::folder}, digest_of(definition_.cwd)}};
    add_variables(inputs);
    const auto code = command::code_of(launch_);
    for (const auto& path : unwatched(code)) {
        Digest& all = inputs[{InputKind::code, "command"}];
        all = digest_of(to_string(release(path).value_or(Digest{})), all);
    }
    for (const auto& [file, is_secret] : named_files(code)) {
        const auto name = printable(path::relative(file, launch_.cwd));
        if (is_secret) {
            add_secret(name, digest_of_file(file), inputs);
            continue;
        }
        inputs[{InputKind::file, name}] = digest_of_file(file);
        if (const auto named = secrets_in(file, false).named; !named.empty()) {
            add_secret(name, digest_of(join({named.begin(), named.end()}, "\n")), inputs);
        }
    }
    return inputs;
}

secrets::Secrets LaunchInputs::secrets_in_files() const {
    secrets::Secrets all;
    for (const auto& [file, is_secret] : named_files(command::code_of(launch_))) {
        all.learn_all(secrets_in(file, is_secret));
    }
    return all;
}

Environment LaunchInputs::variables() const {
    return config::without_window_variables(launch_.environment, definition_.settings.pass_env);
}

void LaunchInputs::add_variables(policy::Inputs& inputs) const {
    auto variables = this->variables();
    if (const auto search_path = variables.find("PATH"); search_path != variables.end()) {
        Strings folders;  // fnm makes a new link for each shell
        for (const auto folder : path::split_list(search_path->second)) {
            folders.push_back(io::real_disk().real_path(path::resolve(definition_.cwd, folder)));
        }
        search_path->second = path::join_list(folders);
    }
    const Digest salt = command(definition_);
    for (const auto& [name, value] : variables) {
        const Digest digest = digest_of(value, digest_of(name, salt));
        if (secrets::is_credential(name, value)) {
            add_secret(printable(name), digest, inputs);
        } else {
            inputs[{InputKind::variable, printable(name)}] = cut_to(32, digest);
        }
    }
}

std::map<std::string, bool> LaunchInputs::named_files(const Strings& code) const {
    std::map<std::string, bool> files;
    std::string_view flag;
    const auto take = [&](std::string_view word) {
        // Many a server expands it by itself.
        const auto file = word.starts_with("~/")
                              ? path::resolve(variable(launch_.environment, "HOME"), word.substr(2))
                              : path::resolve(launch_.cwd, word);
        const bool is_file = launch_.files.is_file(file);
        if (is_file && !includes(code, file) && files.size() < most_named_files) {
            files[file] |= suggests_secrets(word) || suggests_secrets(flag);
        }
        flag = word.starts_with('-') ? word : "";
        return is_file;
    };
    for (const auto& word : definition_.args) {
        const auto [before, value] = cut_at_sign(word);
        flag = before.empty() ? flag : before;
        // It may be a container's `FILE:/there`, or a shell's script.
        if (const auto parts = split(value, "=:,; \t\n'\""); !take(value) && parts.size() > 1) {
            std::ranges::for_each(parts, take);
        }
    }
    for (const auto& [name, value] : variables()) {
        if (secrets::shapes::is_secret_name(name) && secrets::is_credential(name, value)) {
            flag = name;
            take(value);
        }
    }
    // Many a server reads it unasked.
    if (const auto file = path::join(launch_.cwd, ".env"); launch_.files.is_file(file)) {
        files.try_emplace(file, false);
    }
    return files;
}

Strings LaunchInputs::unwatched(const Strings& code) const {
    Strings paths;
    for (const auto& file : code) {
        if (!is_watched_ || launch_.files.is_installed(file)) {
            paths.emplace_back(path::is_root(launch_.cwd) ? file
                                                          : path::relative(file, launch_.cwd));
        }
    }
    return paths;
}

policy::Package LaunchInputs::package(const std::vector<ProcessView>& tree) const {
    policy::Package package;
    for (const ProcessView& process : tree) {
        for (const auto& code : unwatched(command::code_of(launch_.then(process.words)))) {
            if (const auto digest = release(code)) {
                package.emplace(code, *digest);
            }
        }
    }
    return package;
}

std::optional<Digest> LaunchInputs::release(const std::string& code) const {
    const auto file = path::resolve(launch_.cwd, code);
    // A launcher may have made it for one run.
    if (path::is_absolute(code) && !io::status_of(file)) {
        return std::nullopt;
    }
    Digest digest{};
    for (const auto& one : command::release_files(file, launch_.files)) {
        digest = digest_of_file(one, digest);
    }
    return digest;
}

}  // namespace mcpvisor::supervisor
