#pragma once

#include <cstdint>

#include "analysis/render_tree.h"
#include "checks/made_up/values.h"
#include "checks/reads/step_reads.h"
#include "compose/protocol.h"

namespace crosscheck::checks {

/// Makes up the EnvironmentConfigs and other objects that steps ask the cluster for, and that the repository lacks.
class Surroundings {
 public:
  enum class Need : std::uint8_t {
    kMandatory,  ///< Only those without which the function fails.
    kAny,
  };

  /// What it makes has the origin `mark`.
  Surroundings(const analysis::Analysis& analysis, const ReadIndex& reads, Need need, Variant variant, Origin mark)
      : analysis_(analysis), reads_(reads), need_(need), variant_(variant), mark_(mark) {}

  /// For `render_tree`. It must not outlive this.
  analysis::Supplier supplier();

  const doc::List& objects() const { return objects_; }
  /// A warning for each object that the cluster must have.
  const report::Findings& warnings() const { return warnings_; }

 private:
  struct Wish {
    compose::ResourceSelector selector;
    std::size_t count = 1;
    bool is_mandatory = false;
    Origin origin;
    /// Where its data is put in the environment, or the key under which code finds it.
    std::string into;
  };

  bool supply(const workspace::Document& composition, const compose::RenderResult& first, compose::RenderInput& input);
  static std::vector<Wish> wishes_of(const doc::Value& step, const doc::Value& xr);
  bool may_be_misspelt(const Wish& wish, const compose::RenderInput& input) const;
  doc::Value environment_for(const workspace::Document& composition, const doc::Value& known,
                             const std::string& into) const;
  doc::Value body_for(const workspace::Document& composition, const Wish& wish) const;
  void add(const Wish& wish, const doc::Value& body, compose::RenderInput& input);

  const analysis::Analysis& analysis_;
  const ReadIndex& reads_;
  Need need_;
  Variant variant_;
  Origin mark_;
  doc::List objects_;
  report::Findings warnings_;
};

}  // namespace crosscheck::checks
