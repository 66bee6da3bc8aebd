cmake_minimum_required(VERSION 3.25)
project(crosscheck_example LANGUAGES CXX)

find_package(crosscheck 0.1 REQUIRED)

add_executable(example main.cpp)
target_link_libraries(example PRIVATE crosscheck::crosscheck)
