#pragma once

#include <map>
#include <string>
#include <vector>

#include "why/history.h"

/// What kept a resource or a field that the code has out of a render.
namespace crosscheck::why {

/// How each condition, loop and patch of a pass went.
class Decisions {
 public:
  Decisions(const doc::Trace& trace, const Pass& pass);

  /// The event of the decision at `place`, if it was made and never went the wanted way. Otherwise empty.
  Origin against(Origin place, bool wanted) const;
  /// The events in which it went the other way, if it went both.
  std::vector<Origin> sometimes_against(Origin place, bool wanted) const;
  /// The event of the entry written at `place`, if it got no value.
  Origin left_empty(Origin place) const;

 private:
  using Place = std::pair<FileId, std::uint32_t>;

  const doc::Trace& trace_;
  std::map<Place, std::vector<Origin>> decisions_;
  std::map<Place, Origin> entries_;
};

/// A place where the code has what was asked about.
struct Site {
  Origin place;
  /// Decisions that together close every way from there to the output. Empty if a way is open, or none is known.
  std::vector<Origin> obstacles;
  /// Decisions around it that let it through in some turns of a loop only.
  std::vector<Origin> filters;
  /// The variable that holds it, if nothing reads that.
  std::string unused_variable;
};

/// A field that an object lacks.
struct Gap {
  /// Up to the first key that is absent.
  doc::Path path;
  /// For the object and then each list or map on the path, where it is written.
  std::vector<std::vector<Origin>> holders;
};

std::vector<Site> kcl_resource_sites(const compose::StepReport& step, const Decisions& decisions,
                                     std::string_view kind);
std::vector<Site> kcl_field_sites(const compose::StepReport& step, const Decisions& decisions, const Gap& gap);

std::vector<Site> template_resource_sites(const compose::StepReport& step, const Decisions& decisions,
                                          const Sources& sources, std::string_view kind);
std::vector<Site> template_field_sites(const compose::StepReport& step, const Decisions& decisions,
                                       const Sources& sources, const Gap& gap);
/// Where a document of the XR's kind has the field. What a step says of the XR is merged, and keeps no place.
std::vector<Site> template_xr_sites(const compose::StepReport& step, const Decisions& decisions, const Sources& sources,
                                    std::string_view kind, const doc::Path& path);

}  // namespace crosscheck::why
