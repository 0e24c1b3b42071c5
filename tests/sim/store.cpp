#include "store.hpp"

#include <array>
#include <string>
#include <utility>

namespace mcpvisor::sim {
namespace {

using InputKind = policy::Input::Kind;

policy::Input terminal() {
    return {InputKind::variable, "TERM"};
}

}  // namespace

Store::Store(World& world, Files& files, mcp::Era era, Store* twin)
    : world_(world),
      files_(files),
      era_(era),
      first_(twin != nullptr ? *twin : *this),
      token_(twin != nullptr && world.one_in(4) ? 2 : 1) {
    profiles_.cache = first_.profiles_.cache;
    profiles_.launch = {{{InputKind::secret, "TOKEN"}, Digest{token_}},
                        {terminal(), Digest{twin != nullptr && world.one_in(3) ? 2U : 1U}}};
}

Edition Store::truth() const {
    const bool heeds_roots = world_.habits.heeds_roots && era_ == mcp::Era::legacy;
    return {files_.written()[0], token_, heeds_roots ? world_.roots : 0};
}

bool Store::inherit() {
    if (&first_ != this || !files_.verdict().is_settled() || files_.verdict().obstacle) {
        return false;
    }
    if (world_.one_in(4)) {
        if (world_.one_in(2)) {
            list_elsewhere();
        }
        return false;
    }
    constexpr std::array words{"exact", "old", "a guess"};
    const unsigned kind = world_.below(words.size());
    is_doubtful_ = kind != 0;
    had_wrong_profile_ = world_.one_in(3);
    is_fooled_ = had_wrong_profile_ && !is_doubtful_;
    world_.trace("store", words.at(kind), had_wrong_profile_ ? "and wrong" : "and right");
    policy::Observation observation{.inputs = profiles_.launch};
    if (kind == 2) {
        observation.inputs[terminal()] = Digest{3};
        observation.lessons.proofs[terminal()] = 1;
    }
    leave_profile(std::move(observation), had_wrong_profile_);
    profiles_.cache->files.front().written -= kind == 1 ? 48h : 0h;
    return true;
}

void Store::leave_profile(policy::Observation observation, bool is_wrong) {
    Edition edition = truth();
    edition.code = is_wrong ? 0 : edition.code;
    const bool has_roots = edition.roots != 0;
    routing::Profile profile{.audience = {era_, era_ == mcp::Era::modern ? "2026-07-28" : "", "",
                                          std::string(has_roots ? with_roots : "")},
                             .content = files_.verdict().content,
                             .greeting = std::string(greeting),
                             .asks_for_roots = has_roots,
                             .heeds_roots = has_roots,
                             .asks_at_start = has_roots};
    const auto add = [&](mcp::Method method, std::string_view items) {
        const auto& kind = *mcp::list_kind_of(method);
        profile.lists[kind.index()] = routing::List(kind, {{json::object({{kind.member, items}})}});
    };
    add(mcp::Method::list_tools, edition.tools(world_.habits.has_late_tool));
    add(mcp::Method::list_resources, "[]");
    observation.audience = profile.audience;
    observation.inputs = with_code(std::move(observation.inputs));
    observation.answers = profile.fingerprint();
    if (has_roots) {
        observation.roots = digest_of(std::to_string(edition.roots), Digest{});
    }
    profiles_.save(observation, &profile);
}

/// A process whose client has left sees a start through, and may come to nothing.
void Store::list_elsewhere() {
    world_.trace("store", "is being listed");
    profiles_.cache->is_being_listed = true;
    world_.at(world_.now + 1ms * world_.below(5000), [this, code = files_.written()] {
        profiles_.cache->is_being_listed = false;
        if (code == files_.written() && !world_.one_in(3)) {
            world_.trace("store", "has been listed");
            leave_profile({.inputs = profiles_.launch}, false);
        }
    });
}

void Store::lend_turn() {
    if (const auto cache = profiles_.cache; cache->turns == 0) {
        world_.trace("store", "another has the turn");
        ++cache->turns;
        cache->last_holder = nullptr;
        world_.at(world_.now + 1s * world_.below(40), [cache] { --cache->turns; });
    }
}

bool Store::has_news_of_its_launch() const {
    const auto& files = profiles_.cache->files;
    if (files.empty() || files.front().profile.empty() || world_.habits.heeds_roots) {
        return false;
    }
    return world_.now < files.front().written + 2s &&
           policy::Observation::parse(files.front().observation).value().inputs ==
               with_code(profiles_.launch);
}

policy::Inputs Store::with_code(policy::Inputs inputs) const {
    inputs[{InputKind::code, "watched"}] = files_.verdict().content;
    return inputs;
}

void Store::note_report(std::string_view text) {
    first_.is_unstable_ |= contains(text, "will start at each launch and stay");
    require(!contains(text, "checking its profile") || !has_news_of_its_launch(), "check",
            "one that another window has just run is run again");
}

void Store::check() const {
    const auto& cache = *profiles_.cache;
    if (holds_turn()) {
        require(world_.now < cache.turn_renewed + policy::ProfileStore::Turn::life, "turn",
                "it has lapsed in its holder's hands");
        require(world_.now < cache.turn_taken + 20s, "turn", "it is not given back");
    }
    // Earlier ones have been through this.
    for (const auto& file : cache.files) {
        if (file.written < world_.now) {
            break;
        }
        require(
            !contains(file.profile, "no list today") && !contains(file.profile, R"("tools":[])"),
            "lazy", "a list of tools that failed or was empty is stored");
        require(!contains(file.profile, "unlocked"), "lazy", "what a call unlocked is stored");
    }
}

}  // namespace mcpvisor::sim
