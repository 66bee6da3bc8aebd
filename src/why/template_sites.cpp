#include <algorithm>
#include <set>
#include <span>

#include "base/text.h"
#include "compose/functions/go_templating/templates.h"
#include "gotemplate/tree.h"
#include "why/obstacles.h"

namespace crosscheck::why {
namespace {

using gotemplate::Node;

/// The blocks around each text and each call of a named template.
class TemplateCode {
 public:
  TemplateCode(const compose::JoinedTemplate& joined, const Decisions& decisions)
      : joined_(joined), file_(joined.parsed().parts().file), decisions_(decisions) {
    for (const auto& [name, body] : joined.parsed().parts().templates) add(body, {.owner = name});
  }

  /// Nothing if the place is in no text, but in an action or a comment.
  std::optional<Site> site_at(Origin place) const {
    for (const Spot& spot : texts_) {
      const auto covers = [&](std::size_t offset) { return real(offset) == place; };
      const Origin start = real(spot.node->offset);
      const Origin last = real(spot.node->offset + spot.node->text.size() - 1);
      // A text may run from one file into the next.
      const bool is_inside = (start.file == place.file && start.offset <= place.offset &&
                              place.offset - start.offset < spot.node->text.size() &&
                              covers(spot.node->offset + place.offset - start.offset)) ||
                             (start.file != place.file && last.file == place.file && place.offset <= last.offset);
      if (!is_inside) continue;
      Site site{place};
      std::set<std::string_view> followed;
      if (!close_ways(spot, site, followed)) site.obstacles.clear();
      for (const auto& [guard, wanted] : spot.guards) {
        for (const Origin event : decisions_.sometimes_against(guard, wanted)) site.filters.push_back(event);
      }
      return site;
    }
    return std::nullopt;
  }

 private:
  struct Spot {
    const Node* node = nullptr;
    /// The template that it is in.
    std::string_view owner;
    /// Outermost first, each with the way that leads here.
    std::vector<std::pair<Origin, bool>> guards;
  };

  Origin real(std::size_t offset) const { return joined_.in_part({file_, static_cast<std::uint32_t>(offset)}); }

  void add_includes(const gotemplate::Pipeline& pipeline, const Spot& spot) {
    for (const gotemplate::Command& command : pipeline.commands) {
      if (command.size() > 1 && command.front().text == "include") calls_.emplace(command[1].constant.str(), spot);
      for (const gotemplate::Operand& operand : command) {
        if (operand.pipeline) add_includes(*operand.pipeline, spot);
      }
    }
  }

  void add(const gotemplate::Body& body, const Spot& around) {
    for (const Node& node : body) {
      Spot spot = around;
      spot.node = &node;
      if (node.kind == Node::Kind::kText) texts_.push_back(spot);
      if (node.kind == Node::Kind::kTemplate) calls_.emplace(node.text, spot);
      add_includes(node.pipeline, spot);
      for (const gotemplate::Branch& branch : node.branches) {
        spot.guards.emplace_back(real(branch.offset), true);
        add(branch.body, spot);
        spot.guards.back().second = false;
      }
      add(node.otherwise, spot);
    }
  }

  bool close_ways(const Spot& spot, Site& site, std::set<std::string_view>& followed) const {
    for (const auto& [guard, wanted] : spot.guards) {
      const Origin obstacle = decisions_.against(guard, wanted);
      if (!obstacle) continue;
      site.obstacles.push_back(obstacle);
      return true;
    }
    if (spot.owner == joined_.parsed().parts().options.name) return false;
    if (!followed.insert(spot.owner).second) return true;
    const auto [first, last] = calls_.equal_range(spot.owner);
    return std::all_of(first, last, [&](const auto& call) { return close_ways(call.second, site, followed); });
  }

