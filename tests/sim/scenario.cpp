#include "scenario.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <vector>

#include "client.hpp"
#include "desk.hpp"

namespace mcpvisor::sim {
namespace {

constexpr unsigned storm_length = 80;
constexpr unsigned most_clients = 4;
constexpr unsigned flood_odds = 12;
constexpr unsigned most_steps = 100'000;
/// Outlasts the longest freeze and the longest start, one after the other.
constexpr Duration recovery_time = 6min;
/// What is kept at rest: the handshake, the lists, the last failure, and the names of a few files.
constexpr std::size_t most_relay_blocks = 24;
/// With `lazy` or `idleStop`: a profile, its inputs, and the names of the tools that were called.
constexpr std::size_t most_profile_blocks = 10;
/// With `lazy`, two looks at the store, each of which adds one for each start that it saw.
constexpr std::size_t most_history_blocks = 14;
/// With `dev`, the latest tools by name.
constexpr std::size_t most_dev_blocks = 8;
constexpr std::size_t most_tracker_blocks = 16;

class Scenario : Pinned {
public:
    Scenario(std::uint64_t seed, bool traces)
        : world_(seed, traces), files_(world_, [this](const watch::Changes& changes) {
              for (Instance& instance : instances_) {
                  instance.files_changed(changes);
              }
          }) {
        choose_settings();
        if (world_.one_in(flood_odds)) {
            allow_floods();
        }
        choose_habits();
        files_.watch_anew();
        const unsigned eras = world_.below(4);
        if (eras != 0) {
            instances_.emplace_back(world_, files_, mcp::Era::legacy);
        }
        if (eras < 2) {
            instances_.emplace_back(world_, files_, mcp::Era::modern);
        }
        if (world_.settings.lazy && world_.one_in(4)) {
            Instance& twin = some_instance();
            instances_.emplace_back(world_, files_, twin.era(), &twin);
        }
    }

    void storm() {
        // Some storms are a blur and some are slow, and each leaves out some kinds of trouble.
        const Duration pace = std::array<Duration, 3>{300ms, 5s, 60s}.at(world_.below(3));
        std::vector<void (Scenario::*)()> troubles(3, &Scenario::talk);
        for (const auto trouble :
             {&Scenario::talk, &Scenario::trouble_client, &Scenario::change_files,
              &Scenario::trouble_process, &Scenario::give_command}) {
            troubles.insert(troubles.end(), world_.below(3), trouble);
        }
        troubles.insert(troubles.end(), world_.has_floods ? 2 : 0, &Scenario::flood);
        if (files_.is_polled()) {
            run_for(100ms);  // until the first scan, an edit is like one made before we began
        }
        if (world_.settings.lazy) {
            troubles.insert(troubles.end(), world_.below(4), &Scenario::let_sleep);
            troubles.insert(troubles.end(), world_.below(2), &Scenario::change_surroundings);
            run_for(1s);
            for (Instance& instance : instances_) {
                instance.begin_lazily();
            }
            if (world_.one_in(2)) {
                open_windows();
            }
        }
        for (unsigned turn = 0; turn < storm_length; ++turn) {
            (this->*troubles.at(world_.below(troubles.size())))();
            run_for(world_.up_to(pace));
        }
    }

    void calm() {
        world_.trace("world", "faults cease");
        world_.is_stormy = false;
        run_for(30s);
        files_.fix();
        for (Instance& instance : instances_) {
            if (instance.relay().machine().is_held_down()) {
                instance.command(lifecycle::Start{});
            }
        }
        run_for(recovery_time);
        std::ranges::for_each(instances_, &Instance::check_at_rest);

        world_.trace("world", "last calls");
        world_.settings.sleep_after.reset();  // so that the process is there to be looked at
        for (Client* client : present()) {
            client->call();
        }
        run_for(10s);
        for (const Client* client : present()) {
            client->check_served();
        }
        for (const Instance& instance : instances_) {
            check_listens(instance);
        }
    }

