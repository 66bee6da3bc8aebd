#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
#include "drift/assessment.h"
#include "net/kube/client.h"

namespace crosscheck::drift {

/// A kind as the user wrote it, and perhaps one object of it.
struct Target {
  std::string kind;
  std::string name;
};

/// Reads `KIND/NAME...`, `KIND NAME...` or `KIND[,KIND]`, as kubectl does. None means every managed kind.
/// Throws `Error`.
std::vector<Target> parse_targets(const std::vector<std::string>& arguments);

/// What to read, and from which clusters.
struct Selection {
  net::kube::Kubeconfig kubeconfig;
  std::vector<std::string> contexts;
  std::vector<Target> targets;
  /// Empty means each context's own.
  std::string ns;
  bool all_namespaces = false;
  std::string label_selector;
  std::chrono::milliseconds timeout = std::chrono::seconds(60);

  std::unique_ptr<net::kube::Client> connect(const std::string& context, std::function<bool()> cancelled = {}) const;
};

/// One list or watch.
struct Query {
  net::kube::Resource resource;
  net::kube::ListOptions options;
  /// The one object that is wanted, or empty.
  std::string name;
  /// The index of the target that asked for it.
  std::size_t target = 0;

  std::string title() const;
};

struct Plan {
  net::kube::Discovery discovery;
  /// Sorted by kind within each target.
  std::vector<Query> queries;
  std::vector<Problem> problems;
};

/// Finds the kinds that the targets mean in one cluster. Throws `Error` if discovery fails.
Plan plan_queries(const net::kube::Client& client, const Selection& selection);

/// `where` is the context, followed by `what` if that is not empty.
Problem cluster_problem(const std::string& context, const std::string& what, const Error& error);

}  // namespace crosscheck::drift
