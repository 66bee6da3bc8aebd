#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "assist/code.h"
#include "doc/value.h"

namespace crosscheck::assist {

/// A YAML node as far as indentation and brackets show it. Unlike the parser, the sketch accepts any text, since what
/// is being typed is seldom YAML. It resolves no escape and no alias. Its views point into the code.
struct Sketch {
  enum class Kind : std::uint8_t { kScalar, kBlockText, kMap, kList };

  Kind kind = Kind::kScalar;
  /// These three are set in a map. A word alone on its line is a key with no colon yet.
  std::string_view key;
  Span key_span;
  bool has_colon = false;
  /// A scalar without its quotes, or the lines of a block.
  std::string_view text;
  Span span;
  bool is_quoted = false;
  std::vector<Sketch> children;

  /// An empty scalar if there is none.
  const Sketch& operator[](std::string_view name) const;
  /// A map that is one word with no colon, which may as well be a scalar.
  bool is_lone_word() const;
};

/// The stretch of each document.
std::vector<Span> documents_in(const Code& code);
Span document_at_cursor(const Code& code);

Sketch sketch_of(const Code& code, Span document);

/// From the root to the node whose key or scalar is at `offset`; empty if there is none.
using Chain = std::vector<const Sketch*>;
Chain chain_to(const Sketch& root, std::size_t offset);

/// A scalar's text, with a block's indentation taken off.
Code code_in(const Code& host, const Sketch& scalar);

/// With origins in the files. The scalar `stand_in` becomes a plain word, whatever it says.
doc::Value to_value(const Code& code, const Sketch& sketch, const Sketch* stand_in = nullptr);

/// A map of its `apiVersion` and `kind`, or null unless it has both.
doc::Value type_of(const Sketch& map);

}  // namespace crosscheck::assist
