#pragma once

#include <string>
#include <vector>

#include "base/source.h"
#include "doc/trace.h"

namespace crosscheck::why {

/// One place that a value passed, or that decided about it.
struct Hop {
  /// One of the words that docs/why.md lists.
  std::string kind;
  Origin place;
  std::string says;
  doc::Glimpse value;
  /// What it was made from, and what chose it.
  std::vector<Hop> from;
  std::vector<Hop> because;
  /// The answer has its causes already.
  bool is_repeat = false;
  bool is_secret = false;
  /// Its line, once the answer is masked. Empty if that is not to be shown.
  std::string code;
};

/// A part of an answer.
struct Reason {
  /// `set`, `overwritten`, `removed`, `skipped`, `kept-out`, `composed`, `unready`, `ready` or `note`.
  std::string kind;
  std::string step;
  std::string says;
  std::vector<Hop> hops;
};

struct Answer {
  /// `Kind/name` of what was asked about, and of the XRs that it lies in, outermost first.
  std::string subject;
  std::vector<std::string> within;
  std::string field;
  /// `set`, `unset`, `composed`, `not-composed`, `ready` or `not-ready`.
  std::string verdict;
  doc::Glimpse value;
  bool is_secret = false;
  std::vector<Reason> reasons;
  /// False if the reasons do not account for the verdict.
  bool is_known = true;
};

}  // namespace crosscheck::why
