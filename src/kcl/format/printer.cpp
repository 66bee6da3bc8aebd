#include "kcl/format/printer.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

namespace crosscheck::kcl::format {
namespace {

bool starts_with_long_string(std::string_view text) {
  if (text.starts_with('r') || text.starts_with('R')) text.remove_prefix(1);
  return text.starts_with(R"(""")") || text.starts_with("'''");
}

}  // namespace

Printer::Printer(const ast::Module& module, IndentStyle style)
    : module_(module), switches_(switches(module.version)), line_starts_{0} {
  if (switches_.format_reads_editorconfig) style_ = style;
  // A final line end starts no further line.
  for (std::size_t at = module.text.find('\n'); at != std::string_view::npos && at + 1 < module.text.size();
       at = module.text.find('\n', at + 1)) {
    line_starts_.push_back(static_cast<std::uint32_t>(at + 1));
  }
}

std::string Printer::print() && {
  if (!module_.doc.text.empty()) {
    write(module_.doc);
    write("\n\n");
  }
  statements(module_.body);
  while (next_comment_ < module_.comments.size()) {
    write_comment();
    write("\n");
  }
  if (switches_.format_trims_final_lines) {
    out_.erase(out_.find_last_not_of('\n') + 1);
    if (!out_.empty()) write("\n");
  }
  // On the first line, a triple-quoted string is documentation and no longer a value.
  if (module_.doc.text.empty() && starts_with_long_string(out_)) out_.insert(0, "\n");
  return std::move(out_);
}

void Printer::write_source(std::uint32_t begin, std::uint32_t end) {
  std::string_view text = module_.text.substr(begin, end - begin);
  for (std::size_t at = text.find("\r\n"); at != std::string_view::npos; at = text.find("\r\n")) {
    write(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  write(text);
}

void Printer::indent() {
  out_.append(static_cast<std::size_t>(style_.tabs ? level_ : level_ * style_.width), style_.tabs ? '\t' : ' ');
}

void Printer::next_line() {
  write("\n");
  indent();
}

int Printer::line_at(std::uint32_t offset) const {
  return static_cast<int>(std::upper_bound(line_starts_.begin(), line_starts_.end(), offset) - line_starts_.begin());
}

bool Printer::has_comment_by(int line) const {
  return next_comment_ < module_.comments.size() && line_at(module_.comments[next_comment_].begin) <= line;
}

int Printer::write_comment() {
  const ast::Comment& comment = module_.comments[next_comment_++];
  write(comment.text);
  return line_at(comment.begin);
}

void Printer::comments_before(const ast::Node& node) {
  if (line_of(node) <= reached_line_) return;
  reached_line_ = line_of(node);
  const int line = switches_.format_keeps_trailing_comments ? reached_line_ - 1 : reached_line_;
  while (has_comment_by(line)) {
    const int written = write_comment();
    next_line();
    if (has_comment_by(line) && !has_comment_by(written + 1)) next_line();
  }
}

void Printer::trailing_comment(int line) {
  if (!switches_.format_keeps_trailing_comments || !has_comment_by(line) || has_comment_by(line - 1)) return;
  write(" ");
  write_comment();
}

void Printer::comments_before_closer(const ast::Node& container) {
  const int last = line_at(container.end) - 1;
  while (has_comment_by(last)) {
    next_line();
    const int written = write_comment();
    if (has_comment_by(last) && !has_comment_by(written + 1)) write("\n");
    reached_line_ = std::max(reached_line_, written);
  }
}

}  // namespace crosscheck::kcl::format
