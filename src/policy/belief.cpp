#include "belief.hpp"

#include <utility>

namespace mcpvisor::policy {
namespace {

/// One look at the store serves a client's handshake and its lists.
constexpr Duration life_of_look = 1s;

std::vector<Input> changed_files(const Inputs& earlier, const Inputs& later) {
    std::vector<Input> files;
    for (const auto& [input, digest] : later) {
        const auto before = earlier.find(input);
        if (input.kind == Input::Kind::file &&
            (before == earlier.end() || before->second != digest)) {
            files.push_back(input);
        }
    }
    return files;
}

}  // namespace

Inputs Belief::inputs() const {
    Inputs inputs = settings_.lazy ? host_.profiles().inputs() : Inputs{};
    inputs[watched_code()] = host_.verdict().content;
    return inputs;
}

Inputs Belief::unwritten_inputs() const {
    Inputs all = inputs();
    drop_written_files(all);
    return all;
}

void Belief::note_written_files(const Inputs& at_launch) {
    // Not added to the earlier ones: the last time, it may have been the user who wrote.
    written_files_ = changed_files(at_launch, inputs());
}

bool Belief::have_files_changed(const Inputs& at_launch) const {
    return !changed_files(at_launch, unwritten_inputs()).empty();
}

void Belief::drop_written_files(Inputs& inputs) const {
    for (const Input& file : written_files_) {
        inputs.erase(file);
    }
}

const History& Belief::history(Instant now) {
    const Digest content = host_.verdict().content;
    if (!history_ || now >= looked_at_ + life_of_look || looked_with_ != content) {
        history_.emplace(host_.profiles(), unwritten_inputs());
        looked_at_ = now;
        looked_with_ = content;
        match_.profile.reset();  // another window may have stored a new one in its place
    }
    return *history_;
}

bool Belief::is_own_for(const Asker& asker) const {
    return profile_ && profile_->audience == asker.audience && own_inputs_ &&
           (!heeds_roots() || !asker.roots || asker.roots == roots_) &&
           own_inputs_ == unwritten_inputs();
}

const routing::Profile* Belief::find(const Asker& asker, Instant now) {
    if (is_own_for(asker)) {
        lists_.note_stored(profile_->lists, now);
        return profile();
    }
    if (!settings_.lazy) {
        return nullptr;
    }
    // Stateless clients of several kinds may take turns, each with lists of its own.
    const bool is_other_client = profile_ && profile_->audience != asker.audience;
    auto match = history(now).match(asker, settings_.recheck);
    if (match.profile && match.profile != match_.profile) {
        profile_ = host_.profiles().read(*match.profile);
        if (!profile_) {
            host_.profiles().remove(*match.profile);
            match = {.why = "its profile is damaged"};
            refresh();
        }
    }
    match_ = std::move(match);
    own_inputs_.reset();
    roots_ = asker.roots;
    if (!match_.profile) {
        profile_.reset();
    } else if (!is_other_client && (!heeds_roots() || roots_)) {
        lists_.note_stored(profile_->lists, now);
    }
    return profile();
}

std::vector<routing::Audience> Belief::audiences(Instant now) {
    if (!settings_.lazy) {
        return {};
    }
    const History& known = history(now);
    auto all = known.audiences();
    const Asker likeliest{all.empty() ? routing::Audience{} : all.front()};
    std::erase_if(all,
                  [&](const auto& one) { return !known.match({one}, settings_.recheck).profile; });
    if (all.empty()) {
        match_ = known.match(likeliest, settings_.recheck);
    }
    return all;
}

void Belief::take(routing::Profile profile, std::optional<Digest> roots,
                  std::optional<Inputs> inputs) {
    forget();
    profile_ = std::move(profile);
    roots_ = roots;
    own_inputs_ = std::move(inputs);
}

void Belief::forget() {
    profile_.reset();
    own_inputs_.reset();
    match_ = {};
    refresh();
}

}  // namespace mcpvisor::policy
