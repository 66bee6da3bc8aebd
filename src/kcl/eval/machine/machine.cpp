#include "kcl/eval/machine/machine.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "base/error.h"
#include "kcl/eval/documents.h"
#include "kcl/eval/output_size.h"

namespace crosscheck::kcl::eval {
namespace {

/// A backstop below the usual 8 MiB, for deep expressions inside deep calls.
constexpr std::uintptr_t kMaxStackBytes = std::uintptr_t{6} << 20U;
constexpr std::size_t kMaxReportedFrames = 20;
/// Later text is added to the last of them.
constexpr std::size_t kMaxPlacedPrints = 100'000;
constexpr std::size_t kMaxLogBytes = std::size_t{16} << 20U;

std::uintptr_t stack_position() { return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)); }

std::span<std::uint32_t> zeroed(Heap& heap, std::size_t count) {
  auto* cells = heap.array<std::uint32_t>(count);
  std::fill_n(cells, count, 0U);
  return {cells, count};
}

}  // namespace

Machine::Machine(const Code& code, const EvaluateOptions& options, Version version, Experiment experiment,
                 Evaluation& out)
    : code_(code),
      options_(options),
      switches_(switches(version)),
      experiment_(experiment),
      out_(out),
      heap_(*out.heap),
      packages_(code.packages.size()),
      schemas_(code.schema_count),
      stack_start_(stack_position()),
      branch_counts_(options.count_branches ? code.branches.size() : 0) {
  if (doc::Trace* trace = doc::Trace::current()) tracer_ = std::make_unique<Tracer>(*trace, code, heap_);
}

Evaluation Machine::run(const Code& code, const EvaluateOptions& options, Version version, Experiment experiment) {
  Evaluation out;
  out.heap = std::make_unique<Heap>(options.max_heap_bytes, options.max_steps);
  Machine machine(code, options, version, experiment, out);
  try {
    machine.run_main();
  } catch (const std::runtime_error& error) {
    out.error = machine.describe(error);
  }
  for (std::size_t i = 0; i < machine.branch_counts_.size(); ++i) {
    const BranchCount& count = machine.branch_counts_[i];
    if (count.taken + count.not_taken != 0)
      out.branches.push_back({code.branches[i].origin, count.taken, count.not_taken});
  }
  return out;
}

void Machine::run_main() {
  PackageState& main = load_package(0);
  enter_package(main);
  if (!options_.entry_point.empty()) {
    const auto& globals = main.code->globals;
    const auto entry = std::find_if(globals.begin(), globals.end(), [&](const Global& global) {
      return global.name->key.text() == options_.entry_point;
    });
    if (entry == globals.end()) fail(fmt::format("'{}' is not defined", options_.entry_point));
    position_ = entry->setters.back().assignment->origin;
    locals_.clear();
    invoke(load(*entry->name), {}, entry->name->key.text());
  }
  out_.result = program_result(main);
}

PackageState& Machine::load_package(std::size_t index) {
  if (packages_[index] != nullptr) return *packages_[index];
  check_stack();
  const PackageCode& code = code_.packages[index];
  packages_[index] = std::make_unique<PackageState>(
      PackageState{index, &code, Scopes(zeroed(heap_, code_.names.size())), zeroed(heap_, code_.names.size()),
                   std::vector<Settling>(code.globals.size())});
  PackageState& package = *packages_[index];
  const Context outer = std::exchange(context_, Context{.package = context_.package});
  enter_package(package);

  for (const Stmt* statement : code.body) {
    if (statement->kind == Stmt::Kind::kSchema) package.scopes.bind(*statement->as<SchemaStmt>().name, {});
  }
  package.scopes.enter();
  for (std::uint32_t position = 0; const Global& global : code.globals) {
    package.global_positions[global.name->id] = ++position;
    package.scopes.bind(*global.name, {});
  }
  for (const Stmt* statement : code.body) {
    if (statement->kind == Stmt::Kind::kImport) load_package(statement->as<ImportStmt>().package);
    if (statement->kind == Stmt::Kind::kSchema) define(statement->as<SchemaStmt>());
  }
  if (index == 0 || code.used || !switches_.skips_unused_packages) {
    for (const Stmt* statement : code.body) {
      package.outermost_position = statement->order;
      execute(*statement);
    }
  }
  package.position = package.outermost_position = std::numeric_limits<std::uint32_t>::max();
  context_ = outer;
  return package;
}

void Machine::enter_package(PackageState& package) {
  context_.calling_package = context_.package != nullptr ? context_.package : &package;
  context_.package = &package;
}

