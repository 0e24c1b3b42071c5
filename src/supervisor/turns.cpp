#include "mcpvisor/supervisor/turns.hpp"

#include <chrono>
#include <optional>
#include <utility>

#include "launch_inputs.hpp"
#include "mcpvisor/base/path.hpp"
#include "mcpvisor/io/environment.hpp"
#include "mcpvisor/io/files.hpp"
#include "mcpvisor/io/lock.hpp"

namespace mcpvisor::supervisor {
namespace {

constexpr Duration lister_rest = 1h;

class LeasedTurn final : public Turns::Turn {
public:
    explicit LeasedTurn(std::optional<io::Lease> lease = {}) : lease_(std::move(lease)) {}

    bool renew() override {
        if (lease_) {
            lease_->renew();
        }
        return !lease_ || !lease_->is_asked_for();
    }

private:
    std::optional<io::Lease> lease_;
};

bool make_place_for(const std::string& file) {
    return !file.empty() && !io::make_folders(std::string(path::parent(file)));
}

std::unique_ptr<LeasedTurn> lease_turn(const std::string& file) {
    if (!make_place_for(file)) {
        return std::make_unique<LeasedTurn>();
    }
    try {
        auto lease = io::Lease::try_take(file, LeasedTurn::life);
        return lease ? std::make_unique<LeasedTurn>(std::move(lease)) : nullptr;
    } catch (const std::exception&) {
        return std::make_unique<LeasedTurn>();
    }
}

}  // namespace

std::string Turns::file(std::string_view name) const {
    const auto cache = io::cache_folder(own_environment_);
    return cache.empty() ? "" : path::join(path::join(cache, "turns"), name);
}

std::string Turns::own_file(std::string_view name) const {
    return file(to_string(LaunchInputs::command(definition_)).append("-").append(name));
}

std::unique_ptr<Turns::Turn> Turns::to_check() const {
    return lease_turn(file("check"));
}

std::unique_ptr<Turns::Turn> Turns::to_list() const {
    return lease_turn(own_file("listing"));
}

bool Turns::is_another_listing() const {
    return !is_own_listing_ && io::Lease::is_taken(own_file("listing"), Turn::life);
}

void Turns::end_listing() const {
    io::Lease::ask_for(own_file("listing"));
}

bool Turns::spend_lister() const {
    const auto mark = own_file("tried");
    if (!make_place_for(mark)) {
        return false;
    }
    const std::string folder(path::parent(mark));
    for (const auto& name : io::list_folder(folder)) {
        const auto status = io::link_status_of(path::join(folder, name));
        if (std::chrono::abs(std::chrono::system_clock::now() - status.modified) > lister_rest) {
            io::remove_file(path::join(folder, name));
        }
    }
    return !io::link_status_of(mark) && !io::replace_private_file(mark, "");
}

void Turns::refund_lister() const {
    io::remove_file(own_file("tried"));
}

}  // namespace mcpvisor::supervisor
