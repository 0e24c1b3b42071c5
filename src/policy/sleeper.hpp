#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mcpvisor/config/settings.hpp"
#include "mcpvisor/lifecycle/machine.hpp"
#include "mcpvisor/mcp/compose.hpp"
#include "mcpvisor/policy/host.hpp"
#include "mcpvisor/routing/router.hpp"

namespace mcpvisor::policy {

/// Answers for a server that is asleep, from its profile, and says when it must wake. With `lazy`,
/// profiles outlast the supervisor; with `idleStop` alone, only the process.
class Sleeper {
public:
    Sleeper(const config::Settings& settings, const lifecycle::Machine& machine,
            routing::Router& router, Host& host)
        : settings_(settings), machine_(machine), router_(router), host_(host) {}

    /// Whether it is asleep, and a profile could hold the answer.
    bool may_answer(const routing::Request& request) const {
        if (!machine_.is_asleep() || !may_sleep() ||
            !router_.clients.role_of(request.session).keeps_lists) {
            return false;
        }
        using enum mcp::Method;
        switch (request.method) {
        case initialize:
        case discover:
        case listen: return true;
        case ping:
        case set_level: return request.era == mcp::Era::legacy;
        default: return mcp::list_kind_of(request.method) != nullptr;
        }
    }

    /// For such a request, which it moves from. Returns false if that needs the process after all.
    bool answer(routing::Request& request, const mcp::Message& message, Instant now) {
        routing::Clients& clients = router_.clients;
        if (listens_to_more_than_lists(message)) {
            return false;
        }
        if (message.method == mcp::Method::ping) {
            clients.answer(request, mcp::result(request.id, "{}"));
            return true;
        }
        if (message.method == mcp::Method::discover && refuses_probe(message)) {
            clients.answer(request, mcp::refuse_discovery(request.id));
            return true;
        }
        const Profile* const profile = profile_for(request, message);
        const auto answer = profile ? answer_in(*profile, message) : std::nullopt;
        if (!answer) {
            if (profile != nullptr) {
                note_miss("its profile lacks " + std::string(mcp::name_of(message.method)));
            }
            return false;
        }
        content_ = host_.verdict().content;
        miss_.clear();
        is_standing_by_ = false;
        if (!machine_.generation() && !std::exchange(has_told_of_sleep_, true)) {
            host_.report(notice(Severity::info, Reason::idle, "asleep until its first call"));
        }
        router_.answer_asleep(std::move(request), message, *answer, now);
        return true;
    }

    /// It is wanted, but no client has asked for anything yet.
    void stand_by() { is_standing_by_ = true; }
    bool is_undecided() const { return is_standing_by_; }

    /// Stores what has been learnt. Returns true if the server should start now.
    bool settle() {
        const watch::Verdict& files = host_.verdict();
        is_standing_by_ &= machine_.is_asleep();
        if (!settings_.lazy || !files.is_settled() || files.building) {
            return false;
        }
        save();
        if (!machine_.is_asleep()) {
            return false;
        }
        if (std::exchange(is_standing_by_, false)) {
            content_ = files.content;
            return files.obstacle || load_fitting().empty();
        }
        if (content_ && content_ != files.content && !files.obstacle) {
            content_.reset();
            return true;
        }
        return false;
    }

    void note_launch() {
        content_ = host_.verdict().content;
        router_.recorder.launched(may_sleep() ? content_ : std::nullopt);
        if (!miss_.empty() && machine_.generation().value == 1) {
            host_.report(
                notice(Severity::info, Reason::demanded, "starts before any call, as " + miss_));
        }
    }

    void note_failed_start() {
        router_.recorder.adopt({});
        if (settings_.lazy) {
            host_.profiles().clear();
        }
    }

    /// Returns true if clients were told of the old definition, so that the new one should start.
    bool note_reconfigured() {
        router_.recorder.adopt({});
        return std::exchange(content_, {}) && (settings_.lazy || !machine_.generation());
    }

    /// Why a lazy server was started by no call; empty if it wasn't.
    const std::string& miss() const { return miss_; }

private:
    using Answer = routing::Answer;
    using Audience = routing::Audience;
    using Profile = routing::Profile;

    static constexpr std::string_view no_tools = "it has listed no tools";

    /// Anything but a list's changes is named in an array.
    static bool listens_to_more_than_lists(const mcp::Message& request) {
        return request.method == mcp::Method::listen &&
               contains(json::canonical(json::member(request.body, "notifications")), "[\"");
    }

    static Audience audience_of(const mcp::Message& request) {
        return Audience::of(
            request.era(), request.method == mcp::Method::initialize ? request.body : request.meta);
    }

    static bool pushes_unasked(const Profile& profile) {
        return !json::find(profile.greeting, {"capabilities", "experimental", "claude/channel"})
                    .empty();
    }

    bool may_sleep() const { return settings_.lazy || settings_.idle_stop; }

