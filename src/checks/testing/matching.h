#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "checks/testing/test_result.h"
#include "doc/path.h"
#include "doc/value.h"

/// Whether an object has all that a test wrote of it, and where it does not.
namespace crosscheck::checks {

enum class Lists : std::uint8_t {
  /// Each expected item fits a different item, in any order. An empty list fits only an empty one.
  kContain,
  /// They are equally long, and fit item by item.
  kMatchInOrder,
};

struct Mismatch {
  doc::Path path;
  const doc::Value* expected = nullptr;
  /// The value at the path or, if it is missing, the nearest one above.
  const doc::Value* actual = nullptr;
  bool is_missing = false;
};

/// A null that is expected fits a field that is absent. The result points into both values.
std::vector<Mismatch> mismatches(const doc::Value& expected, const doc::Value& actual, Lists lists);

/// Whether it is in the name or the composition key.
bool is_of_identity(const Mismatch& mismatch);

/// How much they weigh, for choosing the object that was meant.
std::size_t distance_of(const std::vector<Mismatch>& found);

struct Nearest {
  /// Null if there is none of the expected kind.
  const doc::Value* object = nullptr;
  std::vector<Mismatch> mismatches;

  bool fits() const { return object != nullptr && mismatches.empty(); }
};

/// The first of `objects` that fits, or else the one that differs least.
Nearest nearest_to(const doc::Value& expected, const doc::List& objects, Lists lists);

/// Fails the test with the field of `object` that differs, the test's line and the line that set it.
void report_mismatch(TestResult& test, const doc::Value& object, const Mismatch& mismatch);

/// Fails the test unless `nearest`, which was looked for among `objects`, fits.
void report_nearest(TestResult& test, const doc::Value& expected, const Nearest& nearest, const doc::List& objects);

/// `Kind/name`, or the composition key where the name is generated.
std::string label_of(const doc::Value& object);

/// The object as `why` is asked about it.
std::string subject_of(const doc::Value& object);

}  // namespace crosscheck::checks
