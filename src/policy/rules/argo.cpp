#include "policy/rules/examples.h"
#include "policy/rules/table.h"

namespace crosscheck::policy {
namespace {

constexpr int kShortestScaleDownDelay = 30;
constexpr std::string_view kRetryExpression =
    R"(lastRetry.status == "Error" or (lastRetry.status == "Failed" and asInt(lastRetry.exitCode) not in [0]))";

/// Whether `parent` is a map that lacks the field, or the field is there and is not `right`.
bool is_missing_or_wrong(const Node& parent, std::string_view key, bool right) {
  return parent.is_map() && (!parent[key].exists() || !right);
}

void does_not_fail_fast(Context& c, const Node& root) {
  for (const Node step : root.at("spec.templates").items()) {
    const Node fail_fast = step.at("dag.failFast");
    if (c.has(fail_fast) && !fail_fast.is(true)) c.fail(fail_fast, "the graph goes on after a task has failed");
  }
}

void uses_default_workflow_account(Context& c, const Node& root) {
  const Node name = root.at("spec.serviceAccountName");
  if (is_missing_or_wrong(root["spec"], name.key(), name.is_string() && name.text() != "default")) {
    c.fail(name, "the workflow uses the default service account");
  }
}

void retries_for_ever(Context& c, const Node& root) {
  for (const Node step : root.at("spec.templates").items()) {
    const Node strategy = step["retryStrategy"];
    if (c.has(strategy) && (!strategy.is_map() || strategy.size() == 0)) c.fail(strategy, "`retryStrategy` is empty");
  }
}

void retries_without_condition(Context& c, const Node& root) {
  const Node steps = root.at("spec.templates");
  const auto has_condition = [](const Node& strategy) {
    return strategy["retryPolicy"].text() == "Always" && strategy["expression"].text() == kRetryExpression;
  };
  if (c.quirks) {
    // Upstream asks only that some template has the condition, or no strategy at all.
    const auto may_always_retry = [](const Node& step) {
      const Node policy = step.at("retryStrategy.retryPolicy");
      return !policy.exists() || policy.text() == "Always";
    };
    const auto satisfies = [&](const Node& step) {
      return !step["retryStrategy"].is_map() || has_condition(step["retryStrategy"]);
    };
    if (steps.items().any(may_always_retry) && !steps.items().any(satisfies)) {
      c.fail(steps, "no template has the retry condition");
    }
    return;
  }
  for (const Node step : steps.items()) {
    const Node strategy = step["retryStrategy"];
    if (strategy["retryPolicy"].text() == "Always" && !has_condition(strategy)) {
      c.fail(strategy["expression"], "the template retries without the condition");
    }
  }
}

void is_hidden_from_argo(Context& c, const Node& root) {
  const Node name = root.at("metadata.name");
  const Node labels = root.at("metadata.labels");
  const bool is_argo = name.is_one_of({"argocd-cm", "argocd-rbac-cm", "argocd-cmd-params-cm", "argocd-tls-certs-cm",
                                       "argocd-ssh-known-hosts-cm"}) ||
                       (c.quirks && !name.exists());
  const Node part_of = labels["app.kubernetes.io/part-of"];
  if (is_argo && (labels.is_map() || !c.quirks) && part_of.text() != "argocd") {
    c.fail(part_of, "Argo CD will not see this ConfigMap");
  }
}

void is_outside_argo_namespace(Context& c, const Node& root) {
  const Node name = root.at("metadata.namespace");
  if (is_missing_or_wrong(root["metadata"], name.key(), name.text() == "argocd")) {
    c.fail(name, "the object is not in the `argocd` namespace");
  }
}

void pauses_for_ever(Context& c, const Node& root) {
  const Node canary = root.at("spec.strategy.canary");
  if (c.has(canary) && !canary.is_map()) c.fail(canary, "`canary` is not a map");
  for (const Node step : c.list(canary["steps"])) {
    const Node duration = step.at("pause.duration");
    if (c.has(step["pause"]) && !duration.is_string() && (c.quirks || !duration.is_number())) {
      c.fail(duration, "the pause has no duration");
    }
  }
}

void keeps_no_history(Context& c, const Node& root) {
  const Node limit = root.at("spec.revisionHistoryLimit");
  if (is_missing_or_wrong(root["spec"], limit.key(), !limit.is_below(1))) {
    c.fail(limit, "`revisionHistoryLimit` is {}", limit.shown());
  }
}

void scales_down_early(Context& c, const Node& root) {
  const Node strategy = root.at("spec.strategy.blueGreen");
  const Node delay = strategy["scaleDownDelaySeconds"];
  if (c.has(strategy) && delay.integer() < kShortestScaleDownDelay) {
    c.fail(delay, "`scaleDownDelaySeconds` is {}", delay.shown());
  }
}

void does_not_abort(Context& c, const Node& root) {
  const Node abort = root.at("spec.progressDeadlineAbort");
  if (is_missing_or_wrong(root["spec"], abort.key(), abort.is(true))) {
    c.fail(abort, "a rollout that is stuck is not aborted");
  }
}

std::string example_argo(std::string_view kind, std::string_view spec) {
  return example_object("argoproj.io/v1alpha1", kind, "web", fmt::format("spec:\n  {}", spec));
}

std::string example_workflow_step(std::string_view line) {
  return example_argo("Workflow", fmt::format("templates:\n    - name: main\n      {}", line));
}

void add_workflow_rules(RuleTable& table) {
  table.add({"argo-fail-fast", "Workflow graphs stop at a failure",
             "Otherwise the other branches run to the end for a result that is already lost.", "Remove `failFast`.",
             Frame::kDocuments, example_workflow_step("dag: {failFast: false}"),
             example_workflow_step("dag: {failFast: true}")},
            {datree("ARGO_WORKFLOW_INCORRECT_FAILFAST_VALUE_FALSE", kOff, objects(kWorkflow), does_not_fail_fast)});
  table.add({"argo-account", "Workflows have a service account of their own",
             "The rights that a workflow needs would otherwise go to every pod in the namespace.",
             "Set `serviceAccountName`.", Frame::kDocuments, example_argo("Workflow", "serviceAccountName: default"),
             example_argo("Workflow", "serviceAccountName: builds")},
            {datree("ARGO_WORKFLOW_INCORRECT_SERVICE_ACCOUNT_NAME_VALUE_DEFAULT", kOff,
                    objects(kWorkflow | kWorkflowTemplate), uses_default_workflow_account)});
  table.add({"argo-retry-limit", "Retry strategies are not empty", "An empty one retries until the step succeeds.",
             "Give it a `limit`.", Frame::kDocuments, example_workflow_step("retryStrategy: {}"),
             example_workflow_step("retryStrategy: {limit: 3}")},
            {datree("ARGO_WORKFLOW_INCORRECT_RETRY_STRATEGY_VALUE_EMPTY", kOff, objects(kWorkflow), retries_for_ever)});
  table.add({"argo-retry-condition", "Steps that always retry say on what",
             "The condition limits retries to errors of the platform and to exits with a failing status.",
             "Add the `expression` of the example.", Frame::kDocuments,
             example_workflow_step("retryStrategy:\n        retryPolicy: Always"),
             example_workflow_step(fmt::format("retryStrategy:\n        retryPolicy: Always\n        expression: '{}'",
                                               kRetryExpression))},
            {datree("ARGO_WORKFLOW_ENSURE_RETRY_ON_BOTH_ERROR_AND_TRANSIENT_ERROR", kOff, objects(kWorkflow),
                    retries_without_condition)});
}

void add_rollout_rules(RuleTable& table) {
  table.add({"argo-pause", "Canary pauses have a duration",
             "A pause without one lasts until someone promotes the rollout.", "Set `pause.duration`.",
             Frame::kDocuments, example_argo("Rollout", "strategy:\n    canary:\n      steps:\n        - pause: {}"),
             example_argo("Rollout", "strategy:\n    canary:\n      steps:\n        - pause: {duration: 10m}")},
            {datree("ARGO_ROLLOUT_MISSING_PAUSE_DURATION", kOff, objects(kRollout), pauses_for_ever)});
  table.add(
      {"argo-history", "Rollouts keep earlier revisions", "With none, there is nothing to roll back to.",
       "Set `revisionHistoryLimit` to 1 or more.", Frame::kDocuments,
       example_argo("Rollout", "revisionHistoryLimit: 0"), example_argo("Rollout", "revisionHistoryLimit: 3")},
      {datree("ARGO_WORKFLOW_INCORRECT_REVISION_HISTORY_LIMIT_VALUE_0", kOff, objects(kRollout), keeps_no_history)});
  table.add(
      {"argo-scale-down", "Blue-green rollouts keep the old pods for 30 seconds",
       "Nodes go on sending traffic to them until each has seen the switch.",
       "Set `scaleDownDelaySeconds` to 30 or more.", Frame::kDocuments,
       example_argo("Rollout", "strategy:\n    blueGreen: {scaleDownDelaySeconds: 5}"),
       example_argo("Rollout", "strategy:\n    blueGreen: {scaleDownDelaySeconds: 30}")},
      {datree("ARGO_ROLLOUT_INCORRECT_SCALE_DOWN_DELAY_VALUE_BELOW_30", kOff, objects(kRollout), scales_down_early)});
  table.add(
      {"argo-abort", "Rollouts abort when they miss their deadline",
       "Otherwise a stuck rollout stays half done until someone notices.", "Set `progressDeadlineAbort` to true.",
       Frame::kDocuments, example_argo("Rollout", "progressDeadlineSeconds: 600"),
       example_argo("Rollout", "progressDeadlineSeconds: 600\n  progressDeadlineAbort: true")},
      {datree("ARGO_ROLLOUT_INCORRECT_PROGRESS_DEADLINE_ABORT_VALUE_FALSE", kOff, objects(kRollout), does_not_abort)});
}

}  // namespace

void add_argo_rules(RuleTable& table) {
  table.start_topic("Argo");
  add_workflow_rules(table);
  add_rollout_rules(table);
  const std::string settings = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: argocd-cm\n  labels: ";
  table.add(
      {"argo-config-label", "Argo CD's ConfigMaps are labelled as its own", "It ignores them otherwise.",
       "Set the label `app.kubernetes.io/part-of` to `argocd`.", Frame::kDocuments, settings + "{team: platform}",
       settings + "{app.kubernetes.io/part-of: argocd}"},
      {datree("ARGO_CONFIGMAP_MISSING_PART_OF_LABEL_VALUE_ARGOCD", kOff, objects(kConfigMap), is_hidden_from_argo)});
  const std::string application =
      "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: web, namespace: ";
  table.add({"argo-namespace", "Applications and projects are in Argo CD's namespace",
             "Unless it is set up otherwise, it watches no other.", "Set `metadata.namespace` to `argocd`.",
             Frame::kDocuments, application + "shop}", application + "argocd}"},
            {datree("ARGO_APP_PROJECT_INCORRECT_NAMESPACE_VALUE", kOff, objects(kApplication | kAppProject),
                    is_outside_argo_namespace)});
}

}  // namespace crosscheck::policy
