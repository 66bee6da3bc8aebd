#pragma once

#include <string_view>

#include "checks/renders.h"

namespace crosscheck::checks {

/// What a render with made-up input is compared with, to tell the composition's faults from those of the input.
struct Control {
  /// The origin of all that was made up.
  Origin mark;
  /// The same render with other values.
  const CheckedRender& varied;
  /// The render of an XR with other fields, if there is one that renders.
  const CheckedRender* other_shape = nullptr;
  /// Whether an error that both of those show is the composition's, whatever the error is about.
  bool covers_all_shapes = false;
  /// A value may have the wrong type, or be missing, through our fault.
  bool is_guesswork = false;
  /// Shown with each error and warning that stays.
  std::string_view remark;
};

/// Drops the findings that a made-up value causes, and makes warnings of the errors that it may cause. A render that
/// may have failed for one becomes unchecked.
void keep_what_is_certain(const analysis::Analysis& analysis, CheckedRender& checked, const Control& control);

}  // namespace crosscheck::checks
