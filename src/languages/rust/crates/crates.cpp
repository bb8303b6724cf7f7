#include "languages/rust/crates/crates.h"

#include <algorithm>
#include <utility>

#include "languages/rust/crates/collector.h"
#include "languages/rust/crates/procedural.h"
#include "trees/path.h"

namespace assertcat::rust {
namespace {

bool has_main(const File& file) {
  for (Cursor cursor(file.lexed.tokens); !cursor.done();) {
    if (cursor.next().is("fn") && cursor.peek().is("main")) return true;
  }
  return false;
}

class CrateMaker {
 public:
  explicit CrateMaker(Program& program) : program_(program) {}

  // Each library comes after those that it uses, but for those that only its tests use.
  Crate* library_of(const Package* package) {
    if (package == nullptr || !program_.files.matters(package) || package->library() == nullptr) {
      return nullptr;
    }
    const auto [known, is_new] = libraries_.try_emplace(package);
    if (!is_new) return known->second;
    for (const Dependency& dependency : package->dependencies) {
      if (!dependency.is_for_tests) library_of(dependency.package);
    }
    const bool is_program = package->is_loaded_by_program ||
                            (!package->is_downloaded && program_.cfg.of_tests() == LeftOut::kNo);
    return known->second =
               &add(*package, *package->library(), is_program ? LeftOut::kNo : LeftOut::kNotLinked);
  }

  Crate& add(const Package& package, const Target& target, LeftOut left_out) {
    Crate& crate =
        program_.crates.emplace_back(Crate{.number = static_cast<uint32_t>(program_.crates.size()),
                                           .package = &package,
                                           .name = target.name,
                                           .left_out = left_out});
    crate.root = program_.names.add_scope({Scope::Type::kModule, nullptr, &crate, crate.name});
    roots_.push_back(target);
    return crate;
  }

  [[nodiscard]] LeftOut left_out_of(const Package& package, const Target& target) const {
    if (target.type == Target::Type::kExample) return LeftOut::kNotLinked;
    if (target.type == Target::Type::kTest && program_.cfg.of_tests() != LeftOut::kNo) {
      return LeftOut::kOnlyInTests;
    }
    const auto is_on = [&](const std::string& name) { return package.enabled.contains(name); };
    return llvm::all_of(target.required_features, is_on) ? LeftOut::kNo : LeftOut::kCfgOff;
  }

  // Of the crates that were added since the last time.
  std::vector<Call> collect() {
    std::vector<Call> calls;
    for (; collected_ < program_.crates.size(); ++collected_) {
      Crate& crate = program_.crates[collected_];
      const Target& target = roots_[collected_];
      add_links(crate, target);
      if (crate.package->is_procedural && target.type == Target::Type::kLibrary) {
        collect_procedural_macros(program_, crate);
      } else if (File* file = program_.files.open(target.path)) {
        Collector collector(program_, {});
        collector.walk_module(*file, {target.path, std::string(parent_of(target.path))},
                              {crate.root});
        llvm::append_range(calls, collector.take_calls());
      }
    }
    return calls;
  }

 private:
  void add_links(Crate& crate, const Target& target) {
    const auto made = [&](const Package* package) {
      const auto library = libraries_.find(package);
      return library == libraries_.end() ? nullptr : library->second;
    };
    for (const Dependency& dependency : crate.package->dependencies) {
      Crate::Link& link = crate.links[dependency.name];
      if (link.dependency == nullptr ||
          either(link.dependency->left_out, dependency.left_out) != link.dependency->left_out) {
        link = {&dependency, made(dependency.package)};
      }
    }
    if (Crate* library = made(crate.package);
        library != nullptr && target.type != Target::Type::kLibrary) {
      crate.links[library->name] = {.crate = library};
    }
  }

