#pragma once

#include "assist/fields.h"
#include "assist/kcl_names.h"

namespace crosscheck::assist {

/// Which fields the expressions of some KCL code read and write. Where the checks keep to what is certain, this takes
/// whatever a name may be, since a candidate too many costs little.
class KclFields {
 public:
  KclFields(KclScopes& scopes, FieldFinder& finder, const Compositions& compositions)
      : scopes_(scopes), finder_(finder), compositions_(compositions) {}

  /// What the value of an expression is a copy of.
  Fields read_by(KclNode expression);
  /// The same for a dotted name up to and with this word. For a key, what it sets.
  Fields named_by(const KclName& word);
  /// Those among whose parts the word chooses: after a dot, in a subscript, or as a key.
  Fields holders_for(const KclName& word);
  /// What the value of an expression ends up as.
  Fields written_by(KclNode expression);

  /// A map of the `apiVersion` and the `kind` that a dict or its schema gives as texts.
  doc::Value type_of(KclNode config);
  /// The string that an expression is certain to be; empty if it is none.
  std::string_view text_of(KclNode expression);
  /// The same, or the text that it ends with after `kComputedStart`.
  std::string key_of(KclNode expression);

 private:
  Fields held_by(const KclName& declaration);
  Fields passed_to(const KclName& parameter);
  Fields read_by_call(KclNode call);
  Fields written_through(const KclNames& declared, bool is_called);
  Fields filled_by(KclNode config);

  KclScopes& scopes_;
  FieldFinder& finder_;
  const Compositions& compositions_;
  Trail trail_;
};

}  // namespace crosscheck::assist
