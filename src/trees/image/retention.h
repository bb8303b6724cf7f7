// Which files to keep as a layer passes. What a scan will read is known only once every layer and
// link is, so this is a forecast. A wrong one never changes a result: a file that was not kept is
// read again, or is an error where the image came from a pipe.
#pragma once

#include <atomic>
#include <memory>
#include <string_view>

#include "trees/image/image.h"
#include "trees/image/spool.h"

namespace assertcat::image {

enum class Rereadable { kYes, kNo };

// Any thread may call.
class Retention {
 public:
  Retention(std::shared_ptr<Scratch> scratch, Keep keep, Forecast is_likely_read)
      : scratch_(std::move(scratch)), keep_(keep), is_likely_read_(is_likely_read) {}

  [[nodiscard]] bool keeps(std::string_view path, std::string_view head, uint64_t size,
                           Rereadable rereadable);
  [[nodiscard]] Spool make_spool() const { return Spool(scratch_); }

 private:
  std::shared_ptr<Scratch> scratch_;
  Keep keep_;
  Forecast is_likely_read_;
  std::atomic<uint64_t> kept_in_case_ = 0;
};

}  // namespace assertcat::image