  Program& program_;
  std::map<const Package*, Crate*> libraries_;
  std::deque<Target> roots_;  // of each crate
  size_t collected_ = 0;
};

// Likely roots first, so that their modules are found through them.
std::vector<File*> strays_of(Files& files) {
  std::vector<File*> strays;
  for (auto& [path, file] : files.all()) {
    const bool is_downloaded = file.package != nullptr && file.package->is_downloaded;
    // One that is not loaded holds nothing that could assert.
    if (file.source != nullptr && file.is_loaded && !file.is_in_crate && !is_downloaded) {
      strays.push_back(&file);
    }
  }
  std::ranges::sort(strays, {}, [](const File* file) {
    const std::string_view name = file_name_of(file->real_path);
    return std::tuple(std::ranges::count(file->real_path, '/'),
                      name != "main.rs" && name != "lib.rs" && name != "mod.rs" && !has_main(*file),
                      StringRef(file->real_path));
  });
  return strays;
}

// As far as the code that was walked tells, or as if each crate named all that it may link.
enum class Naming { kAsSeen, kAll };

bool can_link(const Crate::Link& link) {
  return link.crate != nullptr && !link.crate->package->is_procedural;
}

LeftOut left_out_through(const Crate::Link& link, LeftOut user, Naming naming) {
  return both(both(user, naming == Naming::kAll ? LeftOut::kNo : link.named),
              link.dependency != nullptr ? link.dependency->left_out : LeftOut::kNo);
}

// By the crates' numbers.
std::vector<LeftOut> follow_links(const Program& program, Naming naming) {
  std::vector<LeftOut> left_out;
  std::vector<const Crate*> pending;
  for (const Crate& crate : program.crates) {
    left_out.push_back(crate.left_out);
    pending.push_back(&crate);
  }
  while (!pending.empty()) {
    const Crate& crate = *pending.back();
    pending.pop_back();
    for (const auto& [name, link] : crate.links) {
      if (!can_link(link)) continue;
      LeftOut& known = left_out[link.crate->number];
      const LeftOut through = left_out_through(link, left_out[crate.number], naming);
      if (either(through, known) == known) continue;
      known = through;
      pending.push_back(link.crate);
    }
  }
  return left_out;
}

struct Use {
  const Crate* user = nullptr;
  StringRef name;
  const Crate::Link* link = nullptr;
};

// Those on the way to `asserting` that would link more if the code named them.
std::vector<Use> unsettled_links(const Program& program, std::vector<const Crate*> asserting) {
  const std::vector<LeftOut> seen = follow_links(program, Naming::kAsSeen);
  const std::vector<LeftOut> at_best = follow_links(program, Naming::kAll);
  std::vector<std::vector<Use>> better_uses(seen.size());  // of each crate
  for (const Crate& crate : program.crates) {
    for (const auto& entry : crate.links) {
      const Crate::Link& link = entry.getValue();
      if (!can_link(link)) continue;
      const LeftOut known = seen[link.crate->number];
      if (either(left_out_through(link, at_best[crate.number], Naming::kAll), known) != known) {
        better_uses[link.crate->number].push_back({&crate, entry.getKey(), &link});
      }
    }
  }
  std::vector<Use> unsettled;
  for (std::vector<const Crate*> pending = std::move(asserting); !pending.empty();) {
    const Crate* crate = pending.back();
    pending.pop_back();
    for (const Use& use : std::exchange(better_uses[crate->number], {})) {
      if (use.link->named != LeftOut::kNo) unsettled.push_back(use);
      pending.push_back(use.user);
    }
  }
  return unsettled;
}

}  // namespace

void collect_crates(Program& program, Packages& packages,
                    llvm::function_ref<void(std::vector<Call>)> expand) {
  CrateMaker maker(program);
  for (const Package& package : packages.all()) maker.library_of(&package);
  for (const Package& package : packages.all()) {
    for (const Target& target : package.targets) {
      if (!program.files.matters(&package) || target.type == Target::Type::kLibrary) continue;
      maker.add(package, target, maker.left_out_of(package, target));
    }
  }
  expand(maker.collect());
  for (const File* file : strays_of(program.files)) {
    if (file->is_in_crate) continue;
    const Package& package = file->package != nullptr ? *file->package : packages.none();
    const bool is_program = package.name.empty() && has_main(*file);
    const std::string name = StringRef(file_name_of(file->real_path)).split('.').first.str();
    maker
        .add(package, {Target::Type::kProgram, name, file->real_path},
             is_program ? LeftOut::kNo : LeftOut::kNotLinked)
        .is_stray = true;
    expand(maker.collect());
  }
}

std::vector<StringRef> settle_links(Program& program, const std::vector<const Crate*>& asserting) {
  for (const auto& [user, name, link] : unsettled_links(program, asserting)) {
    const uint64_t hash = hash_of_word(name);
    // A copy, since a file that has changed on disk may add to it.
    for (Scope* module : std::vector(user->lazy_modules)) {
      if (link->named == LeftOut::kNo) break;
      if (program.unread_modules.at(module).file->words->may_hold(hash)) program.names.read(module);
    }
  }
  std::vector<StringRef> names;
  for (const Use& use : unsettled_links(program, asserting)) names.push_back(use.name);
  return names;
}

void link_crates(Program& program) {
  const std::vector<LeftOut> left_out = follow_links(program, Naming::kAsSeen);
  for (Crate& crate : program.crates) crate.left_out = left_out[crate.number];
}

}  // namespace assertcat::rust
