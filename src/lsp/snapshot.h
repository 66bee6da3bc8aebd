#pragma once

#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "lsp/buffers.h"
#include "lsp/client.h"
#include "lsp/revision.h"

namespace crosscheck::lsp {

/// A folder that is open in the editor.
struct Folder {
  fs::path real;
  /// As the editor names it, which may be through a link.
  fs::path named;
};

/// All that is open at one moment, from which a request is answered.
struct Snapshot {
  Abilities abilities;
  Buffers buffers;
  std::vector<Folder> folders;
  /// One for each folder.
  std::vector<std::unique_ptr<Revision>> revisions;
  std::shared_ptr<const FileStore> store;
  /// A stop is requested once there is a later snapshot.
  std::stop_source freshness;

  /// That of the folder which has most of the file's path in common; null with no folder.
  const Revision* revision_for(const fs::path& file) const;
};

/// Turns the places of one revision into the editor's. For one thread.
class Locator {
 public:
  struct File {
    std::string uri;
    const Buffer* buffer = nullptr;  ///< Null unless it is open.
    /// As `Sources` has it. The offsets of `lines` count its bytes.
    std::string_view text;
    LineIndex lines;
  };

  Locator(const Snapshot& snapshot, Sources& sources) : snapshot_(snapshot), sources_(sources) {}

  /// Null for a text that is no file, such as a made-up XR, or for a file that cannot be read.
  const File* file(FileId id);
  const File* file(const fs::path& path);

  std::string uri_of(const fs::path& path) const;

 private:
  const Snapshot& snapshot_;
  Sources& sources_;
  std::map<FileId, File> files_;
};

}  // namespace crosscheck::lsp