    void part() {
        for (Client* client : present()) {
            client->leave();
        }
        run_for(1s);
        for (const Instance& instance : instances_) {
            check_unburdened(instance);
        }
        const auto before = launches();
        run_for(1min);
        require(launches() == before, "settles", "a launch with nothing to cause it");
    }

    void end() {
        // A shutdown would hide what is kept for as long as a process lives.
        if (world_.has_floods && world_.one_in(2)) {
            check_memory();
        } else {
            shut_down();
        }
    }

private:
    void shut_down() {
        world_.trace("world", "shuts down");
        for (Instance& instance : instances_) {
            instance.command(lifecycle::Stop{Reason::shutdown});
            require(instance.process() == nullptr || !instance.process()->is_serving(),
                    "nothing grows", "it drains for clients that have left");
        }
        run_for(1min);
        for (const Instance& instance : instances_) {
            require(instance.process() == nullptr, "nothing left", "a tree outlived the shutdown");
            require(instance.deadline() == never, "settles", "a timer is still armed");
        }
        require(files_.verdict().is_settled() || files_.is_polled(), "settles",
                "the files were never judged");
    }

    void check_memory() {
        for (Instance& instance : instances_) {
            const auto is_due = [&](const routing::Call& call) {
                return !world_.habits.ignores_discovery || call.request.session ||
                       call.request.method != mcp::Method::discover;
            };
            require(instance.relay().router().calls.select(is_due).size() <= 1, "nothing grows",
                    "requests other than a health probe were left open");
            const auto blocks = instance.dismantle() - instance.tasks().size();
            const auto starts = instance.store().profiles().cache->files.size();
            const auto& settings = world_.settings;
            const auto most = most_relay_blocks +
                              (settings.lazy || has_had_idle_stop_ ? most_profile_blocks : 0) +
                              (settings.lazy ? most_history_blocks + (2 * starts) : 0) +
                              (settings.dev ? most_dev_blocks : 0);
            world_.trace("relay", "has kept", fmt::format("{} blocks of {}", blocks, most));
            require(blocks <= most, "nothing grows", "the relay has kept memory");
        }
        const auto blocks = files_.dismantle();
        require(blocks <= most_tracker_blocks, "nothing grows", "the tracker has kept memory");
    }

    void allow_floods() {
        const auto few = [&] { return 2 + std::size_t{world_.below(12)}; };
        world_.has_floods = true;
        world_.bounds = {.held_bytes = few() * 4 * kib,
                         .in_flight = few(),
                         .streams = few(),
                         .subscriptions = few(),
                         .server_requests = few(),
                         .tasks = few()};
        world_.most_dirty = few();
    }

    void choose_settings() {
        auto& settings = world_.settings;
        settings.max_message = 2 * kib;
        settings.max_failures = world_.one_in(2) ? 3 : 10;
        settings.start_timeout = world_.one_in(2) ? 5s : 120s;
        // With no fault, a call may wait 11 s: for an ignored discovery, a stop that takes SIGKILL
        // because the server wrote a file, and a second discovery.
        settings.hold_timeout = world_.one_in(3) ? 12s : 50s;
        settings.drain_timeout = world_.one_in(3) ? 100ms : 10s;
        settings.lazy = world_.one_in(2);
        settings.sleep_after =
            std::array<std::optional<Duration>, 4>{2s, 20s, 10h, std::nullopt}.at(world_.below(4));
        settings.recheck = world_.one_in(2) ? 5s : 24h;
        settings.dev = world_.one_in(5);
        settings.hang_timeout = world_.one_in(4) ? std::optional(20s) : std::nullopt;
        settings.call_timeout = world_.one_in(3) ? std::optional(8s) : std::nullopt;
        settings.max_memory = world_.one_in(4) ? std::optional(10 * mib) : std::nullopt;
        choose_live_settings();
    }

