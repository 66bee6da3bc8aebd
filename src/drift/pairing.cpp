#include "drift/pairing.h"

#include <utility>

namespace crosscheck::drift {
namespace {

/// Bipartite matching by augmenting paths. Taking the first fit is not enough: a loose item can take the only
/// partner of a strict one.
class Matching {
 public:
  Matching(std::size_t count, const std::function<Fit(std::size_t, std::size_t)>& fit)
      : fit_(fit), partners_(count, kUnpaired), owners_(count, kUnpaired) {}

  std::vector<std::size_t> solve() && {
    for (const Fit needed : {Fit::kFull, Fit::kPartial}) {
      for (std::size_t item = 0; item < partners_.size(); ++item) {
        if (partners_[item] == kUnpaired) take_free_partner(item, needed);
      }
      for (std::size_t item = 0; item < partners_.size(); ++item) {
        if (partners_[item] == kUnpaired) displace_for(item, needed);
      }
    }
    return std::move(partners_);
  }

 private:
  /// Starts at the item's own position, where its partner usually is.
  void take_free_partner(std::size_t item, Fit needed) {
    for (std::size_t offset = 0; offset < owners_.size(); ++offset) {
      const std::size_t candidate = (item + offset) % owners_.size();
      if (owners_[candidate] != kUnpaired || fit_(item, candidate) < needed) continue;
      owners_[candidate] = item;
      partners_[item] = candidate;
      return;
    }
  }

  void displace_for(std::size_t start, Fit needed) {
    std::vector<std::size_t> wanted_by(owners_.size(), kUnpaired);
    std::vector<std::size_t> queue{start};
    for (std::size_t next = 0; next < queue.size(); ++next) {
      for (std::size_t candidate = 0; candidate < owners_.size(); ++candidate) {
        if (wanted_by[candidate] != kUnpaired || fit_(queue[next], candidate) < needed) continue;
        wanted_by[candidate] = queue[next];
        if (owners_[candidate] != kUnpaired) {
          queue.push_back(owners_[candidate]);
          continue;
        }
        for (std::size_t taken = candidate; taken != kUnpaired;) {
          owners_[taken] = wanted_by[taken];
          taken = std::exchange(partners_[owners_[taken]], taken);
        }
        return;
      }
    }
  }

  const std::function<Fit(std::size_t, std::size_t)>& fit_;
  std::vector<std::size_t> partners_;
  std::vector<std::size_t> owners_;
};

}  // namespace

std::vector<std::size_t> pair_items(std::size_t count, const std::function<Fit(std::size_t, std::size_t)>& fit) {
  return Matching(count, fit).solve();
}

}  // namespace crosscheck::drift
