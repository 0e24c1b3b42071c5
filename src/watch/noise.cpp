#include "noise.hpp"

#include <algorithm>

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

bool asks_for(const Glob& glob, const NamePattern& noise) {
    return std::ranges::any_of(glob.steps(), [&](const NamePattern& step) {
        const std::string_view text = step.text();
        return noise.matches(text.substr(0, text.find_last_not_of('*') + 1));
    });
}

std::vector<NamePattern> unasked(std::string_view list, const Glob& glob) {
    std::vector<NamePattern> patterns;
    for (const auto text : split(list, " ")) {
        if (const NamePattern noise(text); !asks_for(glob, noise)) {
            patterns.push_back(noise);
        }
    }
    return patterns;
}

bool any_matches(const std::vector<NamePattern>& patterns, std::string_view name) {
    return std::ranges::any_of(patterns,
                               [&](const NamePattern& noise) { return noise.matches(name); });
}

}  // namespace

Noise::Noise(const Glob& glob)
    : folders_(unasked(noisy_folders, glob)), files_(unasked(noisy_files, glob)) {}

bool Noise::hides_file(std::string_view file) const {
    return any_matches(files_, path::name(file)) || hides_folder(path::parent(file));
}

bool Noise::hides_folder(std::string_view folder) const {
    for (; !folder.empty(); folder = path::parent(folder)) {
        if (any_matches(folders_, path::name(folder))) {
            return true;
        }
    }
    return false;
}

}  // namespace mcpvisor::watch
