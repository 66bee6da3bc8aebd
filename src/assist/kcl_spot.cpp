#include <algorithm>
#include <set>

#include "assist/describe.h"
#include "assist/kcl_describe.h"
#include "assist/kcl_fields.h"
#include "assist/spot.h"
#include "base/ascii.h"
#include "base/text.h"
#include "kcl/package/mod_file.h"
#include "kcl/program/paths.h"
#include "kcl/stdlib/registry.h"
#include "kcl/syntax/walk.h"

namespace crosscheck::assist {

namespace ast = kcl::ast;

namespace {

using Candidates = std::vector<Candidate>;

/// Of two with one label the earlier stays.
void add_candidates(Candidates& candidates, Candidates more) {
  std::set<std::string> labels;
  for (const Candidate& known : candidates) labels.insert(known.label);
  for (Candidate& candidate : more) {
    if (!labels.contains(candidate.label)) candidates.push_back(std::move(candidate));
  }
}

bool is_kcl_name(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && word_around(text, 0).end == text.size();
}

/// A key that would start another construct needs a `$`.
std::string spelled_as_key(const std::string& name) {
  if (!is_kcl_name(name)) return '"' + name + '"';
  const bool is_reserved = is_any_of(name, {"all", "any", "filter", "map", "lambda", "if", "elif", "else", "for", "not",
                                            "None", "True", "False", "Undefined"});
  return is_reserved ? '$' + name : name;
}

/// What is written before a suffix or an operator.
const ast::Expr* leading_part(const ast::Node& node) {
  if (const auto* selector = node.try_as<ast::SelectorExpr>()) return selector->value;
  if (const auto* subscript = node.try_as<ast::SubscriptExpr>()) return subscript->value;
  if (const auto* call = node.try_as<ast::CallExpr>()) return call->func;
  if (const auto* binary = node.try_as<ast::BinaryExpr>()) return binary->left;
  if (const auto* comparison = node.try_as<ast::CompareExpr>()) return comparison->left;
  const auto* choice = node.try_as<ast::IfExpr>();
  return choice == nullptr ? nullptr : choice->body;
}

class KclReader {
 public:
  KclReader(Query& query, const RepairedKcl& repaired, const Compositions& compositions, const fs::path& path,
            kcl::ModuleDependencies dependencies)
      : query_(query),
        code_(repaired.code),
        compositions_(compositions),
        scopes_(query.analysis, repaired, path, std::move(dependencies)),
        fields_(scopes_, query.fields, compositions),
        word_(KclName::of(scopes_.edited(), repaired.word)) {}

  Spot read() {
    if (!word_) return query_.asks(Question::kHover) ? expression_spot() : Spot();
    Spot spot{.span = code_.in_file({word_.name.begin, word_.name.end})};
    if (query_.asks(Question::kCompletion)) {
      spot.candidates = word_.as<ast::ImportStmt>() != nullptr ? import_candidates(spot.span) : word_candidates();
      return spot;
    }
    const KclNames declared = scopes_.declarations(word_);
    // A variable is not the field that it holds, though a hover tells of both.
    if (!is_variable() || query_.asks(Question::kHover)) spot.fields = fields_.named_by(word_);
    if (query_.asks(Question::kHover)) {
      add_hover(declared, spot);
    } else if (query_.asks(Question::kReferences)) {
      spot.references = scopes_.places_of(scopes_.uses_of(declared, query_.analysis.workspace().root));
    } else if (const auto* import = word_.as<ast::ImportStmt>()) {
      spot.definitions = files_imported(*import);
    } else if (std::none_of(spot.fields.begin(), spot.fields.end(),
                            [](const Field& field) { return bool(field.origin()); })) {
      spot.definitions = scopes_.places_of(declared);
    }
    return spot;
  }

 private:
  bool is_key() const { return entry_keyed_by(word_) != nullptr; }
  bool is_string() const { return word_.as<ast::StringLit>() != nullptr; }
  bool follows_dot() const {
    const auto* selector = word_.parent().as<ast::SelectorExpr>();
    return word_.index > 0 || (selector != nullptr && selector->attr == word_.node);
  }
  bool is_variable() const { return !is_key() && !is_string() && !follows_dot(); }

  /// The table of the standard library that the word is looked for in; empty for none.
  std::string library() {
    if (is_variable()) return std::string(kBuiltIns);
    if (!follows_dot() || is_key()) return {};
    if (word_.index == 1) {
      for (const KclName& declared : scopes_.declarations(KclName::of(word_.file, words_of(*word_.node)[0]))) {
        const auto* import = declared.as<ast::ImportStmt>();
        if (import != nullptr && kcl::is_standard_module(import->path.text, scopes_.version()))
          return std::string(import->path.text);
      }
    }
    const Fields holders = fields_.holders_for(word_);
    const auto is_text = [](const Field& field) {
      return field.node == nullptr ? field.content.is_string() : field.node->types == schema::kStringType;
    };
    return std::any_of(holders.begin(), holders.end(), is_text) ? std::string(kStringMethods) : std::string();
  }

