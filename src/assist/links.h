#pragma once

#include "assist/spot.h"

/// How the documents of a repository name each other.
namespace crosscheck::assist {

/// For an XR or a claim: from its kind, its name or its choice of composition, to the composition.
void link_example(const Query& query, const Chain& chain, const workspace::Document& example, Spot& spot);

/// From a step to its code, from a name to the Function, EnvironmentConfig or patch set, and from the composition's own
/// name to its examples. `step` is the one that `chain` leads through, or null.
void link_composition(const Query& query, const Chain& chain, const workspace::Document& composition,
                      const compose::BoundStep* step, Spot& spot);

/// From the kind that an XRD defines to its compositions and examples.
void link_xrd(const Query& query, const doc::Value& xrd, Spot& spot);

}  // namespace crosscheck::assist
