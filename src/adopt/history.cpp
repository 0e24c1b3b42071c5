#include "history.hpp"

#include <algorithm>

#include "prefix.hpp"

namespace mcpvisor::adopt {
namespace {

/// How an entry spells its `args` when that has no items; empty if it leaves it out.
std::string_view no_args_of(const Launch& launch) {
    const Field& args = launch.fields.args_beside;
    return args.items().empty() ? args.spelling() : "[]";
}

void drop_args(const Launch& launch, std::size_t count, std::string_view no_args, Editor& editor) {
    const Field& args = launch.fields.args;
    if (count < args.items().size() || editor.has_comments(args)) {
        editor.drop_first(args, count);
    } else if (!no_args.empty()) {
        editor.replace(args, no_args);
    } else if (!editor.remove_args(launch.fields.command, args)) {
        editor.replace(args, "[]");
    }
}

/// From after the verb to the end of the prefix.
Span options_span(const Launch& launch) {
    const auto& fields = launch.written.fields;
    return {fields[2].span().begin, fields[launch.prefix - 1].span().end};
}

std::string_view options_text(const Launch& launch) {
    if (launch.written.words_in_first() > 1) {
        return {};
    }
    const Span span = options_span(launch);
    return launch.field.file_text().substr(span.begin, span.size());
}

/// Makes one field, spelt `first`, of all those up to `last`.
void collapse(const Launch& launch, std::size_t last, std::string_view first,
              std::string_view no_args, Editor& editor) {
    const auto& fields = launch.written.fields;
    const auto in_command = launch.fields.command.one_or_more().size();
    if (last < in_command) {
        editor.drop_first(launch.fields.command, last);
        editor.replace(fields[last], first);
    } else if (in_command == 1) {
        editor.replace(fields.front(), first);
        drop_args(launch, last, no_args, editor);
    } else {
        throw Error("its prefix is split between command and args", "remove it by hand");
    }
}

}  // namespace

History::History(const ClientFile& file, const AdoptionRequest& request,
                 const config::Context& context, const Disk& disk)
    : file_(file), is_undoing_(request.undo), is_on_record_(request.is_on_record) {
    try {
        unadopted_.emplace(request.file, config::read_config(request.unadopted, disk), context,
                           disk);
        left_.emplace(request.file, config::read_config(request.left, disk), context, disk);
    } catch (const Error&) {
        unadopted_.reset();
    }
    Editor editor(file.root());
    for (const Launch& launch : file.launches()) {
        try {
            if (launch.prefix > 0) {
                was_put(launch) ? remove(launch, editor) : restore(launch, editor);
            }
        } catch (const Error&) {
            continue;  // so laid out, it counts as written by hand
        }
    }
    undo_all_ = editor.splices();
}

History::Past History::past_of(const Launch& launch) const {
    if (!unadopted_ || !left_) {
        return {};
    }
    const auto was_renamed = [&](const Launch& earlier) {
        const bool is_alike = is_named(launch, earlier.entry.name) ||
                              (is_named(launch, launch.entry.name) &&
                               earlier.server_words() == launch.server_words());
        return is_alike && earlier.entry.project == launch.entry.project &&
               file_.counterpart(earlier) == nullptr;
    };
    const Launch* left = left_->counterpart(launch);
    if (left == nullptr) {
        const auto found = std::ranges::find_if(left_->launches(), was_renamed);
        left = found == left_->launches().end() ? nullptr : &*found;
    }
    const Launch* unadopted = left == nullptr ? nullptr : unadopted_->counterpart(*left);
    return unadopted == nullptr ? Past{} : Past{unadopted, left};
}

bool History::was_put(const Launch& launch) const {
    if (const auto [unadopted, left] = past_of(launch); left != nullptr && left->prefix > 0) {
        // One that has lost its name was written anew.
        return unadopted->prefix == 0 && (launch.options.has("--name") || has_plain_prefix(launch));
    }
    if (is_on_record_ && !left_ && is_named(launch, launch.entry.name)) {
        return true;  // its backups were deleted, and adopt may have written any option
    }
    return is_undoing_ && has_plain_prefix(launch);  // an adopt records it as found
}

bool History::is_ours(const Launch& launch) const {
    return was_put(launch) || (has_plain_prefix(launch) && undo_all_.empty());
}

Strings History::remove(const Launch& launch, Editor& editor) const {
    auto words = launch.server_words();
    if (launch.written.words_in_first() > 1) {
        replace_first(launch, spell(words), editor);
        return words;
    }
    auto last = launch.prefix;
    auto first = launch.written.fields[last].spelling();
    std::string_view no_args = launch.dialect.has(config::Trait::needs_args) ? "[]" : "";
    if (const Launch* earlier = past_of(launch).unadopted;
        earlier != nullptr && earlier->prefix == 0 && !earlier->written.words.empty()) {
        no_args = no_args_of(*earlier);
        // A whole command line, or a padded word, comes back as it was.
        if (const auto& written = earlier->written;
            written.words == words && written.fields.front().text() != words.front()) {
            last += written.words_in_first() - 1;
            first = written.fields.front().spelling();
        }
    }
    collapse(launch, last, first, no_args, editor);
    return words;
}

Strings History::restore(const Launch& launch, Editor& editor) const {
    auto words = launch.written.words;
    const auto [found, left] = past_of(launch);
    // A line that adopt changed would have been split.
    if (left == nullptr || left->prefix == 0 || found->prefix == 0 ||
        launch.written.words_in_first() > 1) {
        return words;
    }
    const auto& changed = left->written.words;
    const auto& former = found->written;
    const bool was_line = former.words_in_first() > 1;
    if (was_line && words == changed && former.words_in_first() == former.words.size()) {
        collapse(launch, words.size() - 1, former.fields[0].spelling(), no_args_of(*found), editor);
        return former.words;
    }
    for (const std::size_t at : {0, 1}) {
        if (words[at] == changed[at] && words[at] != former.words[at]) {
            words[at] = former.words[at];
            editor.replace(launch.written.fields[at],
                           was_line ? spell(words)[at] : former.fields[at].spelling());
        }
    }
    // The options that adopt has changed, unless they have been edited since.
    if (!was_line && options_text(launch) == options_text(*left) &&
        options_text(launch) != options_text(*found)) {
        editor.replace(options_span(launch), options_text(*found));
        const auto end_of = [](const Strings& all, std::size_t prefix) {
            return all.begin() + static_cast<std::ptrdiff_t>(prefix);
        };
        words.erase(words.begin() + 2, end_of(words, launch.prefix));
        words.insert(words.begin() + 2, former.words.begin() + 2,
                     end_of(former.words, found->prefix));
    }
    return words;
}

}  // namespace mcpvisor::adopt
