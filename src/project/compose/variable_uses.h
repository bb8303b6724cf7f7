// Where the definitions of one service use variables, and which of those uses a later definition
// overrides, as one does that `extends` them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "project/compose/fields.h"

namespace assertcat::compose {

class VariableUses {
 public:
  struct Use {
    Fields fields;
    const yaml::Node* scalar;
    bool has_effect = true;
  };

  // Lays it over those that were added before.
  void add(const Fields& fields, const yaml::Node& definition);

  [[nodiscard]] const std::vector<Use>& all() const { return uses_; }

 private:
  void add_member(const Fields& fields, const yaml::Node& node, const std::string& path);
  void set(const Fields& fields, const yaml::Node& node, const std::string& path);
  void collect(const Fields& fields, const yaml::Node& node);
  void override_at(const std::string& path);

  struct Range {
    size_t begin, end;
  };

  std::vector<Use> uses_;
  // By the setting that they give a value, such as "environment/HOST/".
  std::multimap<std::string, Range> earlier_, current_;
};

}  // namespace assertcat::compose
