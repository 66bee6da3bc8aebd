#pragma once

#include <optional>
#include <string>
#include <vector>

#include "assist/assist.h"
#include "base/files.h"
#include "support/check.h"

namespace crosscheck::test {

/// Marks the cursor in a text.
inline constexpr std::string_view kCursor = "‸";

/// A repository with the XRD `App`, its examples `one` and `two`, an EnvironmentConfig and the CRD of a `Bucket`.
class Editing {
 public:
  Editing();

  /// If the text has the cursor, later questions are about that place.
  Editing& write(const std::string& file, std::string_view text);
  /// Each writes `composition.yaml`, whose last step has this code. That starts at line 22.
  Editing& inline_kcl(std::string_view code);
  Editing& inline_template(std::string_view text);
  /// `fields` are the rest of the input, and start at line 20.
  Editing& step(std::string_view function, std::string_view type, std::string_view fields);
  Editing& patches(std::string_view fields);
  /// Writes `code/main.k`, and a composition that runs its folder.
  Editing& kcl(std::string_view code);

  assist::Completions complete();
  /// With spaces between them.
  std::string labels();
  /// The line of the cursor once the candidate is accepted.
  std::string accept(std::string_view label);
  std::string hover();
  /// `file:line:text` for each, with spaces between them.
  std::string definitions() { return listed(assist::definitions(analysis(), file_, offset_)); }
  std::string references() { return listed(assist::references(analysis(), file_, offset_)); }

  TemporaryFolder folder;
  /// Whether `write` gives files CRLF, a byte-order mark, and a first line that is not ASCII.
  bool is_foreign = false;
  bool is_offline = true;

 private:
  const analysis::Analysis& analysis();
  std::string listed(const std::vector<assist::Place>& places);

  fs::path file_;
  std::size_t offset_ = 0;
  std::optional<Sources> sources_;
  std::optional<analysis::Analysis> analysis_;
};

/// The fields that the XRD gives to `spec`, in the order of completion.
inline constexpr std::string_view kSpecLabels = "region adminPassword public size users crossplane";
inline constexpr std::string_view kBucketLabels = "location acl filter rules versioned";

}  // namespace crosscheck::test
