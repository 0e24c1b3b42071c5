#include "mcpvisor/console/guest.hpp"

#include <fmt/core.h>

#include <utility>

#include "mcpvisor/console/render.hpp"
#include "mcpvisor/io/fd.hpp"
#include "questions.hpp"

namespace mcpvisor::console {

Guest::Guest(Wishes wishes) : wishes_(std::move(wishes)) {
    client_.declare(!wishes_.answers.empty(), wishes_.roots);
}

void Guest::begin(io::Loop& loop) {
    loop_ = &loop;
    deadline_ = wishes_.timeout ? loop.now() + *wishes_.timeout : never;
}

void Guest::take_message(std::string line) {
    // The news of a crash or a failed build quotes the last output itself.
    if (const auto output = printed();
        !output.empty() &&
        contains(client::supervisors_words(mcp::scan(line).body), split(output, "\n").back())) {
        printed_.reset();
    }
    inbox_.push_back(std::move(line));
    loop_->stop();
}

void Guest::take_output(std::string_view line) {
    if (wishes_.is_verbose) {
        show(render_text(line));
    } else if (!has_left_ || !printed_.is_full()) {
        printed_.add_line({}, line);
    }
}

void Guest::leave() {
    has_left_ = true;
    part();
}

void Guest::end(Error why) {
    end_ = end_.value_or(std::move(why));
    loop_->stop();
}

std::string Guest::answer(const Question& question) {
    if (answered_ == wishes_.answers.size()) {
        show(describe(question));
        throw Error("the server asks its client for input", "give an --answer for each question");
    }
    return answer_with(question, wishes_.answers[answered_++]);
}

void Guest::show(std::string_view text) {
    io::try_write(io::standard_error, text);
}

std::string Guest::receive() {
    io::Timer late(*loop_, [this] { loop_->stop(); });
    late.set(deadline_);
    while (inbox_.empty() && !end_ && !is_late()) {
        loop_->run();
    }
    if (inbox_.empty() && end_) {
        throw Error(*end_);
    }
    if (is_late()) {
        throw Error(fmt::format("no answer within {}, so the request is cancelled",
                                format_duration(wishes_.timeout.value_or(0s))),
                    "raise --timeout", ExitStatus::timed_out);
    }
    auto line = std::move(inbox_.front());
    inbox_.pop_front();
    return line;
}

}  // namespace mcpvisor::console
