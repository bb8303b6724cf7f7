#include "trees/image/image.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/Support/FileSystem.h>

#include "support/error.h"
#include "support/text.h"
#include "support/workers.h"
#include "trees/image/choice.h"
#include "trees/image/layered_file_system.h"
#include "trees/image/saved_image.h"

namespace assertcat::image {
namespace {

// Each may hold a decompressor's window and two buffers for hashing.
constexpr unsigned kMaxLayersAtOnce = 4;

// Counts the bytes read, for the status line.
class Meter {
 public:
  Meter(Progress& progress, std::string_view file) : progress_(progress), file_(printable(file)) {}

  void expect(uint64_t total) { total_ = total; }

  void add(uint64_t count) {
    const uint64_t before = done_.fetch_add(count);
    if (before > 0 && before / kMiB == (before + count) / kMiB) return;
    progress_.start(fmt::format("Reading {}: {}{} MiB", file_, (before + count) / kMiB,
                                total_ > 0 ? fmt::format("/{}", total_ / kMiB) : ""));
  }

 private:
  Progress& progress_;
  std::string file_;
  uint64_t total_ = 0;
  std::atomic<uint64_t> done_ = 0;
};

struct LayerJob {
  std::string path;
  uint64_t size = 0;
  std::shared_ptr<const Layer> layer;
  std::exception_ptr failure;
};

// Reads each layer once, several at a time. Faults wait, so that the lowest is the one reported.
std::map<std::string, LayerJob> read_layers(const SavedImage& saved, const Description& image,
                                            unsigned jobs, Meter& meter) {
  std::map<std::string, LayerJob> by_path;
  std::vector<LayerJob*> queue;
  uint64_t total = 0;
  for (const auto& [path, diff_id] : image.layers) {
    const auto [job, is_new] = by_path.try_emplace(path, path);
    if (!is_new) continue;
    total += job->second.size = saved.has(path) ? saved.size_of(path) : 0;
    queue.push_back(&job->second);
  }
  meter.expect(total);
  std::ranges::sort(queue, std::greater(), &LayerJob::size);
  Workers(std::min(jobs, kMaxLayersAtOnce)).for_each("", queue.size(), [&](size_t item, unsigned) {
    try {
      queue[item]->layer = saved.layer(queue[item]->path);
    } catch (const Error&) {
      queue[item]->failure = std::current_exception();
    }
  });
  return by_path;
}

std::unique_ptr<FileSystem> stack_layers(const Description& image,
                                         const std::map<std::string, LayerJob>& jobs) {
  auto files = std::make_unique<LayeredFileSystem>();
  size_t number = 0;
  for (const auto& [path, diff_id] : image.layers) {
    ++number;
    try {
      const LayerJob& job = jobs.at(path);
      if (job.failure) std::rethrow_exception(job.failure);
      job.layer->verify(diff_id);
      files->apply(job.layer);
    } catch (const Error& error) {
      throw Error(fmt::format("layer {} of {}, {}: {}", number, image.layers.size(), path.substr(1),
                              error.what()));
    }
  }
  return files;
}

}  // namespace

Request parse_request(const std::string& argument) {
  for (size_t end = argument.size(); end != std::string::npos && end > 0;
       end = argument.rfind(':', end - 1)) {
    const std::string file = argument.substr(0, end);
    if (file == "-" || llvm::sys::fs::exists(file)) {
      return {file, argument.substr(std::min(end + 1, argument.size()))};
    }
  }
  throw Error(fmt::format(
      "cannot read the image {}: there is no such file. For an image in a container engine, use "
      "`docker save NAME | assertcat ... --image -`",
      argument));
}

Reader::Reader(std::string temporary_folder, Keep keep, Forecast forecast, unsigned jobs,
               Progress& progress)
    : scratch_(std::make_shared<Scratch>(std::move(temporary_folder))),
      keep_(keep),
      forecast_(forecast),
      jobs_(jobs),
      progress_(progress) {}

Image Reader::open(const Request& request) const {
  const std::string title = request.file == "-" ? "on standard input" : request.file;
  try {
    Intake intake{.retention = {scratch_, keep_, forecast_},
                  .hashing = jobs_ > 1 ? std::launch::async : std::launch::deferred};
    Meter meter(progress_, "the image " + title);
    const SavedImage saved(request.file, intake,
                           [&](std::string_view piece) { meter.add(piece.size()); });
    const std::vector<Description> images = describe_images(saved);
    const Description& image = choose(images, request);
    if (image.platform.starts_with("windows/")) throw Error("it is an image for Windows");
    return {stack_layers(image, read_layers(saved, image, jobs_, meter)), image.config};
  } catch (const Error& error) {
    throw Error(fmt::format("cannot read the image {}: {}", title, error.what()));
  }
}

}  // namespace assertcat::image