void Machine::add_bare_value(Value value, bool is_instance) {
  if (context_.package->index != 0 || scopes().level() != kGlobalLevel) return;
  if (is_instance) {
    if (bare_instance_ < bare_values_.size()) {
      bare_values_.erase(bare_values_.begin() + static_cast<std::ptrdiff_t>(bare_instance_));
    }
    bare_instance_ = bare_values_.size();
  }
  bare_values_.push_back(value);
}

/// Bare values and public variables all merge, with `:`, into one.
Value Machine::program_result(PackageState& main) {
  Merger merger(heap_, {});
  Dict* holder = Dict::make(heap_, 1);
  const auto add = [&](Value value, Origin origin) {
    position_ = origin;
    merger.merge_entry(*holder, Entry{"the program's result", value, origin, EntryOp::kUnion});
  };
  for (const Value& value : bare_values_) {
    add(switches_.assignment_copies ? deep_copy(heap_, value) : value, value.origin());
  }
  // A result that is cyclic or vast is refused here, where its place is known.
  std::size_t result_bytes = 0;
  for (const Global& global : main.code->globals) {
    if (global.name->key.text().starts_with('_') && !settings().plan.show_hidden) continue;
    const Origin origin = position_ = global.setters.front().assignment->origin;
    const Value value = main.scopes.find(*global.name)->value;
    result_bytes = output_size(value, result_bytes);
    Dict* variable = Dict::make(heap_, 1);
    variable->append(heap_, Entry{global.name->key, value, origin, EntryOp::kUnion});
    add(Value::dict(variable).at(origin), origin);
  }
  if (holder->empty()) return Value::dict(Dict::make(heap_));
  if (!bare_values_.empty()) output_size(holder->begin()->value);
  return holder->begin()->value;
}

EvaluationError Machine::describe(const std::exception& error) const {
  EvaluationError described{error.what(), position_};
  if (const auto* runtime = dynamic_cast<const RuntimeError*>(&error)) {
    if (!runtime->headline.empty()) described.message = runtime->headline;
    if (runtime->origin) described.origin = runtime->origin;
    described.hint = runtime->hint;
    described.related = runtime->related;
    described.is_assertion = runtime->is_assertion;
  } else if (const auto* library = dynamic_cast<const Error*>(&error)) {
    described.hint = library->fix;
  }
  for (auto frame = frames_.rbegin(); frame != frames_.rend(); ++frame) {
    const bool repeats = !described.stack.empty() && described.stack.back().call_site == frame->call_site;
    const bool is_outermost = frame + 1 == frames_.rend();
    if (frame->name.empty() || repeats || (described.stack.size() >= kMaxReportedFrames && !is_outermost)) continue;
    described.stack.push_back({std::string(frame->name), frame->call_site});
  }
  return described;
}

void Machine::push_frame(std::string_view name) {
  if (frames_.size() >= kMaxCallDepth) {
    throw LimitError(fmt::format("calls nest deeper than the limit of {}: is the recursion endless?", kMaxCallDepth));
  }
  check_stack();
  frames_.push_back({name, position_});
}

void Machine::pop_frame() {
  position_ = frames_.back().call_site;
  frames_.pop_back();
}

void Machine::check_stack() const {
  if (stack_start_ - std::min(stack_start_, stack_position()) > kMaxStackBytes) {
    throw LimitError("calls and expressions nest deeper than the limit of the stack: is the recursion endless?");
  }
}

std::filesystem::path Machine::current_file() const {
  for (const Package& package : code_.program->packages) {
    for (const ProgramFile& file : package.files) {
      if (file.id == position_.file) return file.path;
    }
  }
  return {};
}

std::optional<Value> Machine::option(std::string_view name) {
  const auto& given = options_.options;
  const auto found = std::find_if(given.rbegin(), given.rend(), [&](const auto& one) { return one.name == name; });
  if (found == given.rend()) return std::nullopt;
  // Each call gets a value of its own to change, and copying one is several times quicker than converting it.
  converted_options_.resize(given.size());
  Value& converted = converted_options_[static_cast<std::size_t>(found - given.rbegin())];
  if (converted.is_undefined()) converted = from_document(heap_, found->value);
  return deep_copy(heap_, converted);
}

void Machine::print(std::string_view text) {
  if (out_.log.size() + text.size() > kMaxLogBytes) {
    throw LimitError(fmt::format("the program prints more than the limit of {} MiB", kMaxLogBytes >> 20U));
  }
  out_.log += text;
  if (out_.prints.size() < kMaxPlacedPrints) {
    out_.prints.push_back({std::string(text), position_});
  } else {
    out_.prints.back().message += text;
  }
}

void Machine::set_manifests(std::string yaml, std::span<const Value> documents) {
  out_.manifests_yaml = std::move(yaml);
  out_.manifests.clear();
  for (const Value& document : documents) out_.manifests.push_back(deep_copy(heap_, document));
}

}  // namespace crosscheck::kcl::eval