  Candidates standard_candidates() {
    const std::string table = library();
    return table.empty() ? Candidates() : library_candidates(table, scopes_.version());
  }

  /// What the word is assigned to or compared with.
  Fields counterparts() {
    KclNode operand = word_;
    if (operand.parent().as<ast::ListExpr>() != nullptr && operand.parent().parent().as<ast::CompareExpr>() != nullptr)
      operand = operand.parent();
    const auto* test = operand.parent().as<ast::CompareExpr>();
    if (test == nullptr) return fields_.written_by(word_);
    return fields_.read_by(word_.with(test->left == operand.node ? test->comparators[0] : test->left));
  }

  Candidates member_candidates() {
    Candidates candidates = field_candidates(query_.sources(), query_.fields.parts(fields_.holders_for(word_)));
    add_candidates(candidates, declaration_candidates(scopes_.members_for(word_)));
    return candidates;
  }

  Candidates key_candidates() {
    Candidates candidates = member_candidates();
    std::set<std::string_view> taken;
    for (const KclName& key : word_.index == 0 ? scopes_.members_of(config_around(word_.parent())) : KclNames()) {
      // One under a condition, or one that starts a dotted key, may well come again.
      if (key != word_ && KclScopes::value_of(key) && key.parent().parent().node == word_.parent().parent().node)
        taken.insert(key.name.text);
    }
    std::erase_if(candidates, [&](const Candidate& candidate) {
      return taken.contains(candidate.label) || (word_.index > 0 && !is_kcl_name(candidate.label));
    });
    for (Candidate& candidate : candidates) {
      if (!is_string() && word_.index == 0) candidate.insertion = spelled_as_key(candidate.label);
    }
    return candidates;
  }

  Candidates word_candidates() {
    if (word_.node->kind < ast::Kind::kIdentifier) return {};
    if (is_key()) return key_candidates();
    Candidates candidates = member_candidates();
    if (is_string()) {
      add_candidates(candidates, value_candidates(counterparts(), Spelling::kInQuotes));
      return candidates;
    }
    if (follows_dot()) {
      std::erase_if(candidates, [](const Candidate& candidate) { return !is_kcl_name(candidate.label); });
    } else {
      for (Candidate& candidate : candidates) {
        if (word_.parent().as<ast::SubscriptExpr>() != nullptr)
          candidate.label = candidate.insertion = '"' + candidate.label + '"';
      }
      add_candidates(candidates, value_candidates(counterparts(), Spelling::kKcl));
      KclNames visible = scopes_.visible_at(word_);
      std::erase(visible, word_);
      add_candidates(candidates, declaration_candidates(visible));
    }
    add_candidates(candidates, standard_candidates());
    return candidates;
  }

  /// For the last part of the path, to which `replaced` is narrowed.
  Candidates import_candidates(Span& replaced) {
    if (word_.index > 0) return {};
    const Span part = word_around(code_.text(), code_.cursor());
    replaced = code_.in_file(part);
    const std::string_view before = code_.text({word_.name.begin, std::max<std::size_t>(part.begin, word_.name.begin)});
    std::vector<std::string> names =
        before.empty() ? kcl::standard_module_names(scopes_.version()) : std::vector<std::string>();
    const FileSystem& files = query_.analysis.files();
    const fs::path& own = word_.file->path;
    fs::path folder = own.parent_path();
    if (before.find_first_not_of('.') != std::string_view::npos) {
      folder = scopes_.imported_place(*word_.file, before.substr(0, before.size() - 1));
    } else if (before.empty() && !own.empty()) {
      folder = kcl::find_module_root(files, folder).value_or(folder);
    } else {
      for (std::size_t i = 1; i < before.size(); ++i) folder = folder.parent_path();
    }
    for (const FolderEntry& entry :
         !folder.empty() && files.is_folder(folder) ? files.list(folder) : std::vector<FolderEntry>()) {
      if (entry.kind == FileKind::kFolder || (kcl::is_code_file(entry.name) && folder / entry.name != own))
        names.push_back(fs::path(entry.name).stem());
    }
    Candidates candidates;
    for (const std::string& name : names) {
      if (is_kcl_name(name)) candidates.push_back({name, Candidate::Kind::kModule, name});
    }
    return candidates;
  }

  std::vector<Place> files_imported(const ast::ImportStmt& import) {
    const fs::path place = scopes_.imported_place(*word_.file, import.path.text);
    if (place.empty()) return {};
    const FileSystem& files = query_.analysis.files();
    std::vector<Place> places;
    for (const fs::path& file : files.is_folder(place) ? files.files_in(place, kcl::is_code_file) : std::vector{place})
      places.push_back({file});
    return places;
  }

