#include "project/checkout/images.h"

#include <llvm/ADT/STLExtras.h>

#include "languages/registry.h"
#include "support/text.h"
#include "walk/excludes.h"

namespace assertcat {
namespace {

using dockerfile::BuildRequest;
using dockerfile::Entry;
using dockerfile::Plan;

// The source of each mount that changes what is judged, by its target. Empty for a tmpfs.
using Mounts = std::map<std::string, std::string>;

class ImagePlanner {
 public:
  ImagePlanner(const Discovery& discovery, ScanOptions options, Checkout& checkout)
      : discovery_(discovery), options_(std::move(options)), checkout_(checkout) {
    options_.build.include_folders.clear();
    options_.build.compile_commands.clear();
  }

  PlannedImages run() && {
    for (const auto& [system, builds] :
         llvm::zip(checkout_.compose_files, discovery_.service_builds)) {
      std::map<std::string, size_t>& own = images_.of_services.emplace_back();
      for (const compose::Service& service : system.services) {
        const auto build = builds.find(service.name);
        if (build != builds.end()) own[service.name] = image_of(build->second, &service);
      }
    }
    for (const BuildRequest& build : discovery_.other_builds) {
      images_.others.push_back(image_of(build, nullptr));
    }
    return std::move(images_);
  }

 private:
  size_t image_of(const BuildRequest& build, const compose::Service* service) {
    const std::shared_ptr<const Plan> plan = discovery_.plans.at(build);
    const Mounts mounts = mounts_of(*plan, service);
    const auto [known, is_new] = indexes_.try_emplace({build, mounts}, images_.all.size());
    if (is_new) {
      PlannedImage& image = images_.all.emplace_back(PlannedImage{build, nullptr, options_});
      image.plan = without_excluded(mounted(plan, mounts), image.options.walk.excludes);
      add_shipped(*image.plan);
    }
    return known->second;
  }

  void add_shipped(const Plan& plan) {
    for_each_entry(plan.files.root(), "/", [&](const std::string& path, const Entry& entry) {
      if (entry.content != Entry::Content::kCheckout || entry.is_folder()) return;
      const Language* language = language_by_name(path);
      if (language == nullptr ? language_by_name(entry.data) == nullptr
                              : language->form == Language::Form::kInterpreted) {
        images_.shipped_as_they_are.insert(entry.data);
      }
    });
  }

  // A named volume starts with what the image has there.
  Mounts mounts_of(const Plan& plan, const compose::Service* service) const {
    Mounts mounts;
    if (service == nullptr) return mounts;
    for (const compose::Mount& mount : service->mounts) {
      if (mount.type == compose::Mount::Type::kConfig) {
        const bool is_ours = mount.file && !mount.file->lacks_variable &&
                             is_within(mount.file->text, checkout_.folder);
        mounts[plan.files.look_up(mount.target).path] =
            is_ours ? mount.file->text : std::string{dockerfile::kAnyText};
      }
      const bool is_bind = mount.type == compose::Mount::Type::kBind;
      if (!is_bind && mount.type != compose::Mount::Type::kTmpfs) continue;
      const dockerfile::Lookup target = plan.files.look_up(mount.target);
      const bool is_ours = is_bind && !mount.lacks_variable && mount.is_relative &&
                           resolve(checkout_.listing->files(), mount.source);
      const bool covers = target.entry && !(target.is_folder() && target.entry->children.empty());
      if (is_ours || covers || is_within(target.path, "/opt/antithesis")) {
        mounts[target.path] = is_ours   ? mount.source
                              : is_bind ? std::string{dockerfile::kAnyText}
                                        : "";
      }
    }
    return mounts;
  }

  std::shared_ptr<const Plan> mounted(std::shared_ptr<const Plan> image, const Mounts& mounts) {
    if (mounts.empty()) return image;
    auto plan = std::make_shared<Plan>(*image);
    plan->files.begin(nullptr, 0);
    for (const auto& [target, source] : mounts) {
      Entry entry;
      if (const auto real = resolve(checkout_.listing->files(), source); real && !source.empty()) {
        entry = real->status.type == FileType::kDirectory
                    ? *checkout_.listing->folder(real->path)
                    : Entry{real->status.type, Entry::Content::kCheckout, real->path};
      } else if (!source.empty()) {
        entry = plan->files.new_opaque({plan->last, dockerfile::Reach::kAnything});
      }
      plan->files.put(target, std::move(entry));
      plan->files.update(target, dockerfile::FileTree::Depth::kAllBelow, [&](Entry& below) {
        below.owner = dockerfile::kUnknownOwner;
        if (below.content == Entry::Content::kCheckout) plan->history.copied.insert(below.data);
      });
    }
    return plan;
  }

  // The user's globs name files as they lie in the checkout. Those stay in the image, but unread.
  // Commands are left out by their path there, which is added to `globs`.
  std::shared_ptr<const Plan> without_excluded(std::shared_ptr<const Plan> image,
                                               std::vector<std::string>& globs) const {
    if (globs.empty()) return image;
    const Excludes excludes(globs);
    const size_t top = join_path(checkout_.folder, "").size();
    auto plan = std::make_shared<Plan>(*image);
    for_each_entry(image->files.root(), "/", [&](const std::string& path, const Entry& entry) {
      if (entry.content != Entry::Content::kCheckout || entry.is_folder() ||
          !is_within(entry.data, checkout_.folder)) {
        return;
      }
      std::string_view source = std::string_view(entry.data).substr(top);
      while (!source.empty() && !excludes.match(source)) source = parent_of(source);
      if (source.empty()) return;
      plan->files.put(path, plan->files.new_entry(FileType::kRegular, Entry::Content::kUnknown));
      if (!is_within(path, kDefaultTemplates)) return;
      std::string& glob = globs.emplace_back();
      for (const char c : path)
        glob += contains("*?[]{}\\", {&c, 1}) ? std::string{'\\', c} : std::string{c};
    });
    return plan;
  }

  const Discovery& discovery_;
  ScanOptions options_;
  Checkout& checkout_;
  PlannedImages images_;
  std::map<std::pair<BuildRequest, Mounts>, size_t> indexes_;
};

}  // namespace

bool PlannedImages::copy(const std::string& path) const {
  return llvm::any_of(
      all, [&](const PlannedImage& image) { return image.plan->history.copied.contains(path); });
}

PlannedImages plan_images(const Discovery& discovery, const ScanOptions& options,
                          Checkout& checkout) {
  return ImagePlanner(discovery, options, checkout).run();
}

}  // namespace assertcat
