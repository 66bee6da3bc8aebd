#include "workspace/provider_pins.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/ascii.h"
#include "base/file_system.h"
#include "base/text.h"
#include "doc/json.h"
#include "doc/load.h"
#include "doc/object.h"
#include "flux/substitute.h"
#include "schema/sources/known_providers.h"
#include "workspace/examples.h"

namespace crosscheck::workspace {
namespace {

using schema::PackageRequest;
using schema::Standing;

bool may_name_packages(std::string_view text) {
  return has_substring(text, "xpkg.") || has_substring(text, "crossplane-contrib/") || has_substring(text, "packages:");
}

bool passes_helm_values(std::string_view kind) {
  return kind == "HelmRelease" || kind == "Application" || kind == "ApplicationSet" || kind == "Kustomization" ||
         kind == "HelmChart" || kind == "ConfigMap";
}

bool may_declare_packages(const Outline& outline) {
  const std::string_view kind = outline.kind;
  if (kind.empty() || kind.ends_with("List") || outline.api_version.empty())
    return outline.may_be_in_group("pkg.crossplane.io");
  return kind == "Provider" || kind == "Configuration" || kind == "ImageConfig" || kind == "Project";
}

// Other projects have images called `provider-aws` too.
bool is_provider_image(const PackageRequest& request) {
  return request.name().starts_with("provider-") && !request.version.empty() && !has_substring(request.image, " ") &&
         (request.image.starts_with("xpkg.") || request.identity().starts_with("crossplane-contrib/"));
}

// Charts of one's own give an image in parts, under keys of their choosing.
std::string image_in_parts(const doc::Value& map) {
  std::vector<std::string> parts;
  for (const char* key : {"registry", "repository", "package", "image"}) {
    if (!map[key].str().empty()) parts.push_back(map[key].str());
  }
  const std::string& version = map[map.has("tag") ? "tag" : "version"].str();
  return parts.empty() || version.empty() || has_substring(parts.back(), ":") ? "" : join(parts, "/") + ":" + version;
}

class PinFinder {
 public:
  PinFinder(const Workspace& workspace, const std::vector<std::string>& variables)
      : workspace_(workspace), sources_(*workspace.sources), given_(workspace.config.variables) {
    for (const std::string& variable : variables)
      given_[variable.substr(0, variable.find('='))] = variable.substr(variable.find('=') + 1);
  }

  schema::PackagePlan find(const std::vector<FileId>& files) && {
    std::set<FileId> outlined;
    for (const Outline& outline : workspace_.outlines) {
      if (!outline.kind.empty()) outlined.insert(outline.file);
      read_object(outline);
    }
    std::map<fs::path, FileId> values;
    for (const FileId file : files) {
      if (!outlined.contains(file) && may_name_packages(sources_.text(file))) values[sources_.path(file)] = file;
    }
    for (const auto& [path, file] : values) {
      if (!is_yaml_path(path) || file == workspace_.config.file) continue;
      Recording::note(Access::Kind::kRead, path);
      for (const doc::Value& document : doc::read_manifests(sources_, file).values) read_values(document, {});
    }
    drop_pins_of_samples();
    keep_ranges_of_other_packages();
    return std::move(plan_);
  }

 private:
  // What a test or an example installs says nothing of a cluster that has a pin of its own.
  void drop_pins_of_samples() {
    const auto is_sample = [&](const PackageRequest& request) {
      return request.origin && is_sample_path(sources_.path(request.origin.file).lexically_relative(workspace_.root));
    };
    std::set<std::string> pinned;
    for (const PackageRequest& request : plan_.requests) {
      if (request.standing == Standing::kPinned && !is_sample(request)) pinned.emplace(request.identity());
    }
    std::erase_if(plan_.requests, [&](const PackageRequest& request) {
      return pinned.contains(std::string(request.identity())) && is_sample(request) && !is_in_a_package(request.origin);
    });
  }

  bool is_in_a_package(Origin place) const {
    return std::any_of(workspace_.packages.begin(), workspace_.packages.end(), [&](const fs::path& folder) {
      return folder != workspace_.root && is_under(sources_.path(place.file), folder);
    });
  }

  // In a repository of many packages, a pin in the folder of one says nothing of another that needs a different
  // release. That one's range then counts as one more pin.
  void keep_ranges_of_other_packages() {
    const std::vector<PackageRequest> all = plan_.requests;
    for (PackageRequest& range : plan_.requests) {
      if (range.standing != Standing::kRange) continue;
      bool has_pin = false;
      bool is_settled = false;
      for (const PackageRequest& pin : all) {
        if (pin.standing != Standing::kPinned || pin.identity() != range.identity()) continue;
        has_pin = true;
        is_settled = is_settled || range.admits(pin.version) || !is_in_other_package(pin.origin, range.origin);
      }
      if (has_pin && !is_settled) range.standing = Standing::kPinned;
    }
  }

  bool is_in_other_package(Origin place, Origin own) const {
    return std::any_of(workspace_.packages.begin(), workspace_.packages.end(), [&](const fs::path& folder) {
      return is_under(sources_.path(place.file), folder) && !is_under(sources_.path(own.file), folder);
    });
  }

  void read_object(const Outline& outline) {
    const bool has_values = passes_helm_values(outline.kind) && may_name_packages(outline.chunk.text);
    if (!has_values && !may_declare_packages(outline)) return;
    Recording::note(Access::Kind::kRead, outline.path);
    const doc::Documents documents = doc::read_manifests(outline.chunk, outline.file);
    for (const doc::Value& object : documents.values) {
      if (has_values) {
        read_values(object, {});
      } else {
        for (const doc::Value& form : forms_of(object)) plan_.add(form);
      }
    }
    if (!documents.errors.empty() && doc::group_of(outline.api_version) == "pkg.crossplane.io") read_template(outline);
  }

