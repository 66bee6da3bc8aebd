#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "base/file_store.h"
#include "doc/value.h"
#include "lsp/positions.h"

namespace crosscheck::lsp {

/// A file as the editor has it.
struct Buffer {
  /// As the editor spells it.
  std::string uri;
  std::int64_t version = 0;
  std::shared_ptr<const std::string> text;

  friend bool operator==(const Buffer&, const Buffer&) = default;
};

/// By real path.
using Buffers = std::map<fs::path, Buffer>;

/// `text` after the `contentChanges` of a `didChange`. Throws `RpcError` for a malformed one.
std::string with_changes(std::string text, const doc::Value& changes, Encoding encoding);

/// The disk with the buffers in place of its files. It gives the same answer each time, though the disk may change.
std::shared_ptr<const FileStore> snapshot_store(const Buffers& buffers);

}  // namespace crosscheck::lsp
