#pragma once

#include <string_view>
#include <vector>

#include "doc/value.h"
#include "kcl/eval/output_size.h"
#include "kcl/eval/value.h"

namespace crosscheck::kcl {

/// What is left out of a value, or added to it, when it becomes data.
struct DataFilter {
  bool sort_keys = false;
  /// Drops keys that start with `_`.
  bool drop_private = false;
  bool drop_none = false;
  /// Nested schema instances gain `_type`.
  bool add_schema_types = false;
  /// Floats are as YAML output has them: see `reread_float`.
  bool reread_floats = false;
};

/// Walks a value as the data that it becomes. Throws LimitError for one that is too deep or too large.
class DataWalk {
 public:
  struct Member {
    std::string_view key;  ///< Empty in a list.
    Value value;
    Origin slot;
  };

  /// What is kept of one list or dict, in order. Each must be given up before the one that was taken before it.
  class Members {
   public:
    Members(DataWalk& walk, const Value& collection, int depth);
    Members(const Members&) = delete;
    Members& operator=(const Members&) = delete;
    ~Members() { stack_.resize(first_); }

    std::size_t size() const { return size_; }
    Member operator[](std::size_t index) const { return stack_[first_ + index]; }

   private:
    std::vector<Member>& stack_;
    std::size_t first_;
    std::size_t size_;
  };

  explicit DataWalk(const DataFilter& filter) : filter_(filter) {}

  /// Any value but a list or dict.
  doc::Value scalar(const Value& value) const;

 private:
  void add(const Member& member);
  void add_schema_type(const Value& config, std::size_t first);

  DataFilter filter_;
  std::vector<Member> stack_;
  Heap heap_;
  std::size_t bytes_ = 0;
};

/// The value as data, with origins. Undefined and functions are left out; infinities and NaN are null.
doc::Value plan(Value value, const DataFilter& filter);

}  // namespace crosscheck::kcl
