#include <algorithm>
#include <set>

#include "assist/actions.h"
#include "assist/describe.h"
#include "assist/spot.h"
#include "base/text.h"
#include "compose/functions/go_templating/helpers.h"
#include "gotemplate/reads.h"
#include "gotemplate/tree.h"

namespace crosscheck::assist {
namespace {

using gotemplate::Operand;

/// How many faults elsewhere in the template are set aside before we give up.
constexpr int kMostTemplateRepairs = 16;

using PipelineVisit = std::function<void(const gotemplate::Pipeline&)>;

void visit_pipelines(const gotemplate::Pipeline& pipeline, const PipelineVisit& visit) {
  visit(pipeline);
  for (const gotemplate::Command& command : pipeline.commands) {
    for (const Operand& operand : command) {
      if (operand.pipeline) visit_pipelines(*operand.pipeline, visit);
    }
  }
}

void visit_pipelines(const gotemplate::Body& body, const PipelineVisit& visit) {
  for (const gotemplate::Node& node : body) {
    visit_pipelines(node.pipeline, visit);
    for (const gotemplate::Branch& branch : node.branches) {
      visit_pipelines(branch.condition, visit);
      visit_pipelines(branch.body, visit);
    }
    visit_pipelines(node.otherwise, visit);
  }
}

/// What is at the cursor, within one action.
class ActionReader {
 public:
  ActionReader(Query& query, const Code& code, const Compositions& compositions, const Delimiters& delimiters,
               const std::vector<Action>& actions, const Action& action)
      : query_(query),
        code_(code),
        compositions_(compositions),
        delimiters_(delimiters),
        actions_(actions),
        action_(action) {}

  Spot read() {
    const auto is_here = [&](Span span) { return touches(span, code_.cursor()); };
    if (const auto text = std::find_if(action_.strings.begin(), action_.strings.end(), is_here);
        text != action_.strings.end())
      return string_spot(*text);
    if (const auto name = std::find_if(action_.variables.begin(), action_.variables.end(), is_here);
        name != action_.variables.end())
      return variable_spot(*name);
    const Span word = word_around(code_.text(), code_.cursor());
    if (word.begin == word.end || word.begin == 0) return {};
    return code_.text()[word.begin - 1] == '.' ? field_spot(word) : function_spot(word);
  }

 private:
  /// The template up to `end`, with the action there closed.
  std::string cut_at(const std::string& text, std::size_t end) const {
    std::string cut = text.substr(0, end);
    const std::vector<Action> actions = actions_in(cut, delimiters_);
    if (actions.empty() || actions.back().is_closed) return cut;
    const Action& last = actions.back();
    if (!last.strings.empty() && last.strings.back().end == end) cut += cut[last.strings.back().begin - 1];
    return cut.append(static_cast<std::size_t>(std::max(last.open_parentheses, 0)), ')') + " " + delimiters_.right;
  }

  /// Makes `text` parse without moving anything before `end`, which is in the action that matters.
  void parse(std::string text, std::size_t end) {
    auto functions = std::make_shared<gotemplate::Functions>(*compose::template_helpers({}));
    bool is_cut = false;
    for (int i = 0; i < kMostTemplateRepairs && !parsed_; ++i) {
      const std::vector<Action> actions = actions_in(text, delimiters_);
      std::string whole = text;
      std::ptrdiff_t open = std::count_if(actions.begin(), actions.end(), std::mem_fn(&Action::opens_block));
      for (const Action& action : actions) open -= action.first_word == "end" ? 1 : 0;
      for (; open > 0; --open) whole += delimiters_.left + "end" + delimiters_.right;
      try {
        const auto unclosed = std::find_if_not(actions.begin(), actions.end(), std::mem_fn(&Action::is_closed));
        if (unclosed != actions.end())
          throw Error("unclosed action", {0, static_cast<std::uint32_t>(unclosed->span.begin)});
        parsed_ = gotemplate::Template::parse(
            whole, 0,
            {.left_delimiter = delimiters_.left, .right_delimiter = delimiters_.right, .functions = functions});
      } catch (const gotemplate::UnknownFunction& error) {
        functions->emplace(error.name, gotemplate::Function{"a*"});
      } catch (const Error& error) {
        const auto broken = std::find_if(actions.begin(), actions.end(),
                                         [&](const Action& action) { return error.origin.offset < action.span.end; });
        if (broken != actions.end() && broken->span.end <= action_.span.begin) {
          std::fill(text.data() + broken->span.begin, text.data() + broken->span.end, ' ');
        } else if (std::exchange(is_cut, true)) {
          return;
        } else {
          text = cut_at(text, end);
        }
      }
    }
    if (parsed_) paths_ = gotemplate::find_reads(*parsed_, {.accessors = compose::template_accessors()}).paths;
  }

