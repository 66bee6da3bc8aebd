#include "compose/functions/go_templating/written_lines.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <vector>

#include "base/text.h"
#include "base/unicode.h"
#include "secrets/secret_text.h"
#include "secrets/source_lines.h"

namespace crosscheck::compose {
namespace {

// A parser stumbles some lines after the cause.
constexpr std::size_t kLinesBeforeFault = 4;
constexpr std::size_t kLinesAfterFault = 1;
constexpr std::size_t kWidestWrittenLine = 120;

/// Which bytes of a template's output may not be shown.
class HiddenOutput {
 public:
  explicit HiddenOutput(const gotemplate::Output& output) : text_(output.text), is_hidden_(text_.size()) {
    for (const std::string_view secret : secrets::named_secrets(text_, secrets::Syntax::kYaml)) hide(secret);
    for (const std::string_view secret : secrets::secrets_by_shape(text_)) hide(secret);
    for (std::size_t i = 0; i < output.pieces.size(); ++i) {
      const std::size_t start = output.pieces[i].offset;
      const std::size_t end = i + 1 < output.pieces.size() ? output.pieces[i + 1].offset : text_.size();
      if (!output.pieces[i].literal) screen(text_.substr(start, end - start));
    }
  }

  std::string shown(std::string_view line) const {
    std::string kept;
    std::size_t at = 0;
    for (std::size_t width = 0; at < line.size() && width < kWidestWrittenLine; ++width) {
      const std::size_t start = at;
      next_code_point(line, at);
      if (!is_hidden_[offset_of(line) + start]) {
        kept += line.substr(start, at - start);
      } else if (!kept.ends_with(secrets::kRedacted)) {
        kept += secrets::kRedacted;
      }
    }
    return at < line.size() ? kept + "..." : kept;
  }

 private:
  std::size_t offset_of(std::string_view part) const { return static_cast<std::size_t>(part.data() - text_.data()); }
  void hide(std::string_view part) {
    std::fill_n(is_hidden_.begin() + static_cast<std::ptrdiff_t>(offset_of(part)), part.size(), true);
  }

  // An action may print a secret from anywhere, in any form. What explains a fault is its lines, colons and dashes.
  void screen(std::string_view printed) {
    const std::string_view bare = trim(printed);
    const std::size_t first = bare.find_first_not_of("\"'");
    if (first == std::string_view::npos) return;
    if (is_hidden_[offset_of(bare) + first]) return hide(bare);
    const auto is_space = [](unsigned char c) { return std::isspace(c) != 0; };
    for (const auto* at = bare.begin(); at != bare.end();) {
      const std::string_view word(at, std::find_if(at, bare.end(), is_space));
      if (word != "-") hide(word.substr(0, word.size() - (word.ends_with(':') ? 1 : 0)));
      at = std::find_if_not(word.end(), bare.end(), is_space);
    }
  }

  std::string_view text_;
  std::vector<bool> is_hidden_;
};

}  // namespace

std::string written_lines_around(const gotemplate::Output& output, std::size_t offset) {
  const HiddenOutput hidden(output);
  // Actions leave blank lines behind, which would crowd out the rest.
  std::vector<std::string_view> lines = split_lines(output.text);
  std::erase_if(lines, [](std::string_view line) { return trim(line).empty(); });
  const auto starts_earlier = [&](std::string_view line) { return line.data() <= output.text.data() + offset; };
  const std::size_t fault = std::max<std::size_t>(std::count_if(lines.begin(), lines.end(), starts_earlier), 1) - 1;
  std::vector<std::string> shown;
  for (std::size_t i = fault - std::min(fault, kLinesBeforeFault); i < lines.size() && i <= fault + kLinesAfterFault;
       ++i) {
    const std::string_view line = lines[i].substr(0, lines[i].find_last_not_of('\r') + 1);
    shown.push_back(fmt::format("{} {}", i == fault ? '>' : ' ', hidden.shown(line)));
  }
  return join(shown, "\n");
}

}  // namespace crosscheck::compose
