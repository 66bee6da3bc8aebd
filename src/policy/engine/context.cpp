#include "policy/engine/context.h"

#include "doc/object.h"

namespace crosscheck::policy {
namespace {

/// No credential that a rule knows is shorter.
constexpr std::size_t kShortestCredential = 18;

/// Gathers `Nested`. Its depth is that of the document, which the parsers limit.
class NestedWalk {
 public:
  NestedWalk(const Object& object, bool quirks, Nested& found) : object_(object), quirks_(quirks), found_(found) {}

  struct Surroundings {
    bool in_job = false;
    bool unsearched = false;  ///< For credentials.
  };

  void visit_map(const Node& map, Surroundings around) {
    found_.maps.push_back(map);
    const doc::Value& value = map.value();
    bool standard = true;
    if (const doc::Value* kind = value.find("kind")) {
      const KindMatch match = match_kind(doc::api_version_of(value), kind->str());
      const Kinds kinds = quirks_ ? match.by_name : match.by_group;
      standard = (kinds & kStandardWorkloads) != 0;
      around.in_job = (kinds & kJobs) != 0;
      around.unsearched = around.unsearched || kinds == kSecret;
    }
    const auto& entries = value.entries();
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (entries[i].key == "spec") found_.specs.push_back({map.child(i), standard, around.in_job});
      visit_child(map, i, entries[i].value, around);
    }
  }

 private:
  void visit_child(const Node& parent, std::size_t position, const doc::Value& value, Surroundings around) {
    if (value.is_string()) {
      if (!around.unsearched && value.str().size() >= kShortestCredential) {
        found_.strings.push_back(parent.child(position));
      }
    } else if (value.is_map()) {
      if (&value != object_.wrapped) visit_map(parent.child(position), around);
    } else if (value.is_list()) {
      // Datree does not search a list directly inside a list.
      around.unsearched = around.unsearched || (quirks_ && parent.is_list());
      const Node list = parent.child(position);
      for (std::size_t i = 0; i < value.size(); ++i) visit_child(list, i, value.items()[i], around);
    }
  }

  const Object& object_;
  bool quirks_;
  Nested& found_;
};

}  // namespace

Fault& Fault::as(std::string_view other_concern, std::string_view advice) {
  concern = other_concern;
  fix = advice;
  return *this;
}

Fault& Fault::see(const Node& other_field, std::string note) {
  if (const Origin place = other_field.value().place()) related.push_back({place, std::move(note)});
  return *this;
}

Context::Context(const Object& subject, Trail& trail, bool upstream_quirks)
    : object(subject), quirks(upstream_quirks), root(subject.root.value(), trail) {}

Namespaces Context::namespaces() const {
  const std::string_view own = object.namespace_name;
  if (!quirks && (own.empty() || own == "default")) return {"", "default"};
  // To Polaris, an object with no namespace may end up in any.
  if (tool == Tool::kPolaris && !own.empty()) return {own, ""};
  return {own};
}

const Nested& Context::nested() {
  if (!nested_) NestedWalk(object, quirks, nested_.emplace()).visit_map(root, {});
  return *nested_;
}

bool Context::has_forbidden(const Node& parent, std::string_view key) const {
  return has(parent[key]) || (is_raw() && parent.exists() && !parent.is_map());
}

Children Context::list(const Node& field) {
  if (is_raw() && field.exists() && !field.is_list()) {
    faults.push_back({field, fmt::format("`{}` is not a list", field.key())});
    faults.back().as("not-a-list", "Write a list, or remove the key.");
  }
  return field.items();
}

Fault& Context::add_fault(const Node& field, std::string message) {
  if (container.exists()) {
    const doc::Value& name = container.value()["name"];
    message.insert(0, name.is_string() ? "container " + Node(name).shown() + " " : "a container ");
  }
  return faults.emplace_back(Fault{field, std::move(message)});
}

void Context::fail_each(const Node& part, const schema::Violations& violations) {
  for (const schema::Violation& violation : violations) {
    const std::string path = doc::to_string(violation.path);
    Fault& fault =
        fail(part.deepest_along(violation.path), "{}{}", path.empty() ? "" : "`" + path + "` ", violation.message);
    fault.fix = violation.fix;
    if (violation.fault == schema::Fault::kUnchecked) fault.concern = kUncheckedConcern;
  }
}

std::vector<Node> all_containers(const Node& pod) {
  std::vector<Node> containers;
  for (const std::string_view key : {"initContainers", "containers", "ephemeralContainers"}) {
    for (const Node container : pod[key].items()) containers.push_back(container);
  }
  return containers;
}

Node effective_security_field(const Node& pod, const Node& container, std::string_view dotted_keys) {
  const Node own = container["securityContext"].at(dotted_keys);
  if (own.is_set()) return own;
  const Node inherited = pod["securityContext"].at(dotted_keys);
  return inherited.is_set() ? inherited : own;
}

}  // namespace crosscheck::policy
