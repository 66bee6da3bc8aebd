#pragma once

#include <string_view>

namespace crosscheck::policy {

/// Whether Kubernetes accepts this as the schedule of a new CronJob.
bool is_cron_schedule(std::string_view schedule);

/// Whether Datree does.
bool is_cron_schedule_for_datree(std::string_view schedule);

}  // namespace crosscheck::policy
