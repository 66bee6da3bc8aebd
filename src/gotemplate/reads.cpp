#include "gotemplate/reads.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "gotemplate/tree.h"

namespace crosscheck::gotemplate {
namespace {

using doc::ReadStep;

/// Past these, a value counts as unknown.
constexpr std::size_t kLongestRead = 32;
constexpr std::size_t kLongestKey = 320;
constexpr std::size_t kMostParts = 50'000;
constexpr std::size_t kMostSources = 64;
constexpr std::size_t kMostEntries = 64;
constexpr int kDeepestCall = 8;
/// Nodes and operands.
constexpr std::size_t kMostWorkInCalls = 200'000;

/// An index into the reader's parts.
using PartId = std::size_t;

/// What is known of a value before the template runs.
struct Known {
  /// The part of the data that it is, unless that is absent.
  std::optional<PartId> part;
  std::optional<std::string> text;
  bool is_integer = false;
  /// Written in the template, and so only ever what stands in for a part of the data.
  bool is_literal = false;
  /// The entries of a `dict` that are parts of the data or texts.
  std::map<std::string, std::pair<std::optional<PartId>, std::optional<std::string>>, std::less<>> entries;
  std::set<PartId> sources;
  Origin origin;
};

void add_sources(std::set<PartId>& sources, const std::set<PartId>& more) {
  for (auto id = more.begin(); id != more.end() && sources.size() < kMostSources; ++id) sources.insert(*id);
}

bool is_key(const Value& constant) { return constant.is_string() && constant.size() <= kLongestKey; }

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

class Reader {
 public:
  Reader(const Template::Parts& parsed, const ReadOptions& options) : parsed_(parsed), options_(options) {}

  Reads read() && {
    parts_.emplace_back();
    invoke(parsed_.options.name, {.part = 0});
    Reads reads;
    for (PartId id = 1; id < parts_.size(); ++id) {
      if (!parts_[id].is_extended) reads.paths.push_back(unchanged_path(id));
    }
    for (const auto& [offset, sources] : prints_) {
      Reads::Print& print = reads.prints.emplace_back(Reads::Print{at(offset)});
      for (const PartId id : sources) print.sources.push_back(path_to(id));
    }
    for (const auto& [origin, id] : arguments_)
      reads.arguments.push_back({std::string(options_.watched), origin, path_to(id)});
    for (const auto& [id, text] : comparisons_) {
      if (!stand_ins_.contains(text.first) && !open_comparisons_.contains({text.second.file, text.second.offset}))
        reads.comparisons.push_back({unchanged_path(id), text.first, text.second});
    }
    return reads;
  }

 private:
  /// A step from another part. The first is the data itself.
  struct Part {
    PartId parent = 0;
    ReadStep step;
    /// Equal for the same path written in two places.
    std::string key;
    std::size_t length = 0;
    bool is_extended = false;
  };

  using Arguments = std::vector<Known>;

  Origin at(std::uint32_t offset) const { return options_.locate({parsed_.file, offset}); }

  std::vector<const Part*> parts_to(PartId id) const {
    std::vector<const Part*> chain;
    for (; id != 0; id = parts_[id].parent) chain.push_back(&parts_[id]);
    std::reverse(chain.begin(), chain.end());
    return chain;
  }

  doc::ReadPath path_to(PartId id) const {
    doc::ReadPath path;
    for (const Part* part : parts_to(id)) {
      path.push_back(part->step);
      path.back().is_guarded = tested_.contains(part->key) || !used_.contains(part->key);
    }
    return path;
  }

  /// As far as the template cannot have added it.
  doc::ReadPath unchanged_path(PartId id) const {
    doc::ReadPath path = path_to(id);
    const std::vector<const Part*> chain = parts_to(id);
    const auto added = std::find_if(chain.begin(), chain.end(), [&](const Part* part) {
      return changed_.contains(parts_[part->parent].key) || keys_set_.contains(part->step.name);
    });
    path.resize(static_cast<std::size_t>(added - chain.begin()));
    return path;
  }

