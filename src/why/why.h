#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/render_tree.h"
#include "why/answer.h"
#include "why/history.h"

namespace crosscheck::why {

struct Question {
  /// `KIND`, `KIND.GROUP` or `*`, and then perhaps `/` and a name or a composition key.
  std::string subject;
  /// A path, `.` for the whole object, or empty.
  std::string field;
};

/// One for each object that fits, and for each leaf of the field. Their secrets are masked. Throws `Error` for a bad
/// path, or a kind that no step has heard of.
std::vector<Answer> answer(const Replay& replay, const Question& question);

std::string to_text(const std::vector<Answer>& answers, const Sources& sources);
doc::Value to_document(const std::vector<Answer>& answers, const Sources& sources);

}  // namespace crosscheck::why
