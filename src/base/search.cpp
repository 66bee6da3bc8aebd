#include "base/search.h"

#include <algorithm>
#include <cstring>
#include <string>

namespace crosscheck {

std::size_t find_text(std::string_view text, std::string_view part, std::size_t from) {
  if (part.size() <= 1 || from >= text.size()) return text.find(part, from);
  const void* found = ::memmem(text.data() + from, text.size() - from, part.data(), part.size());
  return found == nullptr ? std::string_view::npos : static_cast<const char*>(found) - text.data();
}

std::size_t find_last_text(std::string_view text, std::string_view part, std::size_t from) {
  if (part.empty() || part.size() > text.size()) return text.rfind(part, from);
  text = text.substr(0, std::min(from, text.size() - part.size()) + part.size());
  const std::string reversed_part(part.rbegin(), part.rend());
  // The window doubles, so that a near match costs only its distance.
  for (std::size_t window = 2 * part.size();; window *= 2) {
    const std::string_view tail = text.substr(text.size() - std::min(window, text.size()));
    const std::size_t found = find_text(std::string(tail.rbegin(), tail.rend()), reversed_part);
    if (found != std::string_view::npos) return text.size() - found - part.size();
    if (tail.size() == text.size()) return found;
  }
}

}  // namespace crosscheck
