#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lsp/snapshot.h"
#include "report/finding.h"

namespace crosscheck::lsp {

/// A finding as the editor shows it.
struct Diagnostic {
  const report::Finding* finding = nullptr;
  /// Empty if it has no place in any file.
  std::string uri;
  doc::Value value;
};

/// Those of a revision that has been checked, without what is waived.
std::vector<Diagnostic> diagnostics_of(const Snapshot& snapshot, const Revision& revision);

/// What the editor has been told, so that it is sent only what differs and nothing is left behind.
class Board {
 public:
  explicit Board(Client& client) : client_(client) {}

  /// An open file is told of each new text, whether or not it differs, and after the other files.
  void show(const std::vector<Diagnostic>& diagnostics, const Buffers& buffers);

 private:
  struct Shown {
    doc::List diagnostics;
    /// Its text tells one opening of a file from the next, which may have the same version.
    std::optional<Buffer> buffer;
  };

  void publish(const std::string& uri, const Shown& shown);

  Client& client_;
  std::map<std::string, Shown> files_;
  std::set<std::string> placeless_;
};

}  // namespace crosscheck::lsp
