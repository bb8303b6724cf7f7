#pragma once

#include "antithesis_sdk.h"

class Stock {
 public:
  explicit Stock(int total) : total_(total) {}

  bool reserve(int count) {
    const bool sold_out = reserved_ + count > total_;
    SOMETIMES(sold_out, "an item sells out");
    if (!sold_out) reserved_ += count;
    ALWAYS_LESS_THAN_OR_EQUAL_TO(reserved_, total_, "no more is reserved than is in stock");
    return !sold_out;
  }

  void release(int count) {
    ALWAYS(count <= reserved_, "only reserved items are released");
    reserved_ -= count;
  }

 private:
  int total_;
  int reserved_ = 0;
};
