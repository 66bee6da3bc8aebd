#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "assist/assist.h"
#include "assist/code.h"
#include "assist/fields.h"
#include "assist/sketch.h"

/// Each language says what is at the cursor in the same terms, and the four answers are made from that.
namespace crosscheck::assist {

enum class Question : std::uint8_t { kCompletion, kHover, kDefinitions, kReferences };

struct Query {
  const analysis::Analysis& analysis;
  Question question;
  std::filesystem::path path;
  FieldFinder fields{analysis, path};
  /// The composition around the cursor, as its sketch shows it.
  workspace::Document sketched;

  Sources& sources() const { return analysis.sources(); }
  bool asks(Question asked) const { return question == asked; }
};

/// What to look for in the renders of the examples.
struct Watch {
  Compositions compositions;
  /// An expression, as `doc::Probe` names it.
  Origin start;
  std::size_t links = 0;
  /// Or else the fields that a patch names, and whether it writes them.
  std::vector<checks::GivenField> fields;
  bool is_written = false;
  /// The word at the cursor is such as `password`.
  bool has_secret_name = false;
};

/// Only what the question needs has to be filled in.
struct Spot {
  /// In the file.
  Span span;
  /// What the word names.
  Fields fields;
  std::vector<Candidate> candidates;
  /// Markdown, to come before what is said of `fields`.
  std::string about;
  /// In place of those of `fields`.
  std::vector<Place> definitions;
  std::vector<Place> references;
  std::optional<Watch> watch;
};

/// A document, and in a composition its code, its patches and what it names.
Spot yaml_spot(Query& query, const Code& code);
/// The key or the value that ends `chain`, by the schemas of the objects around it.
Spot object_spot(Query& query, const Code& code, const Chain& chain);
/// Nothing unless `chain` ends at a field path of a patch or a selector.
std::optional<Spot> patch_spot(Query& query, const Code& code, const Chain& chain,
                               const workspace::Document& composition);

/// `input` is that of the step. It is null for a file that no step is known to run.
Spot template_spot(Query& query, const Code& code, const Compositions& compositions, const doc::Value& input);
Spot kcl_spot(Query& query, const Code& code, const Compositions& compositions, const doc::Value& input);

}  // namespace crosscheck::assist