    /// Those that are of the files as they are.
    std::vector<Profile> load_fitting() {
        if (!settings_.lazy) {
            return {};
        }
        auto profiles = host_.profiles().load();
        const bool has_any = !profiles.empty();
        std::erase_if(profiles,
                      [&](const Profile& one) { return one.content != host_.verdict().content; });
        if (profiles.empty()) {
            note_miss(has_any ? "its files have changed" : host_.profiles().why_none());
        } else if (std::erase_if(profiles, std::mem_fn(&Profile::lacks_tools)) > 0) {
            note_miss(std::string(no_tools));
        }
        return profiles;
    }

    const Profile* profile_for(const routing::Request& request, const mcp::Message& message) {
        const routing::Handshake& handshake = router_.handshake;
        const bool is_greeting = message.method == mcp::Method::initialize;
        const bool greets_again = is_greeting && router_.clients.at(request.session).has_handshake;
        const bool skips_greeting = !is_greeting && message.era() == mcp::Era::legacy;
        if (handshake.is_legacy() ? greets_again : skips_greeting) {
            return nullptr;
        }
        const Audience audience =
            handshake.is_legacy() ? handshake.audience() : audience_of(message);
        const auto fits = [&](const Profile& profile) {
            return profile.audience == audience && profile.content == host_.verdict().content;
        };
        routing::ProfileRecorder& recorder = router_.recorder;
        if (recorder.profile() == nullptr || !fits(*recorder.profile())) {
            auto stored = load_fitting();
            const auto found = std::ranges::find_if(stored, fits);
            if (found == stored.end()) {
                if (!stored.empty()) {
                    note_miss("this client's name, version or capabilities are new to it");
                }
                return nullptr;
            }
            recorder.adopt(std::move(*found));
        }
        return recorder.profile()->lacks_tools() ? nullptr : recorder.profile();
    }

    /// A client that has used the handshake with this server will fall back on it again.
    bool refuses_probe(const mcp::Message& probe) {
        if (const auto era = router_.handshake.era(); era != mcp::Era::unknown) {
            return era == mcp::Era::legacy;
        }
        const auto client = audience_of(probe).client;
        const auto profiles = load_fitting();
        const auto has_one_in = [&](mcp::Era era) {
            return std::ranges::any_of(profiles, [&](const Profile& one) {
                return one.audience.era == era && (client.empty() || one.audience.client == client);
            });
        };
        return has_one_in(mcp::Era::legacy) && !has_one_in(mcp::Era::modern);
    }

    std::optional<Answer> answer_in(const Profile& profile, const mcp::Message& message) const {
        const auto refusal = [](const std::string& text) {
            return Answer{std::string(mcp::scan(text).body), true};
        };
        if (mcp::is_greeting(message.method)) {
            return profile.greeting.empty() ? refusal(mcp::refuse_discovery("0"))
                                            : Answer{profile.greeting};
        }
        if (message.method == mcp::Method::set_level &&
            json::find(profile.greeting, {"capabilities", "logging"}).empty()) {
            return refusal(mcp::own_error("0", "this server offers no logging",
                                          mcp::ErrorCode::no_such_method));
        }
        const auto* const kind = mcp::list_kind_of(message.method);
        if (kind == nullptr) {
            return Answer{message.method == mcp::Method::listen ? R"({"notifications":{}})" : "{}"};
        }
        const routing::List& list = profile.list(*kind);
        if (list.has_failed()) {
            return std::nullopt;
        }
        const auto* const page = list.page(json::member(message.body, "cursor"));
        if (page == nullptr) {
            return profile.offers(*kind) || !list.pages().empty()
                       ? std::nullopt
                       : std::optional(
                             refusal(mcp::own_error("0", "this server offers no such list",
                                                    mcp::ErrorCode::no_such_method)));
        }
        // Resources are often live data, which only `lazy` trades away.
        const bool may_be_stale = !settings_.lazy && kind->list == mcp::Method::list_resources &&
                                  routing::has_items(*kind, page->body);
        return may_be_stale ? std::nullopt : std::optional(*page);
    }

    void note_miss(std::string why) {
        if (settings_.lazy) {
            miss_ = std::move(why);
        }
    }

    void save() {
        routing::ProfileRecorder& recorder = router_.recorder;
        if (!recorder.take_news() || recorder.profile()->content != host_.verdict().content) {
            return;
        }
        if (pushes_unasked(*recorder.profile())) {
            host_.profiles().clear();
            note_miss("it declares claude/channel");
            warn_once(
                "declares claude/channel, and must be up to send on it, so lazy doesn't apply");
        } else if (recorder.profile()->lacks_tools()) {
            host_.profiles().clear();
            note_miss(std::string(no_tools));
        } else if (const auto why = host_.profiles().save(*recorder.profile()); !why.empty()) {
            note_miss("its profile can't be stored: " + why);
            warn_once("will start at each launch, as its profile can't be stored: " + why);
        }
    }

    void warn_once(std::string text) {
        if (std::exchange(warning_, text) != text) {
            host_.warn(Reason::config, std::move(text));
        }
    }

    const config::Settings& settings_;
    const lifecycle::Machine& machine_;
    routing::Router& router_;
    Host& host_;
    std::optional<Digest> content_;  ///< of the files, as it fell asleep on them
    std::string miss_;
    std::string warning_;
    bool is_standing_by_ = false;
    bool has_told_of_sleep_ = false;
};

}  // namespace mcpvisor::policy
