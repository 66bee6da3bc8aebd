#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/analysis.h"

namespace crosscheck::assist {

/// Stands for the start of a key that code computes: `name + "-db"` is `*-db`.
inline constexpr char kComputedStart = '*';

/// Whether a key that is read may be one that is composed. A helper often makes `NAME-db` of `db`.
bool may_be_same_key(std::string_view composed, std::string_view read);

struct Composed {
  std::string key;
  /// It has at least the `apiVersion` and the `kind`.
  doc::Value object;
};

/// The resources whose composition key and type are written out in the composition's code. Nothing is rendered.
std::vector<Composed> composed_by(const analysis::Analysis& analysis, const workspace::Document& composition);

}  // namespace crosscheck::assist
