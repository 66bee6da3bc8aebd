#pragma once

#include <map>
#include <memory>
#include <string>

#include "checks/testing/matching.h"
#include "checks/testing/rehearsal.h"

namespace crosscheck::checks {

/// What a cluster would hold after the steps of a Chainsaw or kuttl test, as far as renders can tell. An assertion
/// fails only where no provider, controller or default could make it true, and is otherwise met or skipped.
class PlayedCluster {
 public:
  PlayedCluster(const analysis::Analysis& analysis, TestResult& test, const TestOptions& options)
      : analysis_(analysis), test_(test), options_(options) {}

  /// The test's own, unless `name` gives one. Returns it.
  const std::string& use_namespace(const std::string& name);

  /// Creates the object, or patches the one of its name.
  void apply(workspace::Document object);
  /// `is_whole` is false if the assertion had more, which we could not read.
  void expect(const doc::Value& expected, bool is_whole = true);
  void expect_absence(const doc::Value& expected);

  /// A check that only a cluster can make.
  void skip(Origin place);
  /// A step whose effect we cannot know. No later assertion fails.
  void lose_track(Origin place);

  /// Notes what was skipped. Returns whether the test is one of an XR at all.
  bool finish();

 private:
  /// The XRs, and what they compose at first and once it is healthy.
  doc::List objects(bool is_settled) const;
  bool could_become_true(const Mismatch& mismatch, const doc::Value& object) const;

  const analysis::Analysis& analysis_;
  TestResult& test_;
  const TestOptions& options_;
  /// What the last rehearsal reported.
  TestResult trial_;
  NestedRenders nested_;
  std::string namespace_ = "test";
  std::map<std::string, doc::Value> applied_;
  std::map<std::string, std::unique_ptr<Rehearsal>> xrs_;
  std::size_t met_ = 0;
  std::vector<Origin> skipped_;
  bool has_xr_ = false;
  bool has_unknown_setup_ = false;
  bool has_lost_track_ = false;
};

}  // namespace crosscheck::checks
