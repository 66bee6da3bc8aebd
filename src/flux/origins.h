#pragma once

#include <vector>

#include "doc/value.h"

/// What another program builds has no places, so each field takes that of the input which set it.
namespace crosscheck::flux {

struct Patch {
  /// Null if the body names its object.
  doc::Value target;
  /// A partial object, or a list of JSON Patch operations.
  doc::Value body;
  /// It stands for a field of a kustomization, such as `namespace`.
  bool is_implied = false;
};

/// `layers` are what `built` was merged from, the base first. A field that none has takes the place of its parent.
void take_origins(doc::Value& built, const std::vector<const doc::Value*>& layers);

/// Finds the document and the patches behind each object. One with no document takes `fallback`.
void trace_objects(std::vector<doc::Value>& built, const std::vector<doc::Value>& documents,
                   const std::vector<Patch>& patches, Origin fallback);

/// A value that is only a place.
doc::Value value_at(Origin place);

}  // namespace crosscheck::flux
