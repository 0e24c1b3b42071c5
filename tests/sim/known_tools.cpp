#include "known_tools.hpp"

namespace mcpvisor::sim {

void KnownTools::note_request(const Errand& errand) {
    if (errand.tool == "late" && instance_.sleep().is_sound_asleep()) {
        waking_calls_.emplace(&errand, instance_.launches());
    }
}

void KnownTools::take(std::size_t index, const mcp::Message& message) {
    const auto tools = json::member(message.body, "tools");
    const Errand& errand = world_.errands.at(index);
    const auto edition = Edition::of(tools);
    const bool has_dev = world_.settings.dev && !is_guest_;
    require(contains(tools, "mcpvisor_call") == has_dev, "dev", "our tools are missing, or astray");
    // If the server has refused its list, `dev` gives an old one, and a call tells of what is new.
    const bool hides_error =
        has_dev && errand.is_with_process && world_.errand_of(message) == nullptr;
    tools_ = listing_ == index && !hides_error ? tools : "";
    // With `dev`, the last known list stands in for a server that is broken, or built for too long.
    const auto& machine = instance_.relay().machine();
    const bool is_made_up = has_dev && !machine.is_serving() &&
                            (files_.verdict().obstacle || files_.verdict().building ||
                             !machine.is_asleep() || machine.is_stuck());
    if (!edition) {
        require(errand.is_with_process || is_made_up, "lazy",
                "an empty list of tools was replayed");
        return;
    }
    require(edition->token == instance_.store().token(), "lazy", "another token's list");
    require(errand.is_with_process || is_made_up || !files_.is_watched() ||
                (edition->code == 0 && instance_.store().had_wrong_profile()) ||
                edition->code >= errand.needs[0],
            "fresh code", "a profile's list is older than the last write");
}

void KnownTools::check_latest(const Errand& errand, const mcp::Message& message) const {
    const auto item = json::elements(json::member(message.body, "content")).at(0);
    const auto text = json::unquote(json::member(item, "text"));
    const auto edition = Edition::of(json::member(text, "tools"));
    require(!edition || edition->code >= errand.needs[0] || files_.was_away_since(errand.arrived),
            "dev", "mcpvisor_tools shows code older than the last write before it");
}

void KnownTools::check_refusal(const Errand& errand) const {
    const auto waking = waking_calls_.find(&errand);
    require(waking == waking_calls_.end() || !instance_.sleep().is_woken_after(waking->second) ||
                !has_late_one(),
            "lazy", "a listed tool was refused on waking");
}

}  // namespace mcpvisor::sim
