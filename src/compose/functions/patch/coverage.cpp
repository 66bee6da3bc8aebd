#include "compose/functions/patch/coverage.h"

#include <algorithm>
#include <tuple>

#include "compose/functions/patch/input.h"
#include "doc/trace.h"

namespace crosscheck::compose {
namespace {

bool comes_before(const kcl::Branch& a, const kcl::Branch& b) {
  return std::tuple(a.origin.offset, a.origin.file, !a.when_true) <
         std::tuple(b.origin.offset, b.origin.file, !b.when_true);
}

}  // namespace

PatchCoverage::PatchCoverage(const doc::Value& input, std::vector<kcl::Branch>* branches) : branches_(branches) {
  if (branches == nullptr) return;
  branches->clear();
  for (const doc::Value& patch : all_patches(input))
    branches->insert(branches->end(), {{patch.place(), true}, {patch.place(), false}});
  std::sort(branches->begin(), branches->end(), comes_before);
  // An alias of a list of patches repeats their places.
  const auto same = [](const kcl::Branch& a, const kcl::Branch& b) { return !comes_before(a, b); };
  branches->erase(std::unique(branches->begin(), branches->end(), same), branches->end());
}

void PatchCoverage::skipped(const doc::Value& patch, std::string_view reason) {
  take(patch, false);
  if (doc::Trace* trace = doc::Trace::current())
    trace->add({.kind = doc::Event::Kind::kSkippedPatch, .place = patch.place(), .name = std::string(reason)});
}

void PatchCoverage::take(const doc::Value& patch, bool when_true) {
  if (branches_ == nullptr) return;
  const kcl::Branch wanted{patch.place(), when_true};
  const auto found = std::lower_bound(branches_->begin(), branches_->end(), wanted, comes_before);
  if (found != branches_->end() && found->origin == wanted.origin) found->taken = true;
}

}  // namespace crosscheck::compose