  /// `dropped` of the names at its end are left out.
  std::optional<Watch> watch(KclNode expression, std::size_t dropped) {
    if (!expression || expression.as<ast::LambdaExpr>() != nullptr || kcl::is_test_file(word_.file->path))
      return std::nullopt;
    std::optional<std::size_t> start;
    std::size_t links = 0;
    for (const ast::Node* part = expression.node; part != nullptr; part = leading_part(*part)) {
      while (const auto* paren = part->try_as<ast::ParenExpr>()) part = paren->expr;
      // A field has the place of what it is read from.
      if (!start && !part->is<ast::SelectorExpr>()) start = part->begin;
      if (const auto* selector = part->try_as<ast::SelectorExpr>()) {
        links += selector->attr->names.size();
      } else if (const auto* name = part->try_as<ast::Identifier>()) {
        const KclNames head = scopes_.declarations(KclName::of(word_.file, words_of(*name)[0]));
        const bool is_imported = !head.empty() && head[0].as<ast::ImportStmt>() != nullptr;
        links += name->names.size() - std::min<std::size_t>(name->names.size(), is_imported ? 2 : 1);
      } else if (leading_part(*part) != nullptr) {
        ++links;
      }
    }
    if (!start || links < dropped) return std::nullopt;
    return Watch{compositions_, code_.origin(*start), links - dropped};
  }

  std::optional<Watch> watch_word(const KclNames& declared) {
    const KclNode parent = word_.parent();
    if (const KclNode value = KclScopes::value_of(word_); value && value.node != word_.node) return watch(value, 0);
    const std::size_t dropped = words_of(*word_.node).size() - 1 - word_.index;
    const auto* call = parent.as<ast::CallExpr>();
    const auto* subscript = parent.as<ast::SubscriptExpr>();
    if (is_string()) return watch(parent.with(subscript), 0);
    if (call != nullptr && call->func == word_.node && dropped == 0) return watch(parent, 0);
    const auto* selector = parent.as<ast::SelectorExpr>();
    if (selector != nullptr && selector->attr == word_.node) {
      const auto* method = parent.parent().as<ast::CallExpr>();
      return watch(method != nullptr && method->func == selector && dropped == 0 ? parent.parent() : parent, dropped);
    }
    const bool is_type = parent.as<ast::NamedType>() != nullptr ||
                         (!declared.empty() && declared[0].node->kind < ast::Kind::kIdentifier &&
                          declared[0].as<ast::SchemaAttr>() == nullptr);
    if (is_type || is_key() || word_.as<ast::Identifier>() == nullptr) return std::nullopt;
    if (std::count(declared.begin(), declared.end(), word_) == 0) return watch(word_, dropped);
    // A parameter or a loop's variable has its values where it is first read.
    const KclNames uses = scopes_.uses_of(declared, {});
    const auto read = std::find_if(uses.begin(), uses.end(), [](const KclName& use) {
      return use.as<ast::Identifier>() != nullptr && use.parent().as<ast::Keyword>() == nullptr;
    });
    return read == uses.end() || read->file != word_.file ? std::nullopt
                                                          : watch(*read, words_of(*read->node).size() - 1);
  }

  void add_hover(const KclNames& declared, Spot& spot) {
    if (!declared.empty() && (spot.fields.empty() || is_variable())) spot.about = describe_declaration(declared[0]);
    for (const Candidate& standard : declared.empty() ? standard_candidates() : Candidates()) {
      if (standard.label == word_.name.text) spot.about = code_span(standard.label) + ": " + code_span(standard.detail);
    }
    spot.watch = watch_word(declared);
  }

  /// On an operator, a bracket or a string with `${...}`.
  Spot expression_spot() {
    const std::size_t cursor = code_.cursor();
    const ast::Node* innermost = nullptr;
    ast::walk(*scopes_.edited()->module, [&](const ast::Node& node) {
      const bool holds_cursor = node.begin <= cursor && cursor < node.end;
      if (holds_cursor && innermost != nullptr && innermost->is<ast::JoinedString>() && node.is<ast::StringLit>())
        return false;
      if (holds_cursor) innermost = &node;
      return holds_cursor;
    });
    if (innermost == nullptr || is_space(code_.text()[cursor])) return {};
    const bool has_value = leading_part(*innermost) != nullptr || innermost->is<ast::JoinedString>() ||
                           innermost->is<ast::UnaryExpr>() || innermost->is<ast::ParenExpr>() ||
                           innermost->is<ast::ListComp>() || innermost->is<ast::DictComp>() ||
                           innermost->is<ast::QuantExpr>();
    if (!has_value) return {};
    return {.span = code_.in_file({innermost->begin, innermost->end}), .watch = watch(word_.with(innermost), 0)};
  }

  Query& query_;
  const Code& code_;
  const Compositions& compositions_;
  KclScopes scopes_;
  KclFields fields_;
  KclName word_;
};

}  // namespace

Spot kcl_spot(Query& query, const Code& code, const Compositions& compositions, const doc::Value& input) {
  const RepairedKcl repaired = parse_around_cursor(code, query.analysis.kcl_version_for(query.path.parent_path()));
  return KclReader(query, repaired, compositions, kcl::is_kcl_file(query.path) ? query.path : fs::path(),
                   kcl_dependencies(query.analysis.files(), query.path, input))
      .read();
}

}  // namespace crosscheck::assist