  // A Helm template often has the package on a line of plain text.
  void read_template(const Outline& outline) {
    constexpr std::string_view kKey = "package:";
    for (const std::string_view line : split_lines(outline.chunk.text)) {
      if (!trim(line).starts_with(kKey) || has_substring(line, "{{")) continue;
      const auto offset = static_cast<std::uint32_t>(trim(line).data() - outline.chunk.text.data());
      for (const doc::Value& entry :
           doc::read_manifests({trim(line), outline.chunk.offset + offset}, outline.file).values)
        add_reference(entry["package"].str(), entry["package"].place(), true);
    }
  }

  // `host` is the string that held these values as text, if one did.
  void read_values(const doc::Value& values, Origin host) {
    const auto place_of = [&](const doc::Value& value) { return host ? host : value.place(); };
    if (values.is_string() && may_name_packages(values.str())) {
      if (!has_substring(trim(values.str()), "\n")) return add_reference(values.str(), place_of(values), false);
      if (host) return;
      for (const doc::Value& document : doc::read_manifests({values.str()}, 0).values)
        read_values(document, values.place());
    }
    for (const doc::Value& item : values.items()) read_values(item, host);
    if (!values.is_map()) return;
    // These are the keys of Crossplane's own chart.
    for (const char* key : {"provider", "configuration"}) {
      for (const doc::Value& package : values[key]["packages"].items())
        add_reference(package.str(), place_of(package), true);
    }
    add_reference(image_in_parts(values), place_of(values), false);
    for (const doc::Entry& entry : values.entries()) read_values(entry.value, host);
  }

  void add_reference(const std::string& text, Origin origin, bool is_surely_a_package) {
    if (text.empty()) return;
    for (const doc::Value& form : forms_of(text)) {
      PackageRequest request = PackageRequest::parse(form.str(), Standing::kPinned, origin);
      if (is_surely_a_package || is_provider_image(request)) plan_.requests.push_back(std::move(request));
    }
  }

  static doc::Value with_variables(doc::Value value, const flux::Variables& variables,
                                   std::set<std::string>& undefined) {
    if (value.is_string() && has_substring(value.str(), "${")) {
      doc::Value text = flux::substitute_text(value.str(), variables, undefined);
      text.set_origin(value.place());
      return text;
    }
    for (std::size_t i = 0; i < value.size(); ++i) {
      doc::Value& part = value.is_map() ? value.mutable_value_at(i) : value.mutable_items()[i];
      part = with_variables(part, variables, undefined);
    }
    return value;
  }

  // What each Kustomization that defines the value's variables makes of it; if none does, what is left of it.
  std::vector<doc::Value> forms_of(const doc::Value& value) const try {
    if (!has_substring(doc::to_text(value), "${")) return {value};
    std::vector<doc::Value> forms;
    std::set<std::string> undefined;
    const doc::Value plain = with_variables(value, given_, undefined);
    for (const Document& kustomization : workspace_.kustomizations) {
      std::set<std::string> lacking;
      doc::Value form = with_variables(value, variables_of(kustomization), lacking);
      // Most Kustomizations are for other folders, so one that leaves the defaults says nothing.
      if (lacking.empty() && form != plain && std::find(forms.begin(), forms.end(), form) == forms.end())
        forms.push_back(std::move(form));
    }
    return forms.empty() ? std::vector{plain} : forms;
  } catch (const Error&) {
    return {value};  // The check of the Kustomization reports a malformed variable.
  }

  flux::Variables variables_of(const Document& kustomization) const {
    Recording::note(Access::Kind::kRead, kustomization.path);
    const doc::Value& post_build = kustomization.value["spec"]["postBuild"];
    flux::Variables variables;
    const auto take = [&](const doc::Value& map) {
      for (const doc::Entry& entry : map.entries()) variables[entry.key] = doc::to_text(entry.value);
    };
    for (const doc::Value& reference : post_build["substituteFrom"].items()) {
      for (const Document& object : workspace_.flux_objects) {
        if (doc::kind_of(object.value) != doc::kind_of(reference) ||
            doc::name_of(object.value) != reference["name"].str())
          continue;
        Recording::note(Access::Kind::kRead, object.path);
        take(object.value["data"]);
      }
    }
    take(post_build["substitute"]);
    for (const auto& [name, value] : given_) variables[name] = value;
    return variables;
  }

  const Workspace& workspace_;
  Sources& sources_;
  flux::Variables given_;
  schema::PackagePlan plan_;
};

void add_provider_groups(std::string_view text, std::set<std::string>& groups) {
  constexpr std::string_view kEnd = ".io/v";
  for (std::size_t at = text.find(kEnd); at != std::string_view::npos; at = text.find(kEnd, at + 1)) {
    std::size_t start = at;
    while (start > 0 && (is_alphanumeric(text[start - 1]) || is_one_of(text[start - 1], ".-"))) --start;
    const std::string_view group = text.substr(start, text.find('/', at) - start);
    if (schema::provider_of_group(group)) groups.emplace(group);
  }
}

}  // namespace

schema::PackagePlan find_provider_pins(const Workspace& workspace, const std::vector<FileId>& files,
                                       const std::vector<std::string>& variables) {
  return PinFinder(workspace, variables).find(files);
}

std::vector<std::string> provider_groups_named(const Workspace& workspace) {
  std::set<std::string> groups;
  for (const Outline& outline : workspace.outlines) add_provider_groups(outline.chunk.text, groups);
  for (const fs::path& file : workspace.kcl_files)
    add_provider_groups(workspace.sources->text(workspace.sources->load(file)), groups);
  return {groups.begin(), groups.end()};
}

}  // namespace crosscheck::workspace
