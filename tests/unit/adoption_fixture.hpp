#pragma once

#include <doctest/doctest.h>

#include "adopt/adoption.hpp"
#include "config_fixture.hpp"

namespace mcpvisor::testing {

struct AdoptionFixture : ConfigFixture {
    adopt::AdoptionRequest request;
    adopt::Adoption adoption;

    AdoptionFixture() {
        request.file = "/src/shop/.mcp.json";
        request.program = "/bin/mcpvisor";
        request.unadopted = "/backups/unadopted";
        request.left = "/backups/left";
        disk.add_program(request.program);
    }

    const std::string& content() { return disk.files.at(request.file); }

    /// Does as the command does, backup and all.
    const std::string& apply(bool undo) {
        request.undo = undo;
        adoption = adopt::plan_adoption(request, context, disk);
        if (!undo || adoption.after != adoption.before) {
            write(request.unadopted, adoption.unadopted);
            write(request.left, adoption.after);
        }
        return disk.files[request.file] = adoption.after;
    }

    const std::string& adopt(std::string_view text) {
        disk.files.erase(request.left);
        write(request.file, text);
        return apply(false);
    }

    const std::string& undo() { return apply(true); }

    void edit(std::string_view from, std::string_view to) {
        auto& text = disk.files.at(request.file);
        REQUIRE(contains(text, from));
        text.replace(text.find(from), from.size(), to);
    }

    /// In `adopted`, @ stands for the prefix's arguments.
    void check_round_trip(const std::string& original, std::string adopted) {
        CAPTURE(original);
        if (const auto at = adopted.find('@'); at != std::string::npos) {
            adopted.replace(at, 1, R"("run", "--name", "a", "--")");
        }
        CHECK(adopt(original) == adopted);
        CHECK(apply(false) == adopted);
        CHECK(undo() == original);
        CHECK(undo() == original);
    }

    std::string diff() const { return join(adoption.diff, "\n"); }

    static std::string with_entry(const std::string& members) {
        return R"({"mcpServers": {"a": {)" + members + "}}}";
    }

    /// Entry b has these members, and entry c is direct.
    static std::string beside_direct(const std::string& members) {
        return R"({"mcpServers": {"b": {)" + members + R"(}, "c": {"command": "y"}}})";
    }
};

}  // namespace mcpvisor::testing
