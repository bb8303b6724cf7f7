cmake_minimum_required(VERSION 3.20)
project(inventory CXX)

add_executable(inventory main.cpp)
target_compile_features(inventory PRIVATE cxx_std_20)