  /// The fields in which the step that is written at `offset` is looked for.
  Fields holders_at(std::size_t offset) {
    Fields holders;
    for (const doc::ReadPath& path : paths_) {
      // A function such as `getCompositeResource` takes several steps in one place.
      const auto step = std::find_if(path.rbegin(), path.rend(),
                                     [&](const doc::ReadStep& one) { return one.origin.offset == offset; });
      if (step == path.rend()) continue;
      add_fields(holders, query_.fields.part(query_.fields.request(FieldFinder::Language::kTemplate, compositions_),
                                             std::span(path.begin(), std::prev(step.base()))));
    }
    return holders;
  }

  std::size_t offset_of(std::string_view part) const {
    return static_cast<std::size_t>(part.data() - parsed_->parts().source.data());
  }

  void for_each_pipeline(const PipelineVisit& visit) const {
    if (!parsed_) return;
    for (const auto& [name, body] : parsed_->parts().templates) visit_pipelines(body, visit);
  }

  void for_each_operand(const std::function<void(const gotemplate::Command&, const Operand&)>& visit) const {
    for_each_pipeline([&](const gotemplate::Pipeline& pipeline) {
      for (const gotemplate::Command& command : pipeline.commands) {
        for (const Operand& operand : command) visit(command, operand);
      }
    });
  }

  Watch watch(std::size_t offset, std::size_t links) const { return {compositions_, code_.origin(offset), links}; }

  Spot named_part(Span name, std::size_t step_offset) {
    const Fields holders = holders_at(step_offset);
    Spot spot{.span = code_.in_file(name), .fields = query_.fields.part(holders, key_step(code_.text(name)))};
    if (query_.asks(Question::kCompletion))
      spot.candidates = field_candidates(query_.sources(), query_.fields.parts(holders));
    return spot;
  }

  Spot field_spot(Span word) {
    parse(code_.text(), word.end);
    Spot spot = named_part(word, word.begin);
    std::erase_if(spot.candidates, [](const Candidate& candidate) {
      return word_around(candidate.label, 0).end < candidate.label.size();
    });
    for_each_operand([&](const gotemplate::Command& /*command*/, const Operand& operand) {
      for (std::size_t i = 0; i < operand.fields.size(); ++i) {
        if (offset_of(operand.fields[i]) == word.begin) spot.watch = watch(operand.offset, i + 1);
      }
    });
    return spot;
  }

  void link_named_template(Span name, Spot& spot) const {
    for (const Action& action : actions_) {
      for (const Span text : action.strings) {
        const std::string_view before = trim(code_.text({action.span.begin, text.begin - 1}));
        const bool defines = before.ends_with("define") || before.ends_with("block");
        if (defines && query_.asks(Question::kCompletion) && text != name) {
          const std::string label(code_.text(text));
          spot.candidates.push_back({label, Candidate::Kind::kFunction, label, "template"});
        }
        if (code_.text(text) == code_.text(name) &&
            (defines || before.ends_with("template") || before.ends_with("include")))
          (defines ? spot.definitions : spot.references).push_back(code_.place(query_.sources(), text));
      }
    }
  }

  Spot string_spot(Span text) {
    const std::size_t quote = text.begin - 1;
    const Span before = word_around(code_.text(), code_.text().find_last_not_of(' ', quote - 1));
    if (is_any_of(code_.text(before), {"define", "block", "template", "include"})) {
      Spot spot{.span = code_.in_file(text)};
      link_named_template(text, spot);
      return spot;
    }
    // In a string that is not closed, the rest of the line is not the key.
    if (text.end == end_of_line(code_.text(), text.end)) text.end = word_around(code_.text(), code_.cursor()).end;
    parse(code_.text(), text.end);
    Spot spot = named_part(text, quote);
    for_each_operand([&](const gotemplate::Command& command, const Operand& operand) {
      if (operand.offset != quote) return;
      if (is_any_of(command[0].text, {"index", "get"}) && &operand == &command.back())
        spot.watch = watch(command[0].offset, 0);
      if (!is_any_of(command[0].text, {"eq", "ne"}) || !query_.asks(Question::kCompletion)) return;
      for (const Operand& other : command) {
        if (other.fields.empty()) continue;
        const Fields compared =
            query_.fields.part(holders_at(offset_of(other.fields.back())), key_step(other.fields.back()));
        spot.candidates = value_candidates(compared, Spelling::kInQuotes);
      }
    });
    return spot;
  }

