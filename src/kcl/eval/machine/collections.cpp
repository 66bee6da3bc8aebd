// List and config literals, comprehensions and quantifiers.

#include <fmt/core.h>

#include "base/unicode.h"
#include "kcl/eval/machine/machine.h"
#include "kcl/eval/operators.h"

namespace crosscheck::kcl::eval {
namespace {

[[noreturn]] void refuse_unpacking(Value value) {
  fail(fmt::format("only list, dict and schema object can be used with unpack operators * and **, got {}",
                   sketch(value)));
}

Value key_value(const Entry& entry) { return Value::borrowed(entry.key.text()).at(entry.origin); }

void spread(Heap& heap, List& list, Value source) {
  if (source.is_list()) {
    for (const Slot& slot : source.as_list()) list.push(heap, slot);
  } else if (source.is_config()) {
    for (const Entry& entry : source.as_dict()) list.push(heap, key_value(entry));
  } else if (!source.is_nullish()) {
    refuse_unpacking(source);
  }
}

/// Removes the last item that equals `item`, which is how the official `filter` drops one.
void remove_last_equal(Heap& heap, List& list, Value item) {
  for (std::size_t i = list.size(); i-- > 0;) {
    if (equal(heap, list[i], item)) {
      list.erase(heap, i);
      return;
    }
  }
}

}  // namespace

void Machine::add_items(List& list, Exprs items) {
  for (const Expr* item : items) {
    if (item->kind == Expr::Kind::kSpread) {
      spread(heap_, list, evaluate(*item->as<SpreadExpr>().operand));
    } else if (item->kind == Expr::Kind::kConditionalItems) {
      const auto& choice = item->as<ConditionalItemsExpr>();
      check_stack();
      const Origin outer_guard = tracer_ ? tracer_->guard : Origin{};
      add_items(list, holds(choice.condition) ? choice.then : choice.otherwise);
      if (tracer_) tracer_->guard = outer_guard;
    } else {
      list.push(heap_, Slot{evaluate(*item), item->origin});
    }
  }
}

Value Machine::config(ConfigItems items) {
  Dict* dict = Dict::make(heap_, items.size());
  for (const ConfigItem& item : items) {
    if (item.name != nullptr || item.key != nullptr) {
      add_entry(*dict, item);
      continue;
    }
    const Value source = evaluate(*item.value);
    if (source.is_nullish()) continue;
    position_ = item.origin;
    if (!source.is_config()) refuse_unpacking(source);
    Merger(heap_, {}).merge_entries(*dict, deep_copy(heap_, source).as_dict());
  }
  return Value::dict(dict);
}

void Machine::add_entry(Dict& dict, const ConfigItem& item) {
  Entry entry{{}, evaluate(*item.value), item.origin, item.op, item.has_index, item.index};
  const bool computed = item.name == nullptr || (item.key != nullptr && locals_.is_loop_variable(*item.name));
  entry.key = computed ? key_of(heap_, evaluate(*item.key)) : item.name->key;
  if (tracer_) entry.value = tracer_->entered(entry);
  dict.schema_hint = nullptr;
  if (!item.has_index && dict.find(entry.key) == nullptr) {
    dict.append(heap_, entry);
  } else {
    position_ = item.origin;
    Merger(heap_, {}).merge_entry(dict, entry);
  }
  // Later entries can read earlier ones by name.
  if (item.name != nullptr && item.name->read) scopes().bind(*item.name, dict.get(item.name->key));
}

Value Machine::conditional_entries(const ConditionalEntriesExpr& expr) {
  if (holds(expr.condition)) return config(expr.then);
  if (expr.otherwise == nullptr) return Value::none();
  if (expr.otherwise->kind == Expr::Kind::kConfig) return config(expr.otherwise->as<ConfigExpr>().items);
  return evaluate(*expr.otherwise);
}

/// Binds `variables` for each turn and calls `visit` with the item (for a dict, the key), until that returns false.
template <typename Visit>
void Machine::for_each(Value collection, Names variables, Visit visit) {
  if (!collection.is_string() && !collection.is_collection()) {
    RuntimeError error(fmt::format("'{}' object is not iterable", collection.type_name()));
    if (collection.is_nullish()) error.hint = "if it may be absent, add `or []`";
    throw RuntimeError(error);
  }
  const auto turn = [&](Value key, Value value, Value item) {
    spend(1);
    if (variables.size() > 2) {
      fail(fmt::format("the number of loop variables is {}, which can only be 1 or 2", variables.size()));
    }
    for (const Name* variable : variables) locals_.add_loop_variable(*variable);
    scopes().bind(*variables[0], variables.size() == 1 ? item : key);
    if (variables.size() == 2) scopes().bind(*variables[1], value);
    return visit(item);
  };
  const auto number = [](std::size_t i) { return Value::integer(static_cast<std::int64_t>(i)); };
  if (collection.is_list()) {
    const List& list = collection.as_list();
    for (std::size_t i = 0; i < list.size() && turn(number(i), list[i], list[i]);) ++i;
  } else if (collection.is_config()) {
    const Dict& dict = collection.as_dict();
    for (std::size_t i = 0; i < dict.size(); ++i) {
      const Value key = key_value(dict.begin()[i]);
      if (!turn(key, dict.begin()[i].value, key)) return;
    }
  } else {
    const std::string_view text = collection.as_string();
    for (std::size_t i = 0, position = 0; position < text.size(); ++i) {
      const std::size_t start = position;
      next_code_point(text, position);
      const Value character = Value::borrowed(text.substr(start, position - start)).at(collection.origin());
      if (!turn(number(i), character, character)) return;
    }
  }
}

Value Machine::comprehension(const ComprehensionExpr& expr) {
  const Value result = expr.key != nullptr ? Value::dict(Dict::make(heap_)) : Value::list(List::make(heap_));
  scopes().enter();
  generate(expr, 0, result);
  scopes().leave();
  return result;
}

void Machine::generate(const ComprehensionExpr& expr, std::size_t depth, Value result) {
  if (depth == expr.generators.size()) {
    const Value value = evaluate(*expr.value);
    if (expr.key == nullptr) {
      result.as_list().push(heap_, Slot{value, expr.value->origin});
      return;
    }
    const Key key = key_of(heap_, evaluate(*expr.key));
    position_ = expr.key->origin;
    Merger(heap_, {}).merge_entry(result.as_dict(), Entry{key, deep_copy(heap_, value), position_, expr.op});
    return;
  }
  check_stack();
  const Generator& generator = expr.generators[depth];
  const Value collection = evaluate(*generator.collection);
  position_ = generator.collection->origin;
  const Origin loop = tracer_ ? tracer_->looped() : Origin{};
  for_each(collection, generator.variables, [&](Value /*item*/) {
    if (tracer_) tracer_->guard = loop;
    // Every filter runs, even after one has failed.
    bool kept = true;
    for (const Condition& filter : generator.filters) kept = holds(filter) && kept;
    if (kept) generate(expr, depth + 1, result);
    return true;
  });
  for (const Name* variable : generator.variables) locals_.remove_loop_variable(*variable);
}

Value Machine::quantify(const QuantifierExpr& expr) {
  Value collection = evaluate(*expr.collection);
  Value result = Value::boolean(expr.op == ast::QuantOp::kAll);
  // With one variable, equal items share a verdict, so the kept ones can simply be collected.
  const bool collects = expr.op == ast::QuantOp::kFilter && collection.is_list() && expr.variables.size() == 1;
  if (expr.op == ast::QuantOp::kFilter) collection = deep_copy(heap_, collection);
  if (expr.op == ast::QuantOp::kMap || collects) {
    result = Value::list(List::make(heap_));
  } else if (expr.op == ast::QuantOp::kFilter) {
    result = deep_copy(heap_, collection);
  }
  const auto drop = [&](Value item) {
    if (!result.is_list() && !result.is_dict()) fail("only list, dict and schema can be removed item");
    if (result.is_dict()) return result.as_dict().swap_remove(key_of(heap_, item));
    spend(result.as_list().size() / 4);
    remove_last_equal(heap_, result.as_list(), item);
  };
  position_ = expr.collection->origin;
  scopes().enter();
  std::size_t turns = 0;
  for_each(collection, expr.variables, [&](Value item) {
    const bool skipped = expr.guard.test != nullptr && !holds(expr.guard);
    const Value verdict = skipped ? Value() : evaluate(*expr.test);
    if (collects) {
      if (skipped || verdict.truthy()) result.as_list().push(heap_, collection.as_list().begin()[turns]);
      ++turns;
    } else if (skipped) {
      return true;
    } else if (expr.op == ast::QuantOp::kMap) {
      result.as_list().push(heap_, Slot{verdict, expr.test->origin});
    } else if (expr.op == ast::QuantOp::kFilter) {
      if (!verdict.truthy()) drop(item);
    } else if (verdict.truthy() != result.as_bool()) {
      result = Value::boolean(verdict.truthy());
      return false;
    }
    return true;
  });
  scopes().leave();
  locals_.clear();
  return result;
}

}  // namespace crosscheck::kcl::eval
