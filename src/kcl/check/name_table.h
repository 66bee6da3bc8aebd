#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace crosscheck::kcl::check {

/// A map that keeps the order of insertion. Its keys must outlive it. Most are small, and need no index.
template <typename T>
class NameTable {
 public:
  using Item = std::pair<std::string_view, T>;

  /// The pointer lasts until the next insertion.
  const T* find(std::string_view name) const {
    const std::size_t at = position(name);
    return at < items_.size() ? &items_[at].second : nullptr;
  }

  bool contains(std::string_view name) const { return position(name) < items_.size(); }

  void set(std::string_view name, T value) {
    if (const std::size_t at = position(name); at < items_.size()) {
      items_[at].second = std::move(value);
      return;
    }
    items_.emplace_back(name, std::move(value));
    if (items_.size() <= kMostUnindexed) return;
    for (std::size_t i = index_.size(); i < items_.size(); ++i) index_.emplace(items_[i].first, i);
  }

  void append_names_to(std::vector<std::string>& names) const {
    for (const Item& item : items_) names.emplace_back(item.first);
  }

  bool empty() const { return items_.empty(); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

 private:
  static constexpr std::size_t kMostUnindexed = 24;

  std::size_t position(std::string_view name) const {
    if (!index_.empty()) {
      const auto found = index_.find(name);
      return found != index_.end() ? found->second : items_.size();
    }
    std::size_t at = 0;
    while (at < items_.size() && items_[at].first != name) ++at;
    return at;
  }

  std::vector<Item> items_;
  std::unordered_map<std::string_view, std::size_t> index_;
};

}  // namespace crosscheck::kcl::check
