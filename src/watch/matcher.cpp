#include "matcher.hpp"

#include <algorithm>

#include "mcpvisor/base/error.hpp"
#include "mcpvisor/base/path.hpp"

namespace mcpvisor::watch {
namespace {

// Not dist, build, out or target: those hold the very files that a server runs.
constexpr std::string_view noisy_folders =
    ".git .hg .svn .bzr .jj .idea .vscode "
    "node_modules bower_components .yarn .pnpm-store .npm .turbo .parcel-cache .nyc_output "
    ".venv venv site-packages dist-packages __pypackages__ .tox .nox .eggs *.egg-info .pixi "
    "__pycache__ .mypy_cache .pytest_cache .ruff_cache .hypothesis .ipynb_checkpoints "
    ".cache .direnv .gradle .bundle";

constexpr std::string_view noisy_files =
    "*.log *.log.[0-9]* nohup.out *.pid "
    "*.db *.db3 *.sqlite *.sqlite3 *.duckdb *.wal *.*-wal *.*-shm *.*-journal "
    "*.sw[nopx] *~ .#* #*# 4913 *___jb_tmp___ *___jb_old___ *.kate-swp .goutputstream-* "
    "*.tmp *.tmp.[0-9]* .DS_Store .nfs[0-9a-f]* .git "
    "*.pyc *.pyo *.tsbuildinfo .eslintcache .coverage";

std::vector<NamePattern> compile_names(std::string_view list) {
    const auto texts = split(list, " ");
    return {texts.begin(), texts.end()};
}

bool has_step(std::string_view path, const auto& is_wanted) {
    return !path.empty() &&
           (is_wanted(path::name(path)) || has_step(path::parent(path), is_wanted));
}

}  // namespace

Matcher::Noise::Noise(const std::vector<NamePattern>& list, const Glob& glob) : list_(&list) {
    for (std::size_t at = 0; at < list.size(); ++at) {
        asked_for_.set(
            at, std::ranges::any_of(glob.steps(), [&](const NamePattern& step) {
                const std::string_view asked = step.text();
                return list[at].matches(asked.substr(0, asked.find_last_not_of('*') + 1));
            }));
    }
}

bool Matcher::Noise::operator()(std::string_view name) const {
    for (std::size_t at = 0; at < list_->size(); ++at) {
        if ((*list_)[at].matches(name) && !asked_for_[at]) {
            return true;
        }
    }
    return false;
}

Matcher::Matcher(const Rule& rule)
    : role_(rule.role), excluded_(rule.excluded), skipped_(compile_names(rule.skipped)) {
    static const auto folders = compile_names(noisy_folders);
    static const auto files = compile_names(noisy_files);
    if (rule.role != Role::given && rule.glob.empty()) {
        return;
    }
    for (const auto& alternative : expand_braces(rule.glob)) {
        if (path::is_absolute(alternative)) {
            throw Error("an absolute path can't stand in braces", ExitStatus::usage);
        }
        const Glob glob(alternative);
        branches_.push_back({glob, {folders, glob}, {files, glob}});
    }
}

bool Matcher::covers(std::string_view file) const {
    const auto is_covered = [&](const Branch& branch) {
        return (role_ == Role::given ? branch.glob.covers_file(file)
                                     : branch.glob.matches_file(file)) &&
               !branch.files(path::name(file)) && !has_step(path::parent(file), branch.folders);
    };
    return branches_.empty() ? file.empty()
                             : std::ranges::any_of(branches_, is_covered) && !leaves_out(file);
}

bool Matcher::enters(std::string_view folder) const {
    const auto is_entered = [&](const Branch& branch) {
        return branch.glob.could_match_beneath(folder) && !has_step(folder, branch.folders);
    };
    return std::ranges::any_of(branches_, is_entered) && !leaves_out(folder);
}

bool Matcher::leaves_out(std::string_view path) const {
    const auto is_skipped = [&](std::string_view name) {
        return std::ranges::any_of(skipped_, [&](const auto& one) { return one.matches(name); });
    };
    return (!excluded_.empty() && path::is_within(path, excluded_)) || has_step(path, is_skipped);
}

}  // namespace mcpvisor::watch
