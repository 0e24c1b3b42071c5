#include "mcpvisor/watch/build_outputs.hpp"

#include <algorithm>
#include <utility>

#include "mcpvisor/base/path.hpp"

namespace mcpvisor::watch {
namespace {

/// Builds must settle even so, as when one stamps a file that a build by hand has stamped too.
constexpr unsigned most_builds_of_one_edit = 20;
constexpr std::size_t most_remembered = 10'000;

}  // namespace

void BuildOutputs::aim(Strings entries, Strings folders) {
    entries_ = std::move(entries);
    folders_ = std::move(folders);
}

void BuildOutputs::note_edit(const std::string& path) {
    for (auto* files : {&sources_, &named_}) {
        if (files->size() > most_remembered) {
            files->clear();
        }
    }
    sources_.insert(path);
    tried_.clear();
    builds_since_edit_ = 0;
}

std::string BuildOutputs::key_of(const Finding& file) const {
    if ((file.before && file.after) || is_source(file.path)) {
        return file.path;
    }
    const auto folder = path::relative(path::parent(file.path), cwd_);
    return path::join(path::is_absolute(folder) ? folder : path::first_step(folder),
                      "*" + std::string(path::extension(file.path)));
}

bool BuildOutputs::is_always_written(const std::string& key) const {
    return !always_written_ || always_written_->contains(key);
}

bool BuildOutputs::lies_with_entry(const std::string& path) const {
    return (includes(entries_, path) && !is_source(path)) ||
           std::ranges::any_of(folders_,
                               [&](const auto& folder) { return path::is_within(path, folder); });
}

bool BuildOutputs::is_output(const Finding& file) const {
    return lies_with_entry(file.path) || (named_.contains(key_of(file)) &&
                                          (!is_source(file.path) || is_always_written(file.path)));
}

std::string BuildOutputs::sift(std::vector<Finding>& written, Build build) {
    std::set<std::string> keys;
    for (const auto& file : written) {
        if (!lies_with_entry(file.path)) {
            keys.insert({key_of(file), file.path});
        }
    }
    if (build == Build::succeeded) {
        auto always = keys;
        std::erase_if(always, [&](const auto& key) { return !is_always_written(key); });
        always_written_ = std::move(always);
    }
    std::erase_if(written, [&](const Finding& file) { return is_output(file); });
    const bool has_changes =
        std::ranges::any_of(written, [](const Finding& file) { return file.before != file.after; });
    const bool is_endless = has_changes && ++builds_since_edit_ >= most_builds_of_one_edit;

    std::string named;
    std::erase_if(written, [&](const Finding& file) {
        const auto key = key_of(file);
        const bool is_written_again = tried_.contains(key) && !is_source(file.path) &&
                                      (build == Build::another_command || is_always_written(key));
        if (is_written_again || is_endless) {
            named_.insert(key);
            named = file.before == file.after ? named : file.path;
        }
        return is_written_again || is_endless;
    });
    if (!written.empty()) {
        tried_.merge(keys);
    }
    return named;
}

}  // namespace mcpvisor::watch
