#include "schema/builtin/table.h"

#include <string>

#include "base/text.h"

namespace crosscheck::schema {
namespace {

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Woverlength-strings"
constexpr char kTableText[] =
#include "schema/builtin/kubernetes.inc"
    ;
#pragma GCC diagnostic pop

constexpr std::string_view kTable(kTableText, sizeof kTableText - 1);

/// The table from the first line that is not less than `text`.
std::string_view table_from(std::string_view text) {
  size_t low = 0;
  size_t high = kTable.size();
  while (low < high) {
    const size_t middle = low + (high - low) / 2;
    const size_t line = middle == 0 ? 0 : kTable.rfind('\n', middle - 1) + 1;
    if (kTable.substr(line, text.size()) < text) {
      low = kTable.find('\n', line) + 1;
    } else {
      high = line;
    }
  }
  return kTable.substr(low);
}

}  // namespace

std::vector<std::string_view> table_words(std::string_view key) {
  const std::string start = std::string(key) + " ";
  const std::string_view rest = table_from(start);
  if (!rest.starts_with(start) || key.find_first_of(" \n") != std::string_view::npos) return {};
  return split(rest.substr(start.size(), rest.find('\n') - start.size()), ' ');
}

std::vector<std::string_view> table_words(std::string_view key, int minor) {
  std::vector<std::string_view> words;
  for (const std::string_view word : table_words(key)) {
    const size_t at = word.find('@');
    const size_t dash = word.rfind('-');
    if (at == std::string_view::npos ||
        (parse_int(word.substr(at + 1, dash - at - 1)) <= minor && minor <= parse_int(word.substr(dash + 1)))) {
      words.push_back(word.substr(0, at));
    }
  }
  return words;
}

std::vector<std::string_view> table_keys(std::string_view prefix) {
  std::vector<std::string_view> keys;
  for (std::string_view rest = table_from(prefix); rest.starts_with(prefix); rest.remove_prefix(rest.find('\n') + 1)) {
    keys.push_back(rest.substr(prefix.size(), rest.find(' ') - prefix.size()));
  }
  return keys;
}

}  // namespace crosscheck::schema
