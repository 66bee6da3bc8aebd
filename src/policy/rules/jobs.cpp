#include "policy/rules/cron.h"
#include "policy/rules/examples.h"
#include "policy/rules/table.h"

namespace crosscheck::policy {
namespace {

void has_bad_schedule(Context& c, const Node& root) {
  const Node schedule = root.at("spec.schedule");
  if (!schedule.is_string()) return;
  if (!(c.quirks ? is_cron_schedule_for_datree(schedule.text()) : is_cron_schedule(schedule.text()))) {
    c.fail(schedule, "{} is not a schedule", schedule.shown());
  }
}

void lacks_starting_deadline(Context& c, const Node& root) {
  const Node deadline = root.at("spec.startingDeadlineSeconds");
  if (root["spec"].is_map() && !deadline.is_number()) c.fail(deadline, "the CronJob has no starting deadline");
}

void may_overlap(Context& c, const Node& root) {
  const Node policy = root.at("spec.concurrencyPolicy");
  if (root["spec"].is_map() && !policy.is_one_of({"Forbid", "Replace"})) c.fail(policy, "runs may overlap");
}

void misplaces_time_to_live(Context& c, const Node& root) {
  if (c.is(kJob)) {
    const Node seconds = root.at("spec.ttlSecondsAfterFinished");
    if (!seconds.is_set()) c.fail(seconds, "the Job is never deleted after it ends");
  } else if (c.is(kCronJob)) {
    const Node seconds = root.at("spec.jobTemplate.spec.ttlSecondsAfterFinished");
    if (seconds.is_set()) c.fail(seconds, "`ttlSecondsAfterFinished` competes with the CronJob's history limits");
  }
}

void does_not_always_restart(Context& c, const Node& root) {
  const Node policy = root.at("spec.template.spec.restartPolicy");
  if (c.has(policy) && policy.text() != "Always") c.fail(policy, "the restart policy is {}", policy.shown());
}

void may_never_restart(Context& c, const Node& pod) {
  const Node policy = pod["restartPolicy"];
  if (!policy.is_one_of({"Always", "OnFailure"})) c.fail(policy, "the restart policy is {}", policy.shown());
}

std::string example_cron_job(std::string_view schedule, std::string_view more = {}) {
  return example_object("batch/v1", "CronJob", "backup", fmt::format("spec:\n  schedule: \"{}\"{}", schedule, more));
}

}  // namespace

void add_job_rules(RuleTable& table) {
  table.start_topic("Jobs and restarts");
  const std::string nightly = example_cron_job("0 3 * * *");
  table.add({"schedule", "A CronJob's schedule is valid", "The API server rejects a CronJob with any other.",
             "Write five fields (minute, hour, day, month, weekday) or a name such as `@daily`. A time zone goes in "
             "`timeZone`.",
             Frame::kDocuments, example_cron_job("0 24 * * *"), nightly},
            {datree("CRONJOB_INVALID_SCHEDULE_VALUE", kOn, objects(kCronJob), has_bad_schedule)});
  table.add({"starting-deadline", "CronJobs have a starting deadline",
             "Without one, a run that was missed starts however late it is.", "Set `startingDeadlineSeconds`.",
             Frame::kDocuments, nightly, example_cron_job("0 3 * * *", "\n  startingDeadlineSeconds: 600")},
            {datree("CRONJOB_MISSING_STARTINGDEADLINESECOND_KEY", kOff, objects(kCronJob), lacks_starting_deadline)});
  table.add({"overlapping-runs", "A CronJob's runs do not overlap",
             "By default a run starts even if the last has not ended, and slow runs pile up.",
             "Set `concurrencyPolicy` to `Forbid` or `Replace`.", Frame::kDocuments, nightly,
             example_cron_job("0 3 * * *", "\n  concurrencyPolicy: Forbid")},
            {datree("CRONJOB_MISSING_CONCURRENCYPOLICY_KEY", kOff, objects(kCronJob), may_overlap)});
  table.add({"job-clean-up", "Finished Jobs are cleaned up, by one mechanism",
             "A Job and its pods stay until something deletes them. A CronJob does that for its own Jobs.",
             "Set `ttlSecondsAfterFinished` on a Job, and leave it out of a CronJob's template.", Frame::kDocuments,
             example_object("batch/v1", "Job", "migrate", "spec:\n  backoffLimit: 2"),
             example_object("batch/v1", "Job", "migrate", "spec:\n  backoffLimit: 2\n  ttlSecondsAfterFinished: 3600")},
            {kube_linter("job-ttl-seconds-after-finished", kOn, objects(kJobs), misplaces_time_to_live)});
  table.add(
      {"restart-policy", "Containers that fail are restarted",
       "A container that is not restarted stays down. Deployments and their like accept only `Always`.",
       "Set `restartPolicy` to `Always`, or to `OnFailure` in a Job.", Frame::kPodSpec, "restartPolicy: Never",
       "restartPolicy: Always"},
      {kube_linter("restart-policy", kOff, kPods, may_never_restart, "The policy must be written out."),
       datree("WORKLOAD_INCORRECT_RESTARTPOLICY_VALUE_ALWAYS", kOn,
              objects(kDeployment | kReplicaSet | kDaemonSet | kReplicationController), does_not_always_restart)});
}

}  // namespace crosscheck::policy
