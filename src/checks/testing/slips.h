#pragma once

#include <string>
#include <vector>

#include "analysis/analysis.h"
#include "checks/testing/test_result.h"
#include "schema/definition.h"

/// Misspelt names in a test. What is expected not to exist never does under a wrong name, so the test cannot fail.
namespace crosscheck::checks {

/// Whether `written` is more likely a mistyped `meant` than another name, as `db-2` and `zone-b` are.
bool seems_slip_of(std::string_view written, std::string_view meant);

/// `objects` are those that an expectation is compared with.
class SlipFinder {
 public:
  /// Of XRDs for one kind, that nearest `near` is used.
  SlipFinder(const analysis::Analysis& analysis, const std::filesystem::path& near, TestResult& test)
      : analysis_(analysis), near_(near), test_(test) {}

  /// Of a kind that is to be absent. It throws `Error` for a sure slip, and warns of a likely one.
  void check_kind(std::string_view kind, Origin place, const doc::List& objects) const;
  /// The same for all of a description that no object fits.
  void check_absent(const doc::Value& expected, const doc::List& objects) const;
  /// The same for the fields that are null in a description which `object` fits.
  void check_nulls(doc::Value expected, const doc::Value& object) const;
  /// Fails the test for each field that is expected to be set, though its schema lacks it. Returns whether there is
  /// one.
  bool fail_unknown_fields(const doc::Value& expected, const doc::List& objects) const;

 private:
  struct Slip {
    doc::Value written;
    std::string message;
    std::string fix;
    bool is_by_schema = false;
    bool is_sure = false;
  };
  using Values = std::vector<const doc::Value*>;

  static Values objects_like(const doc::Value& expected, const doc::List& objects);
  const schema::Node* schema_of(const doc::Value& expected, const Values& like) const;
  std::vector<Slip> field_slips(const doc::Value& expected, const doc::List& objects) const;
  static void find_slips(const doc::Value& written, const schema::Node* node, const Values& actual,
                         const std::string& path, std::vector<Slip>& slips);
  void doubt(const std::string& message, Origin place, std::string fix, bool is_sure = false) const;

  const analysis::Analysis& analysis_;
  const std::filesystem::path& near_;
  TestResult& test_;
};

}  // namespace crosscheck::checks
