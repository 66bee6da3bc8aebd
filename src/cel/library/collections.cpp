#include <algorithm>

#include "cel/library/library.h"

namespace crosscheck::cel {
namespace {

constexpr uint64_t kListCallCost = 11;

/// Refuses a comparison of each with each before it starts, since its cost is counted only afterwards.
void limit_pairs(const Value& left, const Value& right) {
  if (left.size() * right.weight() > kMaxSteps) throw Unsupported{"the expression takes too many steps"};
}

Value is_sorted_list(const Call& call) {
  const List& list = call[0].as_list();
  for (size_t i = 1; i < list.size(); ++i) {
    if (compare(list.at(i - 1), list.at(i)).value_or(0) > 0) return Value::boolean(false);
  }
  return Value::boolean(true);
}

Value sum_from(Value total, const Call& call) {
  for (const Value& item : call[0].as_list().items()) {
    if (!total.is_error()) total = add_values(total, item);
  }
  return total;
}

template <int Sign>
Value extreme_element(const Call& call) {
  const std::vector<Value> items = call[0].as_list().items();
  if (items.empty()) return Value::error(Sign < 0 ? "min called on empty list" : "max called on empty list");
  Value best = items[0];
  for (const Value& item : items) {
    if (compare(item, best) == Sign) best = item;
  }
  return best;
}

template <bool Last>
Value list_index_of(const Call& call) {
  const List& list = call[0].as_list();
  for (size_t step = 0; step < list.size(); ++step) {
    const size_t index = Last ? list.size() - 1 - step : step;
    if (equals(list.at(index), call[1])) return Value::integer(static_cast<int64_t>(index));
  }
  return Value::integer(-1);
}

Value slice_list(const Call& call) {
  const int64_t start = call[1].as_int();
  const int64_t end = call[2].as_int();
  if (start < 0 || start > end || end > static_cast<int64_t>(call[0].size()))
    return Value::error("cannot slice: indexes out of range");
  const std::vector<Value> items = call[0].as_list().items();
  return Value::list(std::vector<Value>(items.begin() + start, items.begin() + end));
}

void flatten_into(std::vector<Value>& flat, const List& list, int64_t depth) {
  for (const Value& item : list.items()) {
    if (item.is(Kind::kList) && depth > 0) {
      flatten_into(flat, item.as_list(), depth - 1);
    } else {
      if (flat.size() == kMaxValueElements) throw Unsupported{"the expression builds a value that is too large"};
      flat.push_back(item);
    }
  }
}

Value flatten_list(const Call& call) {
  const int64_t depth = call.size() == 2 ? call[1].as_int() : 1;
  if (depth < 0) return Value::error("level must be non-negative");
  std::vector<Value> flat;
  flatten_into(flat, call[0].as_list(), depth);
  return Value::list(std::move(flat));
}

Value distinct_list(const Call& call) {
  limit_pairs(call[0], call[0]);
  std::vector<Value> kept;
  for (const Value& item : call[0].as_list().items()) {
    if (std::none_of(kept.begin(), kept.end(), [&](const Value& seen) { return equals(seen, item); }))
      kept.push_back(item);
  }
  return Value::list(std::move(kept));
}

Value range_list(const Call& call) {
  if (call[0].as_int() > static_cast<int64_t>(kMaxValueElements))
    throw Unsupported{"the expression builds a value that is too large"};
  std::vector<Value> numbers;
  numbers.reserve(static_cast<size_t>(std::max<int64_t>(call[0].as_int(), 0)));
  for (int64_t i = 0; i < call[0].as_int(); ++i) numbers.push_back(Value::integer(i));
  return Value::list(std::move(numbers));
}

/// How many elements of `part` are in `whole`.
uint64_t count_within(const Value& whole, const Value& part) {
  limit_pairs(whole, part);
  const std::vector<Value> items = part.as_list().items();
  return static_cast<uint64_t>(
      std::count_if(items.begin(), items.end(), [&](const Value& item) { return whole.as_list().contains(item); }));
}

void add_sets(Library& library) {
  const CostFunction cost = [](const Call& call, const Value& /*result*/) {
    return 1 + call[0].size() * call[1].size();
  };
  library.add(
      "sets.contains(list(A),list(A)) bool",
      [](const Call& call) { return Value::boolean(count_within(call[0], call[1]) == call[1].size()); }, cost);
  library.add(
      "sets.intersects(list(A),list(A)) bool",
      [](const Call& call) { return Value::boolean(count_within(call[0], call[1]) > 0); }, cost);
  library.add(
      "sets.equivalent(list(A),list(A)) bool",
      [](const Call& call) {
        return Value::boolean(count_within(call[0], call[1]) == call[1].size() &&
                              count_within(call[1], call[0]) == call[0].size());
      },
      [](const Call& call, const Value& /*result*/) { return 1 + 2 * call[0].size() * call[1].size(); });
}

void add_list_builders(Library& library, std::initializer_list<std::string_view> ordered) {
  const CostFunction by_result = [](const Call& /*call*/, const Value& result) {
    return kListCallCost + result.size();
  };
  const CostFunction by_input = [](const Call& call, const Value& /*result*/) {
    return kListCallCost + call[0].size();
  };
  const CostFunction by_pairs = [](const Call& call, const Value& /*result*/) {
    return pairwise_cost(call[0].size(), call[0].size() > 0 && call[0].as_list().at(0).is(Kind::kString));
  };
  library.add("list(A)::slice(int,int) list(A)", slice_list, by_result);
  library.add("list(list(A))::flatten() list(A)", flatten_list, by_input);
  library.add("list(dyn)::flatten(int) list(dyn)", flatten_list, by_input);
  library.add("list(A)::distinct() list(A)", distinct_list, by_pairs);
  library.add("lists.range(int) list(int)", range_list, by_result);
  library.add(
      "list(A)::reverse() list(A)",
      [](const Call& call) {
        const std::vector<Value> items = call[0].as_list().items();
        return Value::list(std::vector<Value>(items.rbegin(), items.rend()));
      },
      by_result);
  library.add_each(
      ordered, "list($)::sort() list($)",
      [](const Call& call) {
        Value::Entries entries;
        for (const Value& item : call[0].as_list().items()) entries.emplace_back(item, item);
        return sort_by_key(std::move(entries));
      },
      by_pairs);
}

}  // namespace

Value sort_by_key(Value::Entries entries) {
  for (const auto& entry : entries) {
    if (entry.first.kind() != entries[0].first.kind() || !compare(entry.first, entry.first)) {
      return Value::error("list elements must have the same comparable type");
    }
  }
  std::stable_sort(entries.begin(), entries.end(),
                   [](const auto& a, const auto& b) { return compare(a.first, b.first) < 0; });
  std::vector<Value> sorted;
  sorted.reserve(entries.size());
  for (auto& entry : entries) sorted.push_back(std::move(entry.second));
  return Value::list(std::move(sorted));
}

void add_collections(Library& library) {
  const std::initializer_list<std::string_view> ordered = {"int",      "uint",      "double", "bool",
                                                           "duration", "timestamp", "string", "bytes"};
  library.add_each(ordered, "list($)::isSorted() bool", is_sorted_list, traverses_first);
  library.add_each(ordered, "list($)::min() $", extreme_element<-1>, traverses_first);
  library.add_each(ordered, "list($)::max() $", extreme_element<1>, traverses_first);
  library.add(
      "list(int)::sum() int", [](const Call& call) { return sum_from(Value::integer(0), call); }, traverses_first);
  library.add(
      "list(uint)::sum() uint", [](const Call& call) { return sum_from(Value::unsigned_integer(0), call); },
      traverses_first);
  library.add(
      "list(double)::sum() double", [](const Call& call) { return sum_from(Value::real(0), call); }, traverses_first);
  library.add(
      "list(duration)::sum() duration", [](const Call& call) { return sum_from(Value::duration(0), call); },
      traverses_first);
  library.add("list(A)::indexOf(A) int", list_index_of<false>, traverses_first);
  library.add("list(A)::lastIndexOf(A) int", list_index_of<true>, traverses_first);
  library.add("list(A)::first() optional(A)", [](const Call& call) {
    return call[0].size() == 0 ? Value::none() : Value::some(call[0].as_list().at(0));
  });
  library.add("list(A)::last() optional(A)", [](const Call& call) {
    return call[0].size() == 0 ? Value::none() : Value::some(call[0].as_list().at(call[0].size() - 1));
  });
  add_list_builders(library, ordered);
  add_sets(library);
}

}  // namespace crosscheck::cel
