#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/source.h"

namespace crosscheck::report {

/// Counts bytes of `Sources::text`: UTF-8 with no byte-order mark, and the file's own line ends.
struct Replacement {
  std::uint32_t offset = 0;
  std::uint32_t length = 0;
  std::string text;

  friend bool operator==(const Replacement&, const Replacement&) = default;
};

struct FileChange {
  FileId file = 0;
  std::filesystem::path path;  ///< Absolute.
  bool is_new = false;         ///< The file has to be made. Its former text counts as empty.
  /// In order, and apart from each other.
  std::vector<Replacement> replacements;
};

/// The same repair as edits of the outermost files, in order, with the indentation, quoting and line ends that those
/// need. Nothing if an edit cannot be made: its `former` text is not there as a whole, it overlaps another, or its text
/// is no file's.
std::optional<Repair> in_outermost_files(const Repair& repair, const Sources& sources);

/// That, by file. Empty also if a file no longer has the text that was read.
std::vector<FileChange> changes_of(const Repair& repair, const Sources& sources);

/// `text` after the replacements of a `FileChange`.
std::string replaced(std::string_view text, const std::vector<Replacement>& replacements);

/// Where the `former` text of an edit of an outermost file ends, which is the column after its last character.
Location end_of(const Edit& edit, const Sources& sources);

}  // namespace crosscheck::report
