#pragma once

#include <fmt/core.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "mcpvisor/platform/process_tree.hpp"

namespace mcpvisor::supervisor {

/// A command that is run to its end, with no input. It has a keeper, so it leaves nothing behind.
class Errand final : io::Upstream::Observer, Pinned {
public:
    struct Limits {
        Duration time;
        std::string overdue;  ///< the failure after that
        Duration stop_timeout;
    };
    /// Called from the loop.
    struct Handlers {
        std::function<void(std::string_view bytes)> output;
        std::function<void(std::string_view bytes)> errors;
        std::function<void(Event event)> event;
        /// Its whole tree is gone. `failure` is as in "exited with status 2"; empty on success.
        std::function<void(const std::string& failure)> done;
    };

    Errand(io::Scope scope, platform::ProcessTrees& trees, platform::TreePlan plan, Limits limits,
           Handlers handlers)
        : program_(plan.command.program),
          limits_(std::move(limits)),
          handlers_(std::move(handlers)),
          too_long_(scope, [this] { cancel(limits_.overdue); }),
          kill_(scope, [this] { tree_->kill(); }),
          done_(scope, [this] { handlers_.done(failure_.value_or("")); }) {
        try {
            tree_ = trees.launch(scope, std::move(plan), *this);
            tree_->close_input();
            too_long_.set_after(limits_.time);
        } catch (const Error& error) {
            failure_ = error.what();
            done_.schedule();
        }
    }

    void cancel(std::string why) {
        if (tree_ && !failure_) {
            failure_ = std::move(why);
            tree_->terminate();
            kill_.set_after(limits_.stop_timeout);
        }
    }

private:
    void on_started(Pid /*pid*/) override {}
    void on_spawn_failed(std::error_code error) override {
        failure_ = fmt::format("can't run {}: {}", program_, error.message());
    }
    void on_output(std::string_view bytes) override { handlers_.output(bytes); }
    void on_output_closed() override {}
    void on_errors(std::string_view bytes) override { handlers_.errors(bytes); }
    void on_input_drained() override {}
    void on_exit(ProcessExit exit) override {
        cancel(exit.succeeded() ? "" : exit.describe());  // whatever it left running
    }
    void on_event(Event event) override { handlers_.event(std::move(event)); }
    void on_gone() override { done_.schedule(); }

    std::string program_;
    Limits limits_;
    Handlers handlers_;
    std::optional<std::string> failure_;
    std::unique_ptr<io::Upstream> tree_;
    io::Timer too_long_;
    io::Timer kill_;
    io::Task done_;
};

}  // namespace mcpvisor::supervisor