  const compose::JoinedTemplate& joined_;
  FileId file_;
  const Decisions& decisions_;
  std::vector<Spot> texts_;
  std::multimap<std::string_view, Spot> calls_;
};

std::string_view unquoted(std::string_view text) {
  text = trim(text);
  const bool is_quoted =
      text.size() > 1 && (text.front() == '"' || text.front() == '\'') && text.back() == text.front();
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

Origin place_in(FileId file, std::string_view text, std::string_view part) {
  return {file, static_cast<std::uint32_t>(part.data() - text.data())};
}

bool gives_kind(std::string_view line, std::string_view kind) {
  return line.starts_with("kind:") && equal_ignoring_case(unquoted(line.substr(5, line.find(" #") - 5)), kind);
}

/// The lines of one document that write the field, or a map on its path all in one.
std::vector<std::string_view> entries_at(std::span<const std::string_view> lines, const doc::Path& path) {
  std::vector<std::string_view> entries;
  std::vector<std::size_t> indents;  // Of the keys of `path` that are open.
  std::size_t entry_indent = 0;      // Of the entries in the last of those, once there was one.
  for (const std::string_view line : lines) {
    const std::string_view content = trim(line);
    const std::size_t colon = content.find(':');
    if (colon == std::string_view::npos || content.starts_with('#') || content.starts_with("{{")) continue;
    const std::size_t indent = line.find_first_not_of(' ');
    for (; !indents.empty() && indent <= indents.back(); indents.pop_back()) entry_indent = indents.back();
    entry_indent = std::min(entry_indent, indent);
    if (indent != entry_indent || unquoted(content.substr(0, colon)) != path[indents.size()].key) continue;
    const std::string_view rest = trim(content.substr(colon + 1));
    if (indents.size() + 1 == path.size() || (!rest.empty() && !rest.starts_with('#'))) {
      entries.push_back(content);
    } else {
      indents.push_back(indent);
      entry_indent = std::string_view::npos;
    }
  }
  return entries;
}

}  // namespace

std::vector<Site> template_resource_sites(const compose::StepReport& step, const Decisions& decisions,
                                          const Sources& sources, std::string_view kind) {
  std::vector<Site> sites;
  if (step.joined_template == nullptr) return sites;
  const TemplateCode code(*step.joined_template, decisions);
  for (const FileId file : step.templates) {
    const std::string_view text = sources.text(file);
    for (const std::string_view line : split_lines(text)) {
      if (!gives_kind(line, kind)) continue;
      if (std::optional<Site> site = code.site_at(place_in(file, text, line))) sites.push_back(std::move(*site));
    }
  }
  return sites;
}

std::vector<Site> template_field_sites(const compose::StepReport& step, const Decisions& decisions,
                                       const Sources& sources, const Gap& gap) {
  std::vector<Site> sites;
  if (step.joined_template == nullptr || gap.holders.back().empty() || gap.path.back().index) return sites;
  const Origin holder = gap.holders.back().front();
  if (std::find(step.templates.begin(), step.templates.end(), holder.file) == step.templates.end()) return sites;
  const TemplateCode code(*step.joined_template, decisions);
  const std::string_view text = sources.text(holder.file);
  const std::size_t line_start = holder.offset == 0 ? 0 : text.rfind('\n', holder.offset - 1) + 1;
  // The holder's entries are the lines after its key that are indented least, and more than the key.
  const bool is_root = gap.holders.size() == 1;
  const std::size_t own_indent = text.substr(line_start).find_first_not_of(' ');
  std::size_t entry_indent = is_root ? 0 : std::string_view::npos;
  const std::vector<std::string_view> lines = split_lines(text.substr(line_start));
  for (std::size_t i = 1; i < lines.size() && !lines[i].starts_with("---"); ++i) {
    const std::string_view content = trim(lines[i]);
    const std::size_t indent = lines[i].find_first_not_of(' ');
    std::optional<Site> site =
        content.empty() || content.starts_with('#') ? std::nullopt : code.site_at(place_in(holder.file, text, content));
    if (!site) continue;
    if (!is_root && indent <= own_indent) break;
    entry_indent = std::min(entry_indent, indent);
    if (indent == entry_indent && unquoted(content.substr(0, content.find(':'))) == gap.path.back().key)
      sites.push_back(std::move(*site));
  }
  return sites;
}

std::vector<Site> template_xr_sites(const compose::StepReport& step, const Decisions& decisions, const Sources& sources,
                                    std::string_view kind, const doc::Path& path) {
  std::vector<Site> sites;
  const doc::Path keys(path.begin(), std::find_if(path.begin(), path.end(), [](const doc::PathSegment& segment) {
                         return segment.index.has_value();
                       }));
  if (step.joined_template == nullptr || keys.empty()) return sites;
  const TemplateCode code(*step.joined_template, decisions);
  for (const FileId file : step.templates) {
    const std::string_view text = sources.text(file);
    const std::vector<std::string_view> lines = split_lines(text);
    for (auto start = lines.begin(), end = start; start != lines.end(); start = end) {
      end = std::find_if(start + 1, lines.end(), [](std::string_view line) { return line.starts_with("---"); });
      if (std::none_of(start, end, [&](std::string_view line) { return gives_kind(line, kind); })) continue;
      for (const std::string_view entry : entries_at({start, end}, keys)) {
        if (std::optional<Site> site = code.site_at(place_in(file, text, entry))) sites.push_back(std::move(*site));
      }
    }
  }
  return sites;
}

}  // namespace crosscheck::why
