// Whether a Dockerfile or compose file has to do with Antithesis, by its path and its words.
#pragma once

#include <map>
#include <string>

#include <llvm/ADT/StringRef.h>

#include "project/checkout/checkout.h"

namespace assertcat {

enum class Concern {
  kNone,
  kNamesIt,  // as `pip install antithesis` does, which an image for production needs too
  kMadeForIt,
};

class Concerns {
 public:
  // `top` is that of the Git repository, or else the checkout's folder.
  Concerns(const Checkout& checkout, std::string top)
      : checkout_(checkout), listing_(*checkout.listing), top_(std::move(top)) {}

  Concern concern_of(const std::string& path);

  // The user's word counts for more than any sign.
  [[nodiscard]] bool is_named(const std::string& path) const {
    return checkout_.asked_for.contains(path);
  }

 private:
  [[nodiscard]] bool has_it_in_its_path(llvm::StringRef path) const;
  bool installs_it_from_a_file(const std::string& path, llvm::StringRef text);

  const Checkout& checkout_;
  const dockerfile::Listing& listing_;
  std::string top_;
  std::map<std::string, Concern> concerns_;
};

}  // namespace assertcat
