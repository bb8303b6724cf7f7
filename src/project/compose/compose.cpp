#include "project/compose/compose.h"

#include <algorithm>
#include <deque>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "project/compose/resources.h"
#include "project/compose/service.h"
#include "project/compose/shipped.h"
#include "project/compose/variable_uses.h"
#include "source/line_index.h"
#include "source/source_text.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::compose {
namespace {

using yaml::Node;
using enum Node::Type;
using enum Fault::Type;

struct Source {
  std::string text;
  std::vector<Node> documents;
  std::optional<LineIndex> lines;
  bool was_utf16 = false;
};

struct Document;

struct Definition {
  const Document* document;
  const Node* node;
};

// Of each service, in the order in which they are laid over each other.
using Definitions = std::map<std::string, std::vector<Definition>>;

struct Document {
  Fields fields;
  const Node& root;
  Definitions included;
};

// The first files, or those of one `include`: they have their own folder and variables.
struct Unit {
  std::vector<Value> paths;
  std::string folder;
  Values variables;
  Definitions services;
};

std::string as_project_name(llvm::StringRef text) {
  std::string name = text.lower();
  std::erase_if(name, [](char c) { return !llvm::isAlnum(c) && c != '_' && c != '-'; });
  return llvm::StringRef(name).ltrim("_-").str();
}

template <class T>
void sort_unique(std::vector<T>& items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

// Marks a file or a service as being read, for as long as it lives.
class Visit {
 public:
  Visit(std::vector<std::string>& open, std::string name, const Location& from,
        std::string_view keyword)
      : open_(open) {
    if (llvm::is_contained(open, name))
      throw Fault{from, kInvalid, fmt::format("this `{}` leads back to itself", keyword)};
    if (open.size() > kMaxNesting) {
      throw Fault{from, kNotRead,
                  fmt::format("`{}` nests deeper than the limit of {}", keyword, kMaxNesting)};
    }
    open.push_back(std::move(name));
  }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit() { open_.pop_back(); }

 private:
  std::vector<std::string>& open_;
};

class Reader {
 public:
  Reader(const FileSystem& files, System& system) : files_(files), system_(system) {}

  void read_variables(const std::string& folder) {
    read_env_file(default_env_file(folder), {}, system_.variables);
  }

  void read_system(std::span<const std::string> paths) {
    Unit unit{.folder = std::string(parent_of(paths.front()))};
    for (const std::string& path : paths) unit.paths.push_back({path, {.file = path}});
    read_variables(unit.folder);
    unit.variables = system_.variables;
    const Value folder_name = {as_project_name(file_name_of(unit.folder))};
    unit.variables.try_emplace("COMPOSE_PROJECT_NAME", folder_name);
    read_unit(unit);
    system_.name = unit.variables.at("COMPOSE_PROJECT_NAME").text;
    system_.services.reserve(unit.services.size());
    for (const auto& [name, definitions] : unit.services)
      system_.services.push_back(service_of(name, definitions, unit.variables));
  }

 private:
  Service service_of(const std::string& name, std::span<const Definition> definitions,
                     const Values& variables) {
    const auto [first, node] = definitions.front();
    Service service{.name = name, .location = first->fields.location_of(*node)};
    const auto passed_before = std::ssize(system_.passed_variables);
    VariableUses uses;
    for (const auto [document, definition] : definitions) {
      const Fields& fields = document->fields;
      extend(*document, *definition, service, uses);
      fill_in_bare_names(fields.variables, service.environment);
      if (service.build && service.build->context.text.empty())
        service.build->context.text = fields.folder;
    }
    for (const auto& [fields, scalar, has_effect] : uses.all()) {
      if (has_effect) {
        find_unset_variables(fields, *scalar, name);
      } else {
        find_required_variables(fields, *scalar);
      }
    }
    // A later definition may have given it a value.
    const auto is_settled = [&](const UnsetVariable& variable) {
      const auto given = service.environment.find(variable.name);
      return given == service.environment.end() || given->second;
    };
    std::vector<UnsetVariable>& passed = system_.passed_variables;
    passed.erase(std::remove_if(passed.begin() + passed_before, passed.end(), is_settled),
                 passed.end());
    if (is_started(system_, service)) {
      add_env_files(variables, service);
    } else {
      add_env_files_without_faults(variables, service);
    }
    if (service.build) fill_in_bare_names(variables, service.build->args);
    for (Mount& mount : service.mounts) {
      attach_resource(system_, mount);
      budget_.spend(mount.source.size() + (mount.file ? mount.file->text.size() : 0),
                    mount.location);
      mount.is_absent = mount.is_relative && !resolve(files_, mount.source);
    }
    return service;
  }

  // They take the first file's variables, even in a service of an included one.
  void add_env_files(const Values& variables, Service& service) {
    Values from_files;
    for (const EnvFile& file : service.env_files)
      read_env_file(file, variables, from_files, service.environment);
    for (auto& [key, value] : from_files) service.environment.try_emplace(key, std::move(value));

    // A label file sees only earlier labels, so no shell could set what it lacks.
    auto unset = std::exchange(system_.unset_variables, {});
    Values labels;
    for (const EnvFile& file : service.label_files) read_env_file(file, {}, labels);
    service.labels.merge(labels);
    system_.unset_variables = std::move(unset);
  }

  // Compose does not open those of a service whose profile is off.
  void add_env_files_without_faults(const Values& variables, Service& service) {
    auto faults = std::exchange(system_.faults, {});
    auto unset = std::exchange(system_.unset_variables, {});
    try {
      add_env_files(variables, service);
    } catch (const Fault& fault) {
      if (fault.type != kInvalid) throw;
    }
    system_.faults = std::move(faults);
    system_.unset_variables = std::move(unset);
  }

  void fill_in_bare_names(const Values& variables, OptionalValues& values) {
    for (auto& [name, value] : values) {
      const auto found = variables.find(name);
      if (value || found == variables.end()) continue;
      budget_.spend(found->second.text.size(), found->second.location);
      value = found->second;
    }
  }

  static EnvFile default_env_file(const std::string& folder) {
    const std::string path = join_path(folder, ".env");
    return {.path = {path, {.file = path}}, .is_required = false};
  }

  void count_read(const Location& location) {
    if (++reads_ > kMaxFileReads)
      throw Fault{location, kNotRead, "it names more files than the limit of 1,000"};
  }

  // Null where it cannot be read, which is then a fault unless it is absent and not required.
  Source* open(const Value& path, bool is_required) {
    if (path.lacks_variable || path.text == kNoFile) return nullptr;
    if (const auto known = sources_.find(path.text); known != sources_.end()) return &known->second;
    count_read(path.location);
    const auto give_up = [&](Fault::Type type, std::string_view why) {
      system_.faults.push_back({path.location, type,
                                fmt::format("{} {}", in_quotes(file_name_of(path.text)), why),
                                path.text});
      return nullptr;
    };
    if (is_remote(path.text)) return give_up(kNotRead, "is remote, and nothing is fetched");
    const ErrorOr<Resolved> real = resolve(files_, path.text);
    // A folder named .env is usually a virtual environment.
    if (!real || real->status.type == FileType::kDirectory)
      return is_required ? give_up(kMissingFile, "is not there") : nullptr;
    const ErrorOr<std::string> bytes = files_.read(real->path, yaml::kMaxBytes);
    if (!bytes) {
      return give_up(kNotRead,
                     "cannot be read: " + describe_read_error(bytes.getError(), yaml::kMaxBytes));
    }
    budget_.spend(bytes->size(), path.location);
    Source& source = sources_[path.text];
    source.text = yaml::decode(*bytes);
    source.was_utf16 = looks_like_utf16(*bytes);
    return &source;
  }

  std::span<const Node> documents_of(const Value& path) {
    Source* source = open(path, true);
    system_.has_all_parts &= source != nullptr;
    if (source == nullptr) return {};
    if (source->lines) return source->documents;
    source->lines.emplace(source->text);
    system_.files.push_back(path.text);
    if (path.location.line > 0) system_.parts.push_back(path);
    yaml::Stream stream = yaml::parse(source->text);
    if (const std::optional<yaml::Fault>& fault = stream.fault) {
      throw Fault{
          {.file = path.text, .line = fault->position.line, .column = fault->position.column},
          fault->is_limit ? kNotRead : kInvalid,
          fault->cause};
    }
    source->documents = std::move(stream.documents);
    for (const Node& document : source->documents) spend_on(document, path.location);
    return source->documents;
  }

  void spend_on(const Node& node, const Location& location) {
    budget_.spend(sizeof(Node) / 2 + node.text.size(), location);
    for (const Node& child : node.children) spend_on(child, location);
  }

  // Its variables come from `outer`, else from `environment`, else from its own earlier lines.
  void read_env_file(const EnvFile& file, const Values& outer, Values& values,
                     const OptionalValues& environment = {}) {
    const Source* source = open(file.path, file.is_required);
    if (source == nullptr) return;
    if (source->was_utf16) {
      throw Fault{{.file = file.path.text, .line = 1, .column = 1},
                  kInvalid,
                  "it is saved as UTF-16, and Compose reads env files only as UTF-8"};
    }
    budget_.spend(source->text.size(), file.path.location);
    const auto lookup = [&](std::string_view name) {
      if (const auto found = outer.find(name); found != outer.end()) return &found->second;
      const auto own = environment.find(name);
      return own != environment.end() && own->second ? &*own->second : nullptr;
    };
    Interpolator{lookup, budget_, system_.unset_variables}.read_env_file(file, source->text,
                                                                         values);
  }

  void read_unit(Unit& unit) {
    for (const Value& path : unit.paths) {
      const Visit visit(open_files_, path.text, path.location, "include");
      const Fields fields{path.text, unit.folder, unit.variables, budget_};
      for (const Node& root : documents_of(path))
        read_document(documents_.emplace_back(Document{fields, root}), unit);
    }
  }

  void read_document(Document& document, Unit& unit) {
    const Fields& fields = document.fields;
    const Node& root = document.root;
    std::optional<Value> project = fields.non_empty(root.find("name"));
    if (project && open_files_.size() == 1 && !system_.variables.contains("COMPOSE_PROJECT_NAME")) {
      project->text = as_project_name(project->text);
      unit.variables["COMPOSE_PROJECT_NAME"] = *project;
    }
    for (const Node& section : fields.members(&root)) {
      if (section.key.starts_with("x-")) {
        find_required_variables(fields, section);
      } else if (section.key != "services") {
        find_unset_variables(fields, section, "");
      }
    }
    // Of two that define one service, the first wins.
    const std::span<const Node> includes = Fields::items(root.find("include"));
    for (const Node& entry : llvm::reverse(includes))
      append(include(fields, entry, unit), document.included);
    append(document.included, unit.services);
    for (const Node& node : fields.members(root.find("services"))) {
      if (replaces(node)) unit.services.erase(node.key);
      if (!is_reset(node)) unit.services[node.key].push_back({&document, &node});
    }
    merge_resources(fields, root, system_);
  }

  void append(const Definitions& more, Definitions& all) {
    for (const auto& [name, definitions] : more) {
      const auto [document, node] = definitions.front();
      budget_.spend(definitions.size() * sizeof(Value), document->fields.location_of(*node));
      llvm::append_range(all[name], definitions);
    }
  }

  // Compose stops at these even where their value has no effect.
  void find_required_variables(const Fields& fields, const Node& node) {
    auto unset = std::exchange(system_.unset_variables, {});
    auto given = std::exchange(system_.given_variables, {});
    find_unset_variables(fields, node, "");
    const auto is_required = std::mem_fn(&UnsetVariable::is_required);
    llvm::copy_if(system_.unset_variables, std::back_inserter(unset), is_required);
    llvm::copy_if(system_.given_variables, std::back_inserter(given), is_required);
    system_.unset_variables = std::move(unset);
    system_.given_variables = std::move(given);
  }

  void find_unset_variables(const Fields& fields, const Node& node, const std::string& service) {
    budget_.spend(1 + node.text.size(), fields.location_of(node));
    for (const Node& child : node.children) find_unset_variables(fields, child, service);
    if (!node.is(kScalar) || !contains(node.text, "$")) return;
    find_given_variables(fields, node, service);
    std::vector<UnsetVariable> unset;
    std::ignore = fields.value(node, unset);
    Source& source = sources_.at(fields.file);
    size_t from = source.lines->offset_of(node.position);
    for (UnsetVariable& variable : unset) {
      // A script in a block may run over many lines.
      from = find_use(source.text, from, variable.name);
      if (from != std::string::npos)
        variable.location = source.lines->location_of(fields.file, from, from + 1);
      variable.location.end = {};
      variable.service = service;
      budget_.spend(service.size(), variable.location);
      system_.unset_variables.push_back(std::move(variable));
      if (from != std::string::npos) ++from;
    }
  }

  void find_given_variables(const Fields& fields, const Node& scalar, const std::string& service) {
    if (system_.variables.empty()) return;
    const Values none;
    std::vector<UnsetVariable> uses;
    std::ignore = Fields{fields.file, fields.folder, none, budget_}.value(scalar, uses);
    for (UnsetVariable& use : uses) {
      if (!system_.variables.contains(use.name)) continue;
      use.service = service;
      budget_.spend(service.size(), use.location);
      system_.given_variables.push_back(std::move(use));
    }
  }

  static size_t find_use(llvm::StringRef text, size_t from, llvm::StringRef name) {
    for (size_t at = text.find('$', from); at != llvm::StringRef::npos;
         at = text.find('$', at + 1)) {
      llvm::StringRef rest = text.drop_front(at + 1);
      if (rest.starts_with("$")) ++at;
      rest.consume_front("{");
      if (rest.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; }) == name) return at;
    }
    return std::string::npos;
  }

