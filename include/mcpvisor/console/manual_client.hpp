#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "mcpvisor/client/client.hpp"
#include "mcpvisor/console/arguments.hpp"

namespace mcpvisor::console {

struct Question;
class Responder;

/// Makes a person's requests, in the era that the server takes, and waits for the answers. All but
/// `call` throw `client::Rejection`.
class ManualClient {
public:
    class Channel {
    public:
        virtual void send(std::string_view line) = 0;
        /// Waits for a line. If it throws instead, the request is cancelled.
        virtual std::string receive() = 0;
        /// Progress or a log message, as printable lines.
        virtual void show(std::string_view text) = 0;
        /// See questions.hpp.
        virtual std::string answer(const Question& question) = 0;
        /// Whether the process may have had other clients, and so have settled on an era.
        virtual bool is_shared() const { return false; }
        /// The server has started properly.
        virtual void on_greeted() {}

    protected:
        ~Channel() = default;
    };

    struct Result {
        std::string json;  ///< the result, or {"error": …}
        bool is_error = false;
        std::string advice{};  ///< on an error
    };

    /// With an `era`, it tries no other.
    explicit ManualClient(Channel& channel, mcp::Era era = mcp::Era::unknown);
    ~ManualClient();

    /// Before the first request. `answers`: to elicitation and sampling.
    void declare(bool answers, const Strings& roots);
    const Responder& responder() const { return *responder_; }
    void change_roots(Strings folders);
    /// Those that have come between requests.
    void answer_questions();

    /// Returns its result, once the server has had all the input that it asks for.
    std::string request(std::string_view method, const std::string& params);
    /// Each entry of every page, as JSON.
    Strings entries(mcp::Method list);
    void subscribe(const std::string& uri);
    void unsubscribe(const std::string& uri);
    void set_log_level(const std::string& level);

    /// Every page.
    Tools list();
    /// The same, waiting only for the greeting: lines given to `take` move it on.
    void begin_list();
    /// Its outcome, once. Nothing while it is under way.
    std::optional<Tools> finish_list();
    /// The server judges the call. The list is fetched only to type the words or explain a failure.
    Result call(const std::string& tool, Words words);

    /// For a line that comes between requests.
    void take(std::string_view line) { client_.take(line); }
    bool is_listing() const { return listing_ != nullptr; }
    /// How often the server has announced that its tools have changed.
    std::uint64_t announcements() const { return announcements_; }

private:
    /// Does nothing once it has succeeded.
    void greet();
    /// Makes a request, and returns its result or throws its error.
    std::string await(const std::function<std::string(client::Client::Take)>& request);
    void await_list(client::Listing& listing);
    std::string call_as_task(std::string_view params);
    void take_notification(const mcp::Message& message);

    Channel& channel_;
    mcp::Era wanted_era_;
    client::Client client_;
    std::unique_ptr<Responder> responder_;
    std::map<std::string, std::string> listens_;  ///< a modern subscription's request, by its URI
    std::unique_ptr<client::Listing> listing_;
    std::uint64_t announcements_ = 0;
};

}  // namespace mcpvisor::console