  /// A path that is absent makes all of its extensions absent, so a mark on one is a mark on all that lead to it.
  void mark(const Known& value, std::set<std::string>& marks) const {
    for (PartId id = value.part.value_or(0); id != 0 && marks.insert(parts_[id].key).second;) id = parts_[id].parent;
  }

  Known known_part(std::optional<PartId> id) const { return {.part = id, .sources = id ? std::set{*id} : stored_}; }

  Known extended(const Known& value, ReadStep step) {
    if (const auto entry = value.entries.find(step.name); step.is_key() && entry != value.entries.end()) {
      if (keys_set_.contains(step.name)) return unknown({value});
      Known found = known_part(entry->second.first);
      found.text = entry->second.second;
      return found;
    }
    const bool has_room = parts_.size() < kMostParts && step.name.size() <= kLongestKey;
    if (!value.part || !has_room || parts_[*value.part].length == kLongestRead) return unknown({value, known_part({})});
    Part& parent = parts_[*value.part];
    parent.is_extended = true;
    std::string key = parent.key + '\n' + step.name;
    parts_.push_back({*value.part, std::move(step), std::move(key), parent.length + 1});
    Known result = known_part(parts_.size() - 1);
    for (const PartId source : value.sources) {
      if (source != *value.part) add_sources(result.sources, {source});
    }
    return result;
  }

  Known indexed(const Known& value, const Known& key) {
    mark(key, used_);
    const auto kind = key.text ? ReadStep::Kind::kKey : key.is_integer ? ReadStep::Kind::kIndex : ReadStep::Kind::kAny;
    Known result = extended(value, {.kind = kind, .name = key.text.value_or(""), .origin = key.origin});
    add_sources(result.sources, key.sources);
    return result;
  }

  static Known unknown(const Arguments& from) {
    Known result;
    for (const Known& value : from) add_sources(result.sources, value.sources);
    return result;
  }

  /// A value that is one of several: a part of the data, if all that are not literals are that part.
  Known one_of(const Arguments& choices) {
    Known result = unknown(choices);
    result.is_literal = true;
    for (const Known& choice : choices) {
      if (choice.text) stand_ins_.insert(*choice.text);
      if (choice.is_literal) continue;
      const bool agrees =
          choice.part && (result.is_literal || (result.part && parts_[*result.part].key == parts_[*choice.part].key));
      result.part = agrees ? choice.part : std::nullopt;
      result.is_literal = false;
    }
    for (std::size_t i = 0; !result.part && i < choices.size(); ++i) mark(choices[i], used_);
    return result;
  }

  /// Returns what its output is made from.
  std::set<PartId> invoke(std::string_view name, const Known& data) {
    const auto found = parsed_.templates.find(name);
    if (found == parsed_.templates.end() || depth_ == kDeepestCall || work_in_calls_ > kMostWorkInCalls) {
      mark(data, used_);
      return data.sources;
    }
    std::vector<std::pair<std::string_view, Known>> outer_variables = std::exchange(variables_, {{"$", data}});
    std::set<PartId> outer_printed = std::exchange(printed_, {});
    ++depth_;
    walk(found->second, data);
    --depth_;
    variables_ = std::move(outer_variables);
    return std::exchange(printed_, std::move(outer_printed));
  }

  void walk(const Body& body, const Known& dot) {
    if (depth_ > 1) work_in_calls_ += body.size();
    for (const Node& node : body) {
      if (node.kind == Node::Kind::kAction) {
        const Known value = evaluate(node.pipeline, dot);
        bind(node.pipeline, value);
        if (!node.pipeline.variables.empty()) continue;
        mark(value, used_);
        add_sources(prints_[node.offset], value.sources);
        add_sources(printed_, value.sources);
      } else if (node.kind == Node::Kind::kTemplate) {
        const std::set<PartId> printed = invoke(node.text, evaluate(node.pipeline, dot));
        add_sources(printed_, printed);
      } else if (!node.branches.empty()) {
        walk_branches(node, dot);
      }
    }
  }