  void extend(const Document& document, const Node& definition, Service& service,
              VariableUses& uses) {
    const Fields& fields = document.fields;
    if (const Node* base = definition.find("extends"); base != nullptr && !base->is(kNull)) {
      const Location location = fields.location_of(*base);
      const Visit visit(open_services_, fields.file + ':' + definition.key, location, "extends");
      const Value name =
          base->is(kMapping) ? fields.required(*base, "service") : fields.value(*base);
      if (const std::optional<Value> file = fields.optional(base->find("file"))) {
        const Value path = fields.as_path(*file);
        const Fields other{path.text, std::string(parent_of(path.text)), fields.variables, budget_};
        const bool is_new = !sources_.contains(path.text);
        const std::span<const Node> roots = documents_of(path);
        if (!roots.empty()) {
          if (is_new) find_required_variables(other, roots.front());
          extend_by_name({other, roots.front()}, name, service, uses);
        }
      } else {
        extend_by_name(document, name, service, uses);
      }
    }
    merge_service(fields, definition, service);
    uses.add(fields, definition);
    if (const Node* environment = definition.find("environment"))
      find_passed_variables(fields, *environment, service);
  }

  void find_passed_variables(const Fields& fields, const Node& environment,
                             const Service& service) {
    for (const Node& entry : environment.children) {
      const std::string& name = environment.is(kMapping) ? entry.key : entry.text;
      const auto given = service.environment.find(name);
      if (given == service.environment.end() || given->second || fields.variables.contains(name))
        continue;
      system_.passed_variables.push_back(
          {.name = name, .location = fields.location_of(entry), .service = service.name});
    }
  }