  Spot variable_spot(Span name) {
    Spot spot{.span = code_.in_file(name)};
    const TemplateVariables variables = variables_in(code_.text(), actions_, code_.cursor());
    if (query_.asks(Question::kCompletion)) {
      std::set<std::string> labels;
      for (const Span declared : variables.visible) {
        const std::string label(code_.text(declared));
        if (labels.insert(label).second) spot.candidates.push_back({label, Candidate::Kind::kVariable, label});
      }
      return spot;
    }
    const auto own = std::find_if(variables.uses.begin(), variables.uses.end(),
                                  [&](const VariableUse& use) { return use.span == name; });
    for (const VariableUse& use : variables.uses) {
      if (use.declaration == own->declaration && use.declaration != Span())
        (use.span == use.declaration ? spot.definitions : spot.references)
            .push_back(code_.place(query_.sources(), use.span));
    }
    if (!query_.asks(Question::kHover) || !action_.is_closed) return spot;
    // The reader follows fields, so it is given one to follow.
    const std::string head =
        code_.text().substr(0, action_.span.end) + delimiters_.left + std::string(code_.text(name)) + ".";
    parse(head + "x" + delimiters_.right + code_.text().substr(action_.span.end), head.size() + 1);
    spot.fields = holders_at(head.size());
    if (own->span != own->declaration) spot.watch = watch(name.begin, 0);
    for_each_pipeline([&](const gotemplate::Pipeline& pipeline) {
      if (pipeline.variables.empty() || offset_of(pipeline.variables.back()) != name.begin) return;
      const Operand& last = pipeline.commands.back().front();
      if (action_.first_word != "range") spot.watch = watch(last.offset, last.fields.size());
    });
    return spot;
  }

  Spot function_spot(Span word) {
    Spot spot{.span = code_.in_file(word)};
    std::set<std::string> names = {"and", "or"};
    const std::shared_ptr<const gotemplate::Functions> helpers = compose::template_helpers({});
    for (const gotemplate::Functions* table : {&gotemplate::builtin_functions(), helpers.get()}) {
      for (const auto& [name, function] : *table) names.insert(name);
    }
    if (query_.asks(Question::kCompletion)) {
      for (const std::string& name : names) spot.candidates.push_back({name, Candidate::Kind::kFunction, name});
    } else if (names.contains(std::string(code_.text(word)))) {
      spot.watch = watch(word.begin, 0);
    }
    return spot;
  }

  Query& query_;
  const Code& code_;
  const Compositions& compositions_;
  const Delimiters& delimiters_;
  const std::vector<Action>& actions_;
  const Action& action_;
  std::optional<gotemplate::Template> parsed_;
  std::vector<doc::ReadPath> paths_;
};

}  // namespace

Spot template_spot(Query& query, const Code& code, const Compositions& compositions, const doc::Value& input) {
  const Delimiters delimiters(input);
  const std::vector<Action> actions = actions_in(code.text(), delimiters);
  for (const Action& action : actions) {
    const std::size_t end = action.span.end + (action.is_closed ? 0 : 1);
    if (code.cursor() < action.span.begin || code.cursor() >= end) continue;
    return action.is_comment ? Spot() : ActionReader(query, code, compositions, delimiters, actions, action).read();
  }
  const Code yaml = code.rewritten(without_actions(code.text(), actions));
  const Sketch root = sketch_of(yaml, document_at_cursor(yaml));
  const Chain chain = chain_to(root, yaml.cursor());
  Spot spot = object_spot(query, yaml, chain);
  // A value must not take the place of an action beside it.
  const bool holds_action = !chain.empty() && touches(chain.back()->span, code.cursor()) &&
                            code.text(chain.back()->span) != chain.back()->text;
  if (holds_action) spot.candidates.clear();
  return spot;
}

}  // namespace crosscheck::assist
