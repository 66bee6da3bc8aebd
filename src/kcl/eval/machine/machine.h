#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kcl/eval/code/code.h"
#include "kcl/eval/evaluate.h"
#include "kcl/eval/machine/experiment.h"
#include "kcl/eval/machine/objects.h"
#include "kcl/eval/machine/scopes.h"
#include "kcl/eval/machine/tracer.h"
#include "kcl/eval/merge.h"
#include "kcl/eval/native.h"

namespace crosscheck::kcl::eval {

/// Runs Code once, in the official engine's order and with its faults. An error leaves the state as it was when
/// thrown, which is what the report is made from; only `try_call` has to put it back.
class Machine final : public Runtime, private InstanceRebuilder {
 public:
  static Evaluation run(const Code& code, const EvaluateOptions& options, Version version, Experiment experiment = {});

  Heap& heap() override { return heap_; }
  Version version() const override { return code_.program->version; }
  const RuntimeSettings& settings() const override { return options_.settings; }
  std::filesystem::path module_root() const override { return code_.program->root; }
  std::filesystem::path current_file() const override;
  std::optional<Value> option(std::string_view name) override;
  void print(std::string_view text) override;
  void set_manifests(std::string yaml, std::span<const Value> documents) override;
  void spend(std::size_t steps) override { heap_.spend(steps); }
  Value call(Value function, std::span<const Value> arguments) override;
  std::optional<std::string> try_call(Value function) override;
  std::string parameter_type(Value function, std::size_t index) override;
  Value instantiate(Value schema, Value config) override;

 private:
  /// A statement that is running out of turn.
  struct Replay {
    const Setter* setter = nullptr;
    /// Its assignment has run, so the rest is skipped.
    bool finished = false;
  };

  /// What calls, instances and replays change for their duration.
  struct Context {
    PackageState* package = nullptr;
    PackageState* calling_package = nullptr;
    Construction* instance = nullptr;
    const Closure* lambda = nullptr;
    Replay* replay = nullptr;
    /// The variable being assigned.
    const Name* target = nullptr;
    std::uint32_t open_instances = 0;
    std::uint32_t open_instance_literals = 0;
    std::uint32_t open_global_replays = 0;
    /// Scope levels that belong to the running lambda's callers, where its captured variables come first.
    std::uint32_t covered_from = 1;
    std::uint32_t covered_to = 0;
    /// Whether the running lambda started after the instance did.
    bool lambda_is_innermost = false;
    /// Inside the replay of a cured global (see Experiment).
    bool curing = false;
    /// Set while an attribute is read in place of this variable of a lambda. The official engine aborts if a lambda or
    /// an instance starts then.
    const Name* hidden_by_attribute = nullptr;
  };

  struct Frame {
    /// Empty for what the user did not call: a replay, a base, a mixin.
    std::string_view name;
    Origin call_site;
  };

  struct RecordedInstance {
    const SchemaId* type = nullptr;
    const PackageState* made_in = nullptr;
    Value attributes;
    Arguments arguments;
  };

  Machine(const Code& code, const EvaluateOptions& options, Version version, Experiment experiment, Evaluation& out);

  // machine.cpp
  void run_main();
  PackageState& load_package(std::size_t index);
  Value program_result(PackageState& main);
  void add_bare_value(Value value, bool is_instance);
  EvaluationError describe(const std::exception& error) const;
  void push_frame(std::string_view name);
  void pop_frame();
  void check_stack() const;
  void enter_package(PackageState& package);
  Scopes& scopes() const { return context_.package->scopes; }

  // variables.cpp
  Value load(const Name& name);
  Value load_in_lambda_and_instance(const Name& name);
  void refuse_if_hidden_by_attribute() const;
  Value look_up(const Name& name, PackageState& package);
  Value visible_value(const Binding& binding) const;
  void store(const Name& name, Value value, Origin origin);
  void store(const Target& target, Value value);
  Value follow(Value object, std::span<const Target::Step> path);
  void set_member(Value object, const Key& key, Value value, Origin origin);
  std::span<const Captured> capture();

  // globals.cpp
  Value read_global(const Name& name, Value current);
  Value read_cured_global(std::size_t position, Value current);
  Value replay_global(std::size_t position, Value current);
  void store_global(const Name& name, Value value);
  void refresh_global(const Name& name, Value value);
  const Value* settled_by_replay(const AssignStmt& statement) const;
  void count_assignment(Settling& state, std::size_t setters, const Setter& last, Value value) const;
  void replay(const Setter& setter);

  // statements.cpp
  Value execute(Block block);
  Value execute(const Stmt& statement);
  Value dispatch(const Stmt& statement);
  Value assign(const AssignStmt& statement);
  Value augment(const AugmentStmt& statement);
  Value unify(const UnificationStmt& statement);
  void branch(const IfStmt& statement);
  void verify(const Check& check, bool is_assert);