  void extend_by_name(const Document& document, const Value& name, Service& service,
                      VariableUses& uses) {
    const Node* services = document.root.find("services");
    const Node* own = services != nullptr ? services->find(name.text) : nullptr;
    budget_.spend(services != nullptr ? services->children.size() : 0, name.location);
    if (const auto found = document.included.find(name.text); found != document.included.end()) {
      for (const auto [other, definition] : found->second)
        extend(*other, *definition, service, uses);
    } else if (own == nullptr) {
      throw Fault{name.location,
                  name.lacks_variable || !system_.has_all_parts ? kNotRead : kInvalid,
                  fmt::format("there is no service {} to extend", in_quotes(name.text))};
    }
    if (own != nullptr) extend(document, *own, service, uses);
  }

  Definitions include(const Fields& fields, const Node& entry, const Unit& outer) {
    count_read(fields.location_of(entry));
    Unit& unit = units_.emplace_back();
    for (const Node& path : Fields::items(entry.is(kMapping) ? entry.find("path") : &entry))
      unit.paths.push_back(fields.as_path(fields.value(path)));
    if (unit.paths.empty()) fields.refuse(entry, "text, or a mapping with `path`");
    const std::optional<Value> folder = fields.optional(entry.find("project_directory"));
    unit.folder = folder ? fields.as_path(*folder).text : parent_of(unit.paths.front().text);
    const std::span<const Node> env_files = Fields::items(entry.find("env_file"));
    if (env_files.empty() && !is_remote(unit.folder))
      read_env_file(default_env_file(unit.folder), outer.variables, unit.variables);
    for (const Node& file : env_files)
      read_env_file({fields.as_path(fields.value(file))}, outer.variables, unit.variables);
    for (const auto& [name, value] : outer.variables) {
      budget_.spend(sizeof(Value) + value.text.size(), value.location);
      unit.variables[name] = value;
    }
    read_unit(unit);
    return std::move(unit.services);
  }

  const FileSystem& files_;
  System& system_;
  Budget budget_;
  size_t reads_ = 0;
  std::map<std::string, Source> sources_;
  std::deque<Unit> units_;  // that are included
  std::deque<Document> documents_;
  std::vector<std::string> open_files_;
  std::vector<std::string> open_services_;
};

}  // namespace

System read(const FileSystem& files, std::span<const std::string> paths,
            std::set<std::string> assumed_profiles) {
  System system{.path = paths.front(), .assumed_profiles = std::move(assumed_profiles)};
  try {
    Reader(files, system).read_system(paths);
  } catch (const Fault& fault) {
    system = {.path = system.path,
              .files = system.files,
              .assumed_profiles = system.assumed_profiles,
              .faults = {fault}};
  }
  sort_unique(system.unset_variables);
  sort_unique(system.faults);
  return system;
}

Values read_variables(const FileSystem& files, const std::string& folder) {
  System system;
  try {
    Reader(files, system).read_variables(folder);
  } catch (const Fault&) {
    return std::move(system.variables);  // Compose 1 reads more forms.
  }
  return std::move(system.variables);
}

}  // namespace assertcat::compose