  void walk_branches(const Node& node, const Known& dot) {
    const std::size_t outer_variables = variables_.size();
    for (const Branch& branch : node.branches) {
      Known value = evaluate(branch.condition, dot);
      mark(value, tested_);
      if (node.kind == Node::Kind::kRange) value = extended(value, {ReadStep::Kind::kAny, "", at(node.offset)});
      bind(branch.condition, value);
      const std::size_t branch_variables = variables_.size();
      walk(branch.body, node.kind == Node::Kind::kIf ? dot : value);
      variables_.resize(branch_variables);
    }
    walk(node.otherwise, dot);
    variables_.resize(outer_variables);
  }

  Known* variable(std::string_view name) {
    const auto found =
        std::find_if(variables_.rbegin(), variables_.rend(), [&](const auto& known) { return known.first == name; });
    return found == variables_.rend() ? nullptr : &found->second;
  }

  void bind(const Pipeline& pipeline, const Known& value) {
    for (const std::string_view& name : pipeline.variables) {
      const Known& given = &name == &pipeline.variables.back() ? value : unknown({value});
      if (!pipeline.assigns) {
        variables_.emplace_back(name, given);
      } else if (Known* earlier = variable(name)) {
        *earlier = one_of({*earlier, given});
      }
    }
  }

  Known evaluate(const Pipeline& pipeline, const Known& dot) {
    Known value;
    for (const Command& command : pipeline.commands) {
      Arguments arguments;
      for (const Operand& operand : std::span(command).subspan(1)) arguments.push_back(evaluate(operand, {}, dot));
      if (&command != pipeline.commands.data()) arguments.push_back(std::move(value));
      value = evaluate(command.front(), arguments, dot);
    }
    return value;
  }

  Known evaluate(const Operand& operand, const Arguments& arguments, const Known& dot) {
    if (depth_ > 1) work_in_calls_ += 1 + operand.fields.size();
    Known value = head(operand, arguments, dot);
    for (const std::string_view name : operand.fields) {
      const auto offset = static_cast<std::uint32_t>(name.data() - parsed_.source.data());
      value = extended(value, {.name = std::string(name), .origin = at(offset)});
    }
    value.origin = at(operand.offset);
    return value;
  }

  Known head(const Operand& operand, const Arguments& arguments, const Known& dot) {
    switch (operand.kind) {
      case Operand::Kind::kConstant:
      case Operand::Kind::kNil:
        return {.text = is_key(operand.constant) ? std::optional(operand.constant.str()) : std::nullopt,
                .is_integer = operand.constant.is_int(),
                .is_literal = true};
      case Operand::Kind::kDot:
        return dot;
      case Operand::Kind::kVariable:
        return variable(operand.text) == nullptr ? Known() : *variable(operand.text);
      case Operand::Kind::kPipeline: {
        Known value = evaluate(*operand.pipeline, dot);
        bind(*operand.pipeline, value);
        return value;
      }
      default:
        return call(operand.text, at(operand.offset), arguments);
    }
  }

  Known call(std::string_view name, Origin origin, const Arguments& given) {
    if (name == "dict" || name == "list") return collection(name == "dict", given);
    if (given.empty()) return {};
    if (name == options_.watched && given.back().part) arguments_.emplace_back(origin, *given.back().part);
    if (std::optional<Known> part = select(name, origin, given)) return *std::move(part);
    if (name == "include" && given.size() == 2 && given[0].text) return {.sources = invoke(*given[0].text, given[1])};
    if (is_among(name, {"default", "coalesce", "or"})) {
      // The last resort has to be there.
      for (const Known& choice : given) {
        if (given.size() == 1 || &choice != (name == "default" ? &given.front() : &given.back()) || name == "or")
          mark(choice, tested_);
      }
      return one_of(given);
    }
    if (name == "eq" || name == "ne") note_comparisons(given);
    const bool tests = is_among(name, {"and", "not", "empty", "eq", "ne", "kindIs", "typeIs", "kindOf", "typeOf", "all",
                                       "any", "ternary", "deepEqual"});
    for (const Known& argument : given) mark(argument, tests || name == options_.watched ? tested_ : used_);
    if (name == "set" || name.starts_with("merge") || name.starts_with("mustMerge")) note_change(name == "set", given);
    return unknown(given);
  }

