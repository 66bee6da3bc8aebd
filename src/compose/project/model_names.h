#pragma once

#include <string>
#include <string_view>
#include <vector>

/// The names that a project's tool gives to the packages and schemas of its KCL models.
namespace crosscheck::compose {

/// Words joined as in a Go name, with Go's initialisms in capitals: `vpcId selector` is `VpcIDSelector`.
std::string go_name(std::string_view words);

/// The dotted path of an API group's packages, without the version: `rds.aws.m.upbound.io` is `io.upbound.awsm.rds`.
std::string model_package_of(std::string_view group);

/// The groups that have this path, since punctuation is lost in it: those among `known`, or else the likely ones.
std::vector<std::string> groups_of_model_package(std::string_view path, const std::vector<std::string>& known);

}  // namespace crosscheck::compose
