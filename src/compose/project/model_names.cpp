#include "compose/project/model_names.h"

#include <algorithm>
#include <array>

#include "base/ascii.h"
#include "base/text.h"

namespace crosscheck::compose {
namespace {

// Those of Go's linter, in order.
constexpr std::array<std::string_view, 41> kInitialisms = {
    "ACL",  "API",  "ASCII", "CPU", "CSS",  "DNS", "EOF", "GUID", "HTML", "HTTP", "HTTPS", "ID",   "IP",  "IPv4",
    "IPv6", "JSON", "LHS",   "OAI", "QPS",  "RAM", "RHS", "RPC",  "SLA",  "SMTP", "SQL",   "SSH",  "TCP", "TLS",
    "TTL",  "UDP",  "UI",    "UID", "UUID", "URI", "URL", "UTF8", "VM",   "XML",  "XMPP",  "XSRF", "XSS"};

/// The longest that `text` starts with, unless a small letter follows it.
std::string_view leading_initialism(std::string_view text) {
  std::string_view longest;
  for (const std::string_view known : kInitialisms) {
    if (text.starts_with(known) && (text.size() == known.size() || !is_lower(text[known.size()]))) longest = known;
  }
  return longest;
}

std::string_view word_for_sign(char sign) {
  switch (sign) {
    case '@':
      return "At";
    case '&':
      return "And";
    case '|':
      return "Pipe";
    case '$':
      return "Dollar";
    case '!':
      return "Bang";
    default:
      return {};
  }
}

/// A word is an initialism, or runs up to the next capital or punctuation.
std::vector<std::string_view> words_of_name(std::string_view name) {
  std::vector<std::string_view> words;
  while (!name.empty()) {
    std::size_t length = leading_initialism(name).size();
    if (length == 0 && is_alphanumeric(name[0])) {
      for (length = 1; length < name.size() && (is_lower(name[length]) || is_digit(name[length]));) ++length;
    }
    const std::string_view word = length == 0 ? word_for_sign(name[0]) : name.substr(0, length);
    if (!word.empty()) words.push_back(word);
    name.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return words;
}

/// The labels of a group, taking a run of single letters for a broken initialism.
std::vector<std::string> likely_labels(std::string_view path) {
  const std::vector<std::string_view> parts = split(path, '.');
  std::vector<std::string> labels;
  bool is_open = false;
  for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
    if (!is_open) labels.emplace_back();
    labels.back() += *part;
    is_open = part->size() == 1 && labels.back() != "m";
  }
  return labels;
}

}  // namespace

std::string go_name(std::string_view words) {
  std::string name;
  for (const std::string_view word : words_of_name(words)) {
    const auto is_word = [&](std::string_view known) { return equal_ignoring_case(known, word); };
    if (std::any_of(kInitialisms.begin(), kInitialisms.end(), is_word)) {
      name += to_upper_ascii(word);
    } else {
      // A single letter keeps its case, which is why the `m` of a namespaced group joins the word before it.
      name += word.size() == 1 ? std::string(word) : to_upper_ascii(word.substr(0, 1)) + std::string(word.substr(1));
    }
  }
  if (name.empty() || !is_letter(name[0])) return "X" + name;
  return to_upper_ascii(name.substr(0, 1)) + name.substr(1);
}

std::string model_package_of(std::string_view group) {
  // The tool reads the group back from the name of the generated file, which has been through `go_name` twice.
  const std::string name = go_name(go_name(group));
  std::vector<std::string> parts;
  for (const std::string_view word : words_of_name(name)) parts.push_back(to_lower_ascii(word));
  std::reverse(parts.begin(), parts.end());
  return join(parts, ".");
}

std::vector<std::string> groups_of_model_package(std::string_view path, const std::vector<std::string>& known) {
  const auto fitting = [&](std::vector<std::string> groups) {
    std::erase_if(groups, [&](const std::string& group) { return model_package_of(group) != path; });
    return groups;
  };
  if (std::vector<std::string> groups = fitting(known); !groups.empty()) return groups;
  const std::vector<std::string> labels = likely_labels(path);
  std::vector<std::string> guesses = {join(labels, ".")};
  // Crossplane puts `.m.` before the domain.
  if (labels.size() > 2 && labels[labels.size() - 3].ends_with('m')) {
    std::vector<std::string> namespaced = labels;
    std::string& label = namespaced[labels.size() - 3];
    label.insert(label.size() - 1, ".");
    if (!label.starts_with('.')) guesses.push_back(join(namespaced, "."));
  }
  return fitting(std::move(guesses));
}

}  // namespace crosscheck::compose
