#include "mcpvisor/mcp/framer.hpp"

#include "mcpvisor/base/text.hpp"
#include "mcpvisor/base/units.hpp"

namespace mcpvisor::mcp {

void Outline::add(std::string_view bytes) {
    constexpr std::size_t longest_string = kib;
    constexpr std::size_t longest_outline = 256 * kib;
    for (const char byte : bytes) {
        bool wanted = depth_ <= kept_depth_;
        if (in_string_) {
            in_string_ = escaped_ || byte != '"';
            string_cut_ |= wanted && !escaped_ && text_.size() - string_start_ > longest_string;
            wanted &= !string_cut_ || !in_string_;
            escaped_ = !escaped_ && byte == '\\';
        } else if (byte == '"') {
            in_string_ = true;
            string_cut_ = false;
            string_start_ = text_.size();
        } else if (byte == '{' || byte == '[') {
            kept_depth_ = depth_ == 0 && byte == '[' ? 2 : kept_depth_;
            ++depth_;
        } else if ((byte == '}' || byte == ']') && depth_ > 0) {
            wanted = --depth_ <= kept_depth_;
        } else if (byte == ' ' && (text_.empty() || text_.back() == ' ')) {
            wanted = false;
        }
        if (wanted && text_.size() < longest_outline) {
            text_ += byte;
        }
    }
}

std::optional<Line> Framer::next(std::string_view& input) {
    while (true) {
        if (lent_) {
            partial_.clear();
            outline_.reset();
            lent_ = false;
        }
        const auto end = input.find('\n');
        if (end == std::string_view::npos) {
            keep(input);
            input = {};
            return std::nullopt;
        }
        auto text = input.substr(0, end);
        input.remove_prefix(end + 1);
        if (!partial_.empty() || outline_ || text.size() > limit_) {
            keep(text);
            lent_ = true;
            text = outline_ ? outline_->text() : partial_.view();
        }
        if (outline_ || text.starts_with('{') || !trim(text).empty()) {
            return Line{text, outline_.has_value()};
        }
    }
}

void Framer::keep(std::string_view bytes) {
    if (!outline_ && partial_.size() + bytes.size() > limit_) {
        outline_ = Outline{};
        outline_->add(partial_.view());
        partial_.clear();
    }
    if (outline_) {
        outline_->add(bytes);
    } else {
        partial_.append(bytes);
    }
}

}  // namespace mcpvisor::mcp
