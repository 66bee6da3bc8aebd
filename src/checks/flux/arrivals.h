#pragma once

#include <map>
#include <set>
#include <vector>

#include "checks/flux/deliveries.h"
#include "checks/flux/dependencies.h"

namespace crosscheck::checks {

/// Who brings each object, definition and Composition to one cluster.
class Arrivals {
 public:
  Arrivals(const Deliveries& deliveries, const flux::Cluster& cluster, const Dependencies& dependencies);

  /// The objects of a unit that an earlier unit applies too, and those whose CRD, XRD or Composition comes only after
  /// them, or never.
  report::Findings check(std::size_t unit) const;

 private:
  /// The destination, group and kind.
  using Kind = std::array<std::string, 3>;
  struct Arrival {
    std::size_t unit;
    const doc::Value* object;
  };

  void add(std::size_t unit, const doc::Value& object);
  void check_owner(std::size_t unit, const doc::Value& object, report::Findings& findings) const;
  void check_definition(std::size_t unit, const doc::Value& object, const Kind& kind, report::Findings& findings) const;
  void check_composition(const doc::Value& xr, const Kind& kind, report::Findings& findings) const;

  const Deliveries& deliveries_;
  const flux::Cluster& cluster_;
  const Dependencies& dependencies_;
  std::map<ObjectId, Arrival> owners_;
  std::map<Kind, std::vector<Arrival>> definitions_;
  std::map<Kind, std::set<std::string>> compositions_;
  /// The kinds of Crossplane packages, which bring definitions of their own.
  std::set<std::string> packages_;
  bool has_unseen_paths_;
  bool has_unseen_charts_ = false;
};

}  // namespace crosscheck::checks