  // expressions.cpp
  Value evaluate(const Expr& expr);
  Value evaluate_or(const Expr* expr, Value absent) { return expr != nullptr ? evaluate(*expr) : absent; }
  Value compute(const Expr& expr);
  bool holds(const Condition& condition);
  Value attribute(Value object, const Name& name);
  Value attribute(const AttributeExpr& expr);
  Value unary(const UnaryExpr& expr);
  Value binary(const BinaryExpr& expr);
  Value apply(ast::BinaryOp op, Value left, Value right);
  Value compare(const CompareExpr& expr);
  Value index(const IndexExpr& expr);
  Value slice_of(const SliceExpr& expr);
  Value interpolate(const InterpolationExpr& expr);
  Value unite(Value left, Value right) { return Merger(heap_, {.rebuilder = this}).either(left, right); }

  // collections.cpp
  void add_items(List& list, Exprs items);
  Value config(ConfigItems items);
  void add_entry(Dict& dict, const ConfigItem& item);
  Value conditional_entries(const ConditionalEntriesExpr& expr);
  Value comprehension(const ComprehensionExpr& expr);
  void generate(const ComprehensionExpr& expr, std::size_t depth, Value result);
  Value quantify(const QuantifierExpr& expr);
  template <typename Visit>
  void for_each(Value collection, Names variables, Visit visit);

  // calls.cpp
  Value call(const CallExpr& expr);
  Value invoke(Value function, const Arguments& arguments, std::string_view name);
  Value call_native(const Function& function, const Arguments& arguments);
  Value call_pinned(const NativeFunction& function, Call& call);
  Value call_lambda(const Closure& closure, const Arguments& arguments, std::string_view name);
  Value make_lambda(const LambdaExpr& expr);
  Arguments evaluate(const ArgumentList& list);
  void bind_parameters(std::span<const Parameter> parameters, const Arguments& arguments, bool check_types);

  // schemas.cpp
  Value define(const SchemaStmt& statement);
  SchemaObject* schema_named(const Expr& name);
  SchemaObject* declared_schema(const Expr& name);
  Value instance_literal(const InstanceExpr& expr);
  Value construct(SchemaObject& schema, const Dict& config, const Arguments& arguments);
  Value run_schema(Construction& instance, const Arguments& arguments);
  void run_inherited(SchemaObject* schema, const Construction& from, const Arguments& arguments);
  void run_mixins(Construction& instance, const Arguments& arguments);
  void note_optional_attributes(Construction& instance);
  Value finish(Construction& instance, Dict& attributes, const Arguments& arguments);
  void add_undeclared(const Construction& instance, Dict& attributes);
  void run_checks(const SchemaObject& schema);
  Value run_rule(Construction& instance, const Arguments& arguments);
  void run_decorators(std::span<const Decorator> decorators, const Name& subject, bool is_schema);
  void enter_instance(Construction& instance);
  Value rebuild(Value instance, std::span<const Key> configured) override;
  void record_instance(const SchemaObject& schema, Dict& attributes, const Arguments& arguments);
  Value instances_of(Value schema, const Arguments& arguments);

  // attributes.cpp
  const Layout& layout_of(SchemaObject& schema);
  Value declare_attribute(const AttributeStmt& statement);
  void assign_attribute(const Name& name, const Value* value, Origin origin);
  void override_attribute(Dict& attributes, const Key& key, Value value, Origin origin);
  void apply_configured(Dict& attributes, const Dict& config, const Key& key);
  void settle_attribute(const Name& name);
  Value read_attribute(const Name& name);
  void note_mixin_replay(Construction& instance, const SchemaObject& owner);

  // tracer.cpp
  Value evaluate_traced(const Expr& expr);
  Value dispatch_traced(const Stmt& statement);

  // types.cpp
  /// `value` with the dicts in it made into the instances that `type` asks for. Fails unless it then has the type.
  Value conform(Value value, const RuntimeType& type, bool exact = false);
  Value convert(Value value, const RuntimeType& type, int depth);
  SchemaObject* schema_of(const SchemaName* name) const;
  [[noreturn]] void refuse_type(Value value, const RuntimeType& type) const;

  const Code& code_;
  const EvaluateOptions& options_;
  const Switches switches_;
  const Experiment experiment_;
  Evaluation& out_;
  Heap& heap_;
  std::vector<Value> converted_options_;
  /// Null unless a trace is being recorded.
  std::unique_ptr<Tracer> tracer_;

  Context context_;
  LocalNames locals_;
  std::vector<std::unique_ptr<PackageState>> packages_;
  /// The latest definition of each, by SchemaId::index.
  std::vector<SchemaObject*> schemas_;
  std::vector<RecordedInstance> instances_;
  std::vector<Frame> frames_;
  /// The statement that started last, even if it has ended: the official engine's "current statement".
  const Stmt* last_statement_ = nullptr;
  /// An assignment is storing a value made from the variable's old one.
  bool reassigning_ = false;
  Origin position_;
  std::uintptr_t stack_start_;
  std::vector<BranchCount> branch_counts_;
  /// The values of the main package's top-level expressions, and which of them the next instance replaces.
  std::vector<Value> bare_values_;
  std::size_t bare_instance_ = 0;
};

/// The marker for `Schema.instances`, which the machine runs itself.
inline constexpr NativeFunction kInstancesMethod{"instances"};

/// Fails if an instance in `value` lacks a required attribute.
void require_attributes(Heap& heap, Value value);
/// The keys, for suggestions.
std::vector<std::string> keys_of(const Dict& dict);

}  // namespace crosscheck::kcl::eval
