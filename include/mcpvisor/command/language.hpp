#pragma once

#include <array>
#include <string_view>

#include "mcpvisor/base/path.hpp"
#include "mcpvisor/command/options.hpp"

namespace mcpvisor::command {

/// What a project in one language is made of. Lists are of words between spaces.
struct Language {
    WordList extensions;           ///< of an entry
    std::string_view code{};       ///< a glob for the code around it; empty if it has none
    std::string_view manifests{};  ///< any of them marks the top of a project
    std::string_view locks{};      ///< and what else tells of its dependencies
    std::string_view tests{};      ///< patterns for the name of a file or folder
    std::string_view foreign{};    ///< a folder of code that is fetched or generated
    std::string_view sources{};    ///< a glob for what its code may be compiled from
};

namespace languages {

inline constexpr Language javascript{
    .extensions = {".js .mjs .cjs"},
    .code = "**/*.{js,mjs,cjs}",
    .manifests = "package.json deno.json deno.jsonc",
    .locks =
        "package-lock.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb deno.lock "
        "node_modules/.package-lock.json node_modules/.pnpm/lock.yaml "
        "node_modules/.yarn-integrity",
    .tests =
        "test tests spec e2e __tests__ __mocks__ __fixtures__ coverage test.* test[-_]* *.test.* "
        "*.spec.* *.config.* *.d.ts",
    .sources = "**/*.{ts,tsx,mts,cts}"};
inline constexpr Language typescript{{".ts .tsx .mts .cts .jsx"},
                                     "**/*.{ts,tsx,mts,cts,js,jsx,mjs,cjs}",
                                     javascript.manifests,
                                     javascript.locks,
                                     javascript.tests};
inline constexpr Language python{{".py"},
                                 "**/*.py",
                                 "pyproject.toml setup.py requirements.txt Pipfile",
                                 "uv.lock poetry.lock pdm.lock pixi.lock Pipfile.lock",
                                 "test tests test_*.py *_test.py conftest.py"};
inline constexpr Language ruby{{".rb"}, "**/*.rb", "Gemfile", "Gemfile.lock", "*_spec.rb *_test.rb",
                               "vendor"};
inline constexpr Language php{{".php"},        "**/*.php", "composer.json",
                              "composer.lock", "tests",    "vendor"};
inline constexpr Language perl{{".pl"}, "**/*.{pl,pm}"};
inline constexpr Language shell{{".sh .bash .zsh"}};
inline constexpr Language go{{".go"}, "**/*.go", "go.mod", "go.sum go.work", "*_test.go testdata",
                             "vendor"};
inline constexpr Language rust{{".rs"},      "**/{*.rs,Cargo.toml}",   "Cargo.toml",
                               "Cargo.lock", "tests tests.rs benches", "target"};
inline constexpr Language java{{".java"}, "**/*.java", "", "", "test"};
/// Its entry is a jar, or a class in a folder of the class path.
inline constexpr Language jvm{.extensions = {".class .jar"},
                              .manifests = "pom.xml build.gradle build.gradle.kts",
                              .tests = "test",
                              .sources = "**/*.{java,kt}"};
inline constexpr Language dotnet{{".dll"}, "*.dll"};
inline constexpr Language archive{{".pyz .phar"}};

inline constexpr std::array all{&javascript, &typescript, &python, &ruby, &php,    &perl,   &shell,
                                &go,         &rust,       &java,   &jvm,  &dotnet, &archive};

}  // namespace languages

/// Judged by the extension; null if it is not that of code.
inline const Language* language_of(std::string_view file) {
    for (const auto* language : languages::all) {
        if (language->extensions.has(path::extension(file))) {
            return language;
        }
    }
    return nullptr;
}

}  // namespace mcpvisor::command