    void choose_habits() {
        const auto if_lazy = [&] { return world_.settings.lazy && world_.one_in(5); };
        world_.habits = {.ignores_discovery = world_.one_in(10),
                         .heeds_roots = if_lazy() && !world_.has_floods,
                         .has_late_tool = if_lazy(),
                         .unlocks_a_tool = if_lazy(),
                         .is_package = world_.one_in(3)};
        world_.stateful_odds = world_.one_in(world_.settings.lazy ? 4 : 2) ? 1 : 10;
    }

    /// Those that the checks can follow through a change.
    void choose_live_settings() {
        auto& settings = world_.settings;
        settings.debounce = world_.one_in(4) ? 500ms : 50ms;
        settings.idle_stop = world_.one_in(4) ? std::optional(15s) : std::nullopt;
        has_had_idle_stop_ |= settings.idle_stop.has_value();
        settings.health_interval = world_.one_in(4) ? std::optional(12s) : std::nullopt;
    }

    Instance& some_instance() { return instances_.at(world_.below(instances_.size())); }

    Client* some_client(const Instance& instance) {
        const auto& clients = instance.clients();
        return clients.empty() ? nullptr
                               : std::next(clients.begin(), world_.below(clients.size()))->second;
    }

    std::vector<Client*> present() const {
        std::vector<Client*> all;
        for (const Instance& instance : instances_) {
            for (const auto& [id, client] : instance.clients()) {
                all.push_back(client);
            }
        }
        return all;
    }

    std::size_t launches() const {
        std::size_t count = 0;
        for (const Instance& instance : instances_) {
            count += instance.launches();
        }
        return count;
    }

    Client& add_client(Instance& instance) {
        return clients_.emplace_back(world_, files_, instance, SessionId{clients_.size() + 1},
                                     world_.one_in(5));
    }

    void talk() {
        Instance& instance = some_instance();
        Client* client = some_client(instance);
        if (client == nullptr || (instance.clients().size() < most_clients && world_.one_in(12))) {
            add_client(instance);
        } else if (client->can_ask()) {
            client->ask_something();
        }
    }

    /// As most sessions begin, with a list and no call.
    void open_windows() {
        for (Instance& instance : instances_) {
            add_client(instance);
        }
        if (world_.one_in(4)) {
            change_surroundings();
        }
        for (int round = 0; round < 2; ++round) {
            run_for(100ms);
            for (Client* client : present()) {
                if (client->can_ask()) {
                    round == 0 ? client->listen() : client->list();
                }
            }
        }
        run_for(250ms + world_.up_to(20s));
    }

    /// Then clients ask for the tools, so the next trouble may fall in a check.
    void let_sleep() {
        Instance& instance = some_instance();
        if (world_.one_in(2)) {
            world_.trace("operator", "sleep", instance.name());
            instance.command(lifecycle::Sleep{Reason::put_to_sleep});
        }
        run_for(1s * world_.below(30));
        for (const Instance& window : instances_) {
            if (Client* client = some_client(window); client != nullptr && client->can_ask()) {
                client->list();
                if (world_.one_in(4) && client->can_ask()) {
                    client->call();
                }
            }
        }
        run_for(250ms);
    }

    void change_surroundings() {
        if (!world_.habits.heeds_roots || world_.one_in(3)) {
            some_instance().store().lend_turn();
            return;
        }
        ++world_.roots;
        std::ranges::for_each(present(), &Client::tell_of_roots);
    }

    void flood() {
        Instance& instance = some_instance();
        const unsigned choice = world_.below(6);
        if (choice == 0) {
            files_.flood();
        } else if (choice == 1) {
            send_visitors(instance);
        } else if (Client* client = some_client(instance)) {
            client->flood(world_.flood_size());
        }
    }

    /// So many that a scrap left behind by each adds up.
    void send_visitors(Instance& instance) {
        for (unsigned left = world_.flood_size(); left > 0; --left) {
            Client& visitor = add_client(instance);
            run_for(100ms);
            if (visitor.can_ask()) {
                world_.one_in(2) ? visitor.ask_something() : visitor.flood(2);
            }
            run_for(world_.one_in(2) ? 100ms : world_.up_to(1s));
            visitor.leave();
        }
    }

