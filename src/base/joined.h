#pragma once

#include <cstddef>
#include <iterator>
#include <vector>

namespace crosscheck {

/// The items of all the parts, in order.
template <typename Item>
std::vector<Item> joined(std::vector<std::vector<Item>> parts) {
  std::size_t count = 0;
  for (const std::vector<Item>& part : parts) count += part.size();
  std::vector<Item> items;
  items.reserve(count);
  for (std::vector<Item>& part : parts) {
    items.insert(items.end(), std::make_move_iterator(part.begin()), std::make_move_iterator(part.end()));
    part = std::vector<Item>();
  }
  return items;
}

}  // namespace crosscheck
