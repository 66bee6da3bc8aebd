#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/once_cache.h"
#include "compose/binder.h"
#include "compose/protocol.h"
#include "gotemplate/reads.h"
#include "gotemplate/template.h"
#include "kcl/engine.h"

namespace crosscheck::compose {

/// The first of the texts that Go prints for an absent value, such as `<no value>`, within `text`; or empty.
std::string_view absence_mark_in(std::string_view text);

/// A step's templates, joined into one as function-go-templating does.
class JoinedTemplate {
 public:
  /// Throws `Error` at the template's line.
  JoinedTemplate(const Sources& sources, const std::vector<FileId>& parts, bool trailing_separator,
                 gotemplate::Options options, const Pin& pin);

  /// The documents that it writes, with origins in the templates and in `data`. A text with an absence mark has the
  /// origin of the action that printed it. Fills `coverage` unless it is null, even if it then
  /// throws `Error` or `Unchecked`.
  std::vector<doc::Value> render(const doc::Value& data, std::vector<kcl::Branch>* coverage = nullptr) const;

  /// Its origins are offsets in the joined text, which `in_part` maps to the templates.
  const gotemplate::Template& parsed() const { return *template_; }
  Origin in_part(Origin joined) const;

  std::vector<FileId> files() const;

  /// What it reads of the request, and the arguments of `getResourceCondition`.
  gotemplate::Reads reads() const;

 private:
  struct Part {
    std::uint32_t start = 0;
    std::uint32_t size = 0;
    FileId file = 0;
  };

  gotemplate::Output execute(const doc::Value& data, std::vector<kcl::Branch>* coverage) const;
  void relocate(Error& error) const;
  void relocate(doc::Value& value, const gotemplate::Output& output) const;

  std::vector<Part> parts_;
  std::string text_;
  std::optional<gotemplate::Template> template_;
};

/// Finds and parses the templates of function-go-templating steps, once each. Safe to share between threads.
class GoTemplates {
 public:
  explicit GoTemplates(Sources& sources) : sources_(sources) {}

  /// Throws `Error`, or `Unchecked` for templates that are not in the repository.
  const JoinedTemplate& get(const doc::Value& input, const doc::Value& context, const BoundStep& step);

 private:
  std::vector<FileId> load_folder(const StepCode& code);

  Sources& sources_;
  OnceCache<JoinedTemplate> templates_;
};

}  // namespace crosscheck::compose