    void trouble_client() {
        Client* client = some_client(some_instance());
        if (client == nullptr) {
            return;
        }
        const unsigned choice = world_.below(8);
        if (choice == 0) {
            client->leave();
        } else if (choice == 1) {
            client->finish();
        } else if (choice == 2) {
            client->stall();
        } else if (client->can_ask()) {
            choice == 3 ? client->babble() : client->cancel();
        }
    }

    void change_files() {
        constexpr std::array changes{&Files::edit,  &Files::edit,     &Files::edit,
                                     &Files::touch, &Files::overflow, &Files::rebuild_from_clean};
        (files_.*changes.at(world_.below(changes.size())))();
    }

    void trouble_process() {
        constexpr std::array faults{&Process::crash, &Process::crash, &Process::close_output,
                                    &Process::freeze, &Process::babble};
        Instance& instance = some_instance();
        if (instance.process() != nullptr) {
            (instance.process()->*faults.at(world_.below(faults.size())))();
        } else {
            instance.crowd();
        }
    }

    void give_command() {
        constexpr std::array words{"start",    "start", "restart",   "stop",
                                   "stop now", "sleep", "new config"};
        const std::array<lifecycle::Input, 6> commands{lifecycle::Start{},
                                                       lifecycle::Start{},
                                                       lifecycle::Restart{},
                                                       lifecycle::Stop{},
                                                       lifecycle::Stop{.urgent = true},
                                                       lifecycle::Sleep{Reason::put_to_sleep}};
        const unsigned choice = world_.below(words.size());
        if (choice == commands.size()) {
            world_.trace("operator", words.at(choice));
            choose_live_settings();
            files_.watch_anew();
            std::ranges::for_each(instances_, &Instance::reconfigure);
            return;
        }
        Instance& instance = some_instance();
        world_.trace("operator", words.at(choice), instance.name());
        if (std::string_view(words.at(choice)).ends_with("start")) {
            files_.retry();
        }
        instance.command(commands.at(choice));
    }

    /// Nobody is woken but at the deadline that they named, so one that is missing shows.
    void run_for(Duration duration) {
        const Instant end = world_.now + duration;
        while (true) {
            require(++steps_ < most_steps, "settles", "it spins");
            std::ranges::for_each(instances_, &Instance::check);
            Instance& first = *std::ranges::min_element(instances_, {}, &Instance::deadline);
            const Instant next = std::min({world_.next_due(), files_.deadline(), first.deadline()});
            if (next > end) {
                break;
            }
            world_.now = std::max(world_.now, next);
            if (next == world_.next_due()) {
                world_.do_next();
            } else if (next == first.deadline()) {
                first.settle();
            } else {
                files_.tick();
            }
        }
        world_.now = end;
    }

    static void check_listens(const Instance& instance) {
        std::size_t wanted = 0;
        for (const auto& [id, client] : instance.clients()) {
            wanted += client->listens();
        }
        require(wanted == 0 || instance.process()->server().listens() == wanted, "session stays",
                "the server has other listens than its clients");
    }

    static void check_unburdened(const Instance& instance) {
        if (instance.process() != nullptr && instance.process()->is_serving()) {
            const Server& server = instance.process()->server();
            require(server.subscriptions().empty(), "nothing grows", "a subscription was left");
            require(server.listens() == 0, "nothing grows", "a listen was left");
            require(server.open_asks() == 0, "nothing grows", "a question was left unanswered");
        }
    }

    World world_;
    Files files_;
    std::deque<Instance> instances_;
    std::deque<Client> clients_;
    unsigned steps_ = 0;
    bool has_had_idle_stop_ = false;  ///< whose last lists are kept
};

}  // namespace

void play(std::uint64_t seed, bool traces) {
    Scenario scenario(seed, traces);
    scenario.storm();
    scenario.calm();
    scenario.part();
    scenario.end();
    if (seed % 16 == 0) {  // it has far fewer ways to go
        World world(seed, traces);
        desk::play(world);
    }
}

}  // namespace mcpvisor::sim
