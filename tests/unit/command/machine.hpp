#pragma once

#include <doctest/doctest.h>

#include <initializer_list>

#include "fake_disk.hpp"
#include "mcpvisor/base/error.hpp"
#include "mcpvisor/config/target.hpp"
#include "mcpvisor/watch/plan.hpp"

namespace mcpvisor::watch {

class LockableDisk : public testing::FakeDisk {
public:
    bool locked = false;

    std::optional<std::string> read(const std::string& path, std::size_t limit) const override {
        if (locked) {
            throw Error("permission denied");
        }
        return FakeDisk::read(path, limit);
    }
};

/// A user with the usual tools, who works in ~/proj.
struct Machine {
    using Lines = std::initializer_list<std::string_view>;

    LockableDisk disk;
    std::string cwd = "/home/me/proj";
    Sighting seen;
    std::int64_t clock = 0;

    Machine() {
        for (const auto tool :
             split("node npx pnpm tsx ts-node bun deno python3 python3.12 uv uvx "
                   "go cargo java dotnet ruby php perl sh bash env docker npm yarn",
                   " ")) {
            disk.add_program(path::join("/usr/bin", tool));
        }
    }

    void write(std::string_view files, const std::string& content = "") {
        for (const auto file : split(files, " ")) {
            disk.files[path::resolve(cwd, file)] = content;
        }
    }

    /// Words are split at spaces, up to a `'` that opens the last one.
    config::Definition define(std::string_view line) const {
        const auto quote = line.find('\'');
        const auto words = split(line.substr(0, quote), " ");
        config::Definition definition{.name = "",
                                      .command = std::string(words.front()),
                                      .args = {words.begin() + 1, words.end()},
                                      .cwd = cwd,
                                      .inherited = {{"HOME", "/home/me"}}};
        if (quote != std::string_view::npos) {
            definition.args.emplace_back(line.substr(quote + 1));
        }
        return definition;
    }

    WallTime tick() { return WallTime(Duration(++clock)); }
    void touch(const std::string& file) { disk.times[path::resolve(cwd, file)] = ++clock; }

    /// Looks at the `tree` that `line` has launched. With no processes, the launch has failed.
    void see(std::string_view line, Lines tree, WallTime launched = WallTime(1h),
             WallTime forked = WallTime(1h)) {
        Look look{.tree = {}, .launched = launched, .has_answered = tree.size() > 0};
        for (const auto process : tree) {
            look.tree.push_back({define(process).words(), cwd, {{"HOME", "/home/me"}}, forked});
        }
        seen = sight(command_of(define(line), disk), look, seen);
    }

    std::optional<Role> role(std::string_view line, const std::string& file) const {
        return Selection(infer(define(line), disk, seen).rules, {}, cwd)
            .role_of(path::resolve(cwd, file));
    }

    void expect(Lines lines, const std::string& entry, const std::string& watched) const {
        const auto entries = entry.empty() ? Strings{} : Strings{path::resolve(cwd, entry)};
        for (const auto line : lines) {
            CAPTURE(std::string(line));
            const auto inference = infer(define(line), disk, seen);
            CHECK(join(inference.entries, " ") == join(entries, " "));
            const auto described = Selection(inference.rules, {}, cwd).describe();
            CHECK(described.substr(0, described.find(", and what belongs to it")) == watched);
        }
    }

    void expect_nothing(Lines lines) const { expect(lines, "", "nothing"); }

    void expect_name(Lines lines, const std::string& name) const {
        for (const auto line : lines) {
            CAPTURE(std::string(line));
            CHECK(infer_name(define(line), disk) == name);
        }
    }
};

}  // namespace mcpvisor::watch
