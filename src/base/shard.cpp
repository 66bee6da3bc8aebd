#include "base/shard.h"

#include <fmt/core.h>

#include "base/digest.h"
#include "base/error.h"
#include "base/text.h"

namespace crosscheck {

Shard Shard::parse(std::string_view text) {
  if (text.empty()) return {};
  const std::vector<std::string_view> parts = split(text, '/');
  const std::optional<std::int64_t> index = parse_int(parts.front());
  const std::optional<std::int64_t> count = parse_int(parts.back());
  if (parts.size() != 2 || !index || !count || *count < 1 || *index < 0 || *index > *count) {
    throw Error(fmt::format("`{}` is not a shard", text), {}, "write I/N, with I from 1 to N (or from 0 to N-1)");
  }
  return {static_cast<std::uint64_t>(*index % *count), static_cast<std::uint64_t>(*count)};
}

bool Shard::owns(std::string_view key) const {
  // FNV's lowest bits depend only on the lowest bits of each byte.
  const std::uint64_t hash = stable_hash(key);
  return (hash ^ hash >> 32U) % count == index;
}

}  // namespace crosscheck
