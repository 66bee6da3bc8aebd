#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/analysis.h"

/// What an editor asks about one place in a file. The file need not parse. Bad input gets an empty answer, never an
/// `Error`. Offsets are bytes of the text that `analysis.sources()` holds for the file: UTF-8 with no byte-order mark,
/// with its own line ends. Any number of threads may ask at once.
namespace crosscheck::assist {

/// `end` is one past the last byte.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;

  friend bool operator==(Span, Span) = default;
};

struct Place {
  std::filesystem::path file;  ///< Absolute. `analysis.sources().load(file)` has its text.
  Span span;

  friend bool operator==(const Place&, const Place&) = default;
};

struct Candidate {
  enum class Kind { kField, kValue, kVariable, kFunction, kSchema, kModule };

  std::string label;
  Kind kind = Kind::kField;
  /// Plain text for `Completions::replaced`. It may be more than the label, such as `size: `.
  std::string insertion;
  /// One line: the type, and whether it is required.
  std::string detail;
  /// Markdown: the description, the default and the allowed values.
  std::string documentation;
};

struct Completions {
  /// The word around the cursor, on one line. It may be empty.
  Span replaced;
  /// In the order to show, and not filtered by that word.
  std::vector<Candidate> candidates;
};

struct Hover {
  Span span;
  std::string markdown;
};

/// The characters after which an editor should ask for completions unprompted.
inline constexpr std::string_view kCompletionTriggers = ".[\"'";

/// It renders nothing.
Completions complete(const analysis::Analysis& analysis, const std::filesystem::path& file, std::size_t offset);

/// In a step's code it renders the examples, to show their values.
std::optional<Hover> hover(const analysis::Analysis& analysis, const std::filesystem::path& file, std::size_t offset);

std::vector<Place> definitions(const analysis::Analysis& analysis, const std::filesystem::path& file,
                               std::size_t offset);

/// Without the definitions themselves, in the order of files and offsets.
std::vector<Place> references(const analysis::Analysis& analysis, const std::filesystem::path& file,
                              std::size_t offset);

}  // namespace crosscheck::assist