  /// For the functions that give a part of an argument.
  std::optional<Known> select(std::string_view name, Origin origin, const Arguments& given) {
    const auto follow = [&](Known value, std::span<const Known> keys) {
      for (const Known& key : keys) value = indexed(value, key);
      return value;
    };
    const std::span<const Known> all(given);
    if (name == "index" || name == "get") return follow(given[0], all.subspan(1));
    if (is_among(name, {"first", "last", "mustFirst", "mustLast"}))
      return extended(given[0], {ReadStep::Kind::kIndex, "", origin});
    if (name == "deepCopy" || name == "mustDeepCopy") return given[0];
    if (name == "hasKey") {
      mark(follow(given[0], all.subspan(1)), tested_);
      return Known();
    }
    if (name == "dig" && given.size() > 2) {
      const Known found = follow(given.back(), all.first(given.size() - 2));
      mark(found, tested_);
      return one_of({found, given[given.size() - 2]});
    }
    const auto accessor = options_.accessors.find(name);
    if (accessor == options_.accessors.end()) return std::nullopt;
    Known value = given[0];
    for (const std::string_view key : accessor->second)
      value =
          key.empty() ? indexed(value, given.back()) : extended(value, {.name = std::string(key), .origin = origin});
    return value;
  }

  Known collection(bool is_dict, const Arguments& given) {
    Known result = unknown(given);
    result.is_literal = given.empty();
    for (const Known& argument : given) mark(argument, used_);
    for (std::size_t i = 0; is_dict && i + 1 < std::min(given.size(), 2 * kMostEntries); i += 2) {
      const Known& value = given[i + 1];
      if (given[i].text && (value.part || value.text)) result.entries[*given[i].text] = {value.part, value.text};
    }
    return result;
  }

  void note_comparisons(const Arguments& given) {
    for (const Known& other : std::span(given).subspan(1)) {
      for (const auto& [field, text] : {std::pair(given.data(), &other), std::pair(&other, given.data())}) {
        if (!text->text) continue;
        if (!field->part) open_comparisons_.emplace(text->origin.file, text->origin.offset);
        if (field->part && comparisons_.size() < kMostParts)
          comparisons_.emplace_back(*field->part, std::pair(*text->text, text->origin));
      }
    }
  }

  void note_change(bool is_set, const Arguments& given) {
    add_sources(stored_, unknown(given).sources);
    if (is_set && given.size() > 1 && given[1].text) {
      keys_set_.insert(*given[1].text);
    } else if (given[0].part) {
      changed_.insert(parts_[*given[0].part].key);
    }
  }

  const Template::Parts& parsed_;
  const ReadOptions& options_;
  std::vector<Part> parts_;
  std::vector<std::pair<std::string_view, Known>> variables_;
  /// The keys of the parts that some condition or default allows to be absent, and of those whose value matters.
  std::set<std::string> tested_;
  std::set<std::string> used_;
  /// The keys of the parts that are merged into, the names given to `set`, and the sources of what either stored.
  std::set<std::string> changed_;
  std::set<std::string> keys_set_;
  std::set<PartId> stored_;
  std::map<std::uint32_t, std::set<PartId>> prints_;
  std::set<PartId> printed_;  ///< By the named template that is being read.
  std::vector<std::pair<Origin, PartId>> arguments_;
  std::vector<std::pair<PartId, std::pair<std::string, Origin>>> comparisons_;
  /// The texts that a value may be in place of a part, and the places of those that are also compared with no part.
  std::set<std::string> stand_ins_;
  std::set<std::pair<FileId, std::uint32_t>> open_comparisons_;
  int depth_ = 0;
  std::size_t work_in_calls_ = 0;
};

}  // namespace

Reads find_reads(const Template& parsed, const ReadOptions& options) { return Reader(parsed.parts(), options).read(); }

}  // namespace crosscheck::gotemplate
