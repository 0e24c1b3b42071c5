#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include <array>
#include <list>
#include <span>

#include "http_response.hpp"
#include "link.hpp"
#include "posix.hpp"

namespace bench {
namespace {

class HttpLink : public Link {
public:
    HttpLink(int port, std::string_view token)
        : port_(port),
          head_("POST /mcp HTTP/1.1\r\nHost: 127.0.0.1:" + std::to_string(port) +
                "\r\nAuthorization: Bearer " + std::string(token) +
                "\r\nContent-Type: application/json"
                "\r\nAccept: application/json, text/event-stream\r\n") {}

    void request(std::string_view message) override {
        if (idle_.empty()) {
            open_connection();
        }
        output_.assign(head_).append(session_headers_).append("Content-Length: ");
        output_.append(std::to_string(message.size())).append("\r\n\r\n").append(message);
        write_all(idle_.back()->socket.get(), output_);
        idle_.pop_back();
    }

    /// Waits for the 202, since the next request could overtake it on another connection.
    void notify(std::string_view message) override {
        request(message);
        for (std::vector<std::string_view> none; idle_.size() < connections_.size();) {
            receive(none);
        }
    }

    void receive(std::vector<std::string_view>& messages) override {
        std::array<epoll_event, 64> events{};
        const int count =
            checked(epoll_wait(poller_.get(), events.data(), events.size(), -1), "epoll_wait");
        for (const auto& event : std::span(events).first(count)) {
            read_from(*static_cast<Connection*>(event.data.ptr), messages);
        }
    }

    /// Node closes a connection after five idle seconds, which could race with its next use.
    void rest() override {
        idle_.clear();
        connections_.clear();
    }

private:
    struct Connection {
        Fd socket;
        std::string input{};
        HttpResponse latest{};
    };

    void open_connection() {
        Connection& connection = connections_.emplace_back(
            Connection{Fd(checked(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket"))});
        const int fd = connection.socket.get();
        const int on = 1;
        checked(setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on), "setsockopt");
        sockaddr_in address{};
        address.sin_family = AF_INET;
        address.sin_port = htons(static_cast<std::uint16_t>(port_));
        address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        checked(connect(fd, reinterpret_cast<sockaddr*>(&address), sizeof address), "connect");
        epoll_event event{EPOLLIN, {&connection}};
        checked(epoll_ctl(poller_.get(), EPOLL_CTL_ADD, fd, &event), "epoll_ctl");
        idle_.push_back(&connection);
    }

    void read_from(Connection& connection, std::vector<std::string_view>& messages) {
        const auto size =
            checked(read(connection.socket.get(), buffer_.data(), buffer_.size()), "read");
        if (size == 0) {
            throw std::runtime_error("the server closed a connection");
        }
        auto response = parse_response(connection.input.append(buffer_.data(), size));
        if (!response) {
            return;
        }
        if (session_headers_.empty() && !response->session.empty()) {
            session_headers_ = "Mcp-Session-Id: " + response->session +
                               "\r\nMCP-Protocol-Version: " + std::string(protocol_version) +
                               "\r\n";
        }
        connection.input.clear();
        connection.latest = std::move(*response);
        connection.latest.list_messages(messages);
        idle_.push_back(&connection);
    }

    int port_;
    std::string head_;
    std::string session_headers_;
    std::string output_;
    std::array<char, 65536> buffer_{};
    Fd poller_{checked(epoll_create1(EPOLL_CLOEXEC), "epoll_create1")};
    std::list<Connection> connections_;
    std::vector<Connection*> idle_;
};

}  // namespace

std::unique_ptr<Link> link_by_http(int port, std::string_view token) {
    return std::make_unique<HttpLink>(port, token);
}

}  // namespace bench
