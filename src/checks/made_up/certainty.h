#pragma once

#include <string_view>

#include "checks/made_up/mark.h"
#include "checks/renders.h"

namespace crosscheck::checks {

/// What a render with made-up input is compared with, to tell the composition's faults from those of the input.
struct Control {
  Mark mark;
  /// The same render with other values.
  const CheckedRender& varied;
  /// The render of an XR with other fields, if there is one that renders.
  const CheckedRender* other_shape = nullptr;
  /// Whether an error that both of those show is the composition's, whatever the error is about.
  bool covers_all_shapes = false;
  /// The XR is a real example, and only what surrounds it was made up.
  bool is_example = false;
  /// We guessed the types of some values.
  bool has_guessed_types = false;
  /// A field may be missing through our fault.
  bool may_lack_fields = false;
  /// Shown with each error and warning that stays.
  std::string_view remark;
};

/// Drops the findings that a made-up value causes, and makes warnings of the errors that it may cause. A render that
/// may have failed for one becomes unchecked.
void keep_what_is_certain(const analysis::Analysis& analysis, const ReadIndex& reads, CheckedRender& checked,
                          const Control& control);

}  // namespace crosscheck::checks
