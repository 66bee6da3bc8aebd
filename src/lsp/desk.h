#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lsp/settings.h"
#include "lsp/snapshot.h"

namespace crosscheck::lsp {

/// The folders and files that the editor has open, as its messages say. Those that are not on this machine's disk are
/// passed over. The functions that take parameters throw `RpcError` for malformed ones.
class Desk {
 public:
  Desk(const Settings& settings, Encoding encoding) : settings_(settings), encoding_(encoding) {}

  void add_folder(const std::string& uri);
  void remove_folder(const std::string& uri);

  void open(const doc::Value& params);
  /// After a malformed change we no longer know the text, so the file counts as closed.
  void change(const doc::Value& params);
  void close(const doc::Value& params);

  /// With no folder open, the repository of each file that is.
  std::vector<Folder> folders() const;
  Buffers buffers() const;

  /// The real path of the request's `textDocument`.
  std::optional<fs::path> path_in(const doc::Value& params) const;

 private:
  struct Document {
    fs::path real;
    Buffer buffer;
    /// Empty if it was opened in a folder.
    fs::path repository;
    /// Of two names for one file, that of the later change has its text.
    std::size_t changed_at = 0;
  };

  fs::path real_path(const fs::path& path) const;
  fs::path repository_of(const fs::path& file) const;

  const Settings& settings_;
  Encoding encoding_;
  std::vector<Folder> folders_;
  std::map<std::string, Document> documents_;  ///< By URI.
  std::size_t changes_ = 0;
};

}  // namespace crosscheck::lsp
