#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "assist/assist.h"
#include "assist/fields.h"

/// Fields as candidates and as Markdown. What a repository wrote is shown as text, never as markup.
namespace crosscheck::assist {

std::string code_span(std::string_view text);
/// It keeps the paragraphs and the lines of lists.
std::string prose(std::string_view text);
void add_paragraph(std::string& markdown, std::string_view paragraph);

/// The path, the type, the description and the constraints.
std::string describe(const Sources& sources, const Fields& fields);

/// One for each name, the required ones first. The insertion is the name.
std::vector<Candidate> field_candidates(const Sources& sources, const Fields& fields);

/// How a value is written where the cursor is.
enum class Spelling : std::uint8_t { kInQuotes, kYaml, kKcl };

/// The values that the fields allow, if they are few, or else their defaults.
std::vector<Candidate> value_candidates(const Fields& fields, Spelling spelling);

}  // namespace crosscheck::assist
