#include <algorithm>

#include "../unit/config_fixture.hpp"
#include "mcpvisor/config/load.hpp"
#include "oracle.hpp"
#include "targets.hpp"

namespace mcpvisor::fuzz {
namespace {

using config::Config;

/// The value of `$API_TOKEN`.
constexpr std::string_view planted_secret = "zq7-planted-9xk";

struct Project {
    std::string file;
    std::string text;
    std::string env_file{};

    Config load() const {
        testing::ConfigFixture fixture;
        fixture.context.environment["API_TOKEN"] = planted_secret;
        fixture.disk.add_program("/bin/mcpvisor");
        fixture.write(".env", env_file);
        return fixture.read(file, text);
    }
};

bool has_nul(std::string_view text) {
    return text.find('\0') != std::string_view::npos;
}

bool have_same_servers(const Config& a, const Config& b) {
    const auto is_same = [](const auto& one, const auto& other) {
        return one.second.definition == other.second.definition &&
               one.second.disabled == other.second.disabled &&
               one.second.problem.has_value() == other.second.problem.has_value();
    };
    return std::ranges::equal(a.servers, b.servers, is_same) && a.skipped == b.skipped &&
           a.broken.size() == b.broken.size();
}

void check_launchable(const config::Definition& definition) {
    require(!definition.command.empty(), "a server has a command");
    require(definition.cwd == path::resolve("/", definition.cwd), "its folder is a clean path");
    require(!has_nul(definition.command + definition.cwd + join(definition.args, "")),
            "its words can be given to a program");
    for (const auto& [name, value] : definition.environment()) {
        require(!name.empty() && !contains(name, "=") && !has_nul(name + value),
                "its variables can be given to a program");
    }
    config::validate(definition.settings);
}

void check_outcome(const Project& project, const Config& config) {
    for (const auto& [name, entry] : config.servers) {
        require(std::ranges::count(config.broken, entry.file, &config::Problem::file) == 0,
                "a broken file gives nothing");
        require(entry.definition.name == name && std::ranges::count(config.skipped, name) == 0,
                "each server is listed once, under its name");
        const bool is_only_a_switch = entry.disabled && entry.written.words.empty();
        if (!entry.problem && !is_only_a_switch) {
            check_launchable(entry.definition);
        }
    }
    const std::size_t line_ends =
        std::ranges::count_if(project.text, [](char byte) { return byte == '\n' || byte == '\r'; });
    for (const auto& problem : config.problems()) {
        require(!problem.cause.empty() && problem.line <= line_ends + 2,
                "a problem has words, and a line of its file or the one after");
    }
}

void check_reports(const Config& config, bool may_know_secret) {
    const auto as_json = config::report_json(config, false);
    const auto as_text = config::report_text(config, false);
    const auto parsed = parse_strictly(as_json);
    require(parsed.is_object(), "the report is JSON");
    require(parsed["servers"].size() + parsed["problems"].size() ==
                config.servers.size() + config.broken.size(),
            "the report has every server or its problem");
    for (const auto line : split(as_text, "\n")) {
        require(printable(line) == line, "the report can't steer a terminal");
    }
    require(may_know_secret || !contains(as_json + as_text, planted_secret), "no secret shows");
}

/// The same document as editors and people also write it.
void check_spellings(const Project& project, const Config& config) {
    const auto parsed = parse_strictly(project.text);
    if (!parsed.is_object() || contains(lowercase(project.file), ".toml")) {
        return;
    }
    auto respelt = project;
    respelt.text = "\uFEFF// a \"remark\r\n";
    const auto plain = trim(project.text).substr(project.text.starts_with("\uFEFF") ? 3 : 0);
    bool is_quoted = false;
    char last = 0;
    for (std::size_t at = 0; at < plain.size(); ++at) {
        const char byte = plain[at];
        if (!is_quoted && (byte == '}' || byte == ']')) {
            respelt.text += last == '{' || last == '[' ? "/* ] */" : ", // }\r\n";
        }
        respelt.text += byte;
        if (is_quoted && byte == '\\') {
            respelt.text += plain[++at];
        }
        is_quoted = is_quoted != (byte == '"');
        last = trim(plain.substr(at, 1)).empty() ? last : byte;
    }
    require(have_same_servers(respelt.load(), config),
            "comments, trailing commas, CRLF and a byte order mark change nothing");
}

/// Text of any kind must reach the server as it was meant, through each syntax.
void check_faithful(const std::string& text) {
    const auto quoted = Json(text).dump(-1, ' ', true, Json::error_handler_t::replace);
    const auto meant = parse_strictly(quoted).get<std::string>();
    if (has_nul(meant)) {
        return;
    }
    std::string dotenv = "A=\"";
    for (const char byte : meant) {
        dotenv += contains("\"\\\r", {&byte, 1}) ? "\\" : "";
        dotenv += byte == '\r' ? 'r' : byte;
    }
    const Environment wanted{{"A", meant}, {"B", meant}};
    const Project in_json{
        "claude_desktop_config.json",
        R"({"mcpServers":{"a":{"command":"x","envFile":".env","env":{"B":)" + quoted + "}}}}",
        dotenv + '"'};
    require(in_json.load().servers.at("a").definition.env == wanted,
            "a value passes through JSON and an env file");

    // TOML has no surrogate pairs, and a line may have only so many dots.
    if (!contains(quoted, "\\ud") && std::ranges::count(quoted, '.') < 500) {
        const Project in_toml{".codex/config.toml",
                              "[mcp_servers.a]\ncommand = 'x'\nargs = [" + quoted + "]"};
        require(in_toml.load().servers.at("a").definition.args == Strings{meant},
                "a value passes through TOML");
    }
}

}  // namespace

void check_config(std::string_view input) {
    auto take = [rest = input](char separator) mutable {
        const auto part = rest.substr(0, rest.find(separator));
        rest.remove_prefix(std::min(part.size() + 1, rest.size()));
        return std::string(part);
    };
    const Project project{.file = take('\n'), .text = take('\f'), .env_file = take('\f')};
    if (has_nul(project.file)) {
        return;  // no path has one
    }
    const auto config = project.load();
    check_outcome(project, config);
    check_reports(config, contains(input, "planted"));
    // A config that reads itself as a value would see the difference.
    if (!contains(project.text, "file:") && path::name(project.file) != ".env") {
        check_spellings(project, config);
    }
    if (!project.env_file.empty()) {
        check_faithful(project.env_file);
    }
}

}  // namespace mcpvisor::fuzz
