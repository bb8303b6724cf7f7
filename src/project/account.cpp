#include "project/account.h"

#include <llvm/ADT/StringExtras.h>

#include "project/project.h"
#include "trees/path.h"

namespace assertcat {
namespace {

// A line of /etc/passwd or /etc/group.
struct Record {
  std::string name;
  uint32_t id = 0;
  std::string fourth_field;  // a user's group, or a group's members
};

std::vector<Record> read_records(const FileSystem& files, std::string_view path) {
  const ErrorOr<Resolved> real = resolve(files, path);
  const ErrorOr<std::string> text = real ? files.read(real->path, kMaxTextBytes) : real.getError();
  std::vector<Record> records;
  if (!text) return records;
  for (const llvm::StringRef line : llvm::split(*text, '\n')) {
    llvm::SmallVector<llvm::StringRef> fields;
    line.trim().split(fields, ':');
    uint32_t id = 0;
    if (fields.size() >= 4 && llvm::to_integer(fields[2], id, 10)) {
      records.push_back({fields[0].str(), id, fields[3].str()});
    }
  }
  return records;
}

// A number needs no record.
std::optional<Record> look_up(const std::vector<Record>& records, llvm::StringRef name_or_id) {
  uint32_t id = 0;
  const bool is_id = llvm::to_integer(name_or_id, id, 10);
  for (const Record& record : records) {
    if (is_id ? record.id == id : record.name == name_or_id) return record;
  }
  return is_id ? std::optional(Record{.id = id}) : std::nullopt;
}

}  // namespace

bool Account::may(Access access, const FileStatus& status) const {
  if (user == 0) {
    return access == Access::kRead || status.type == FileType::kDirectory ||
           (status.permissions & 0111) != 0;
  }
  const int shift = status.owner == user ? 6 : llvm::is_contained(groups, status.group) ? 3 : 0;
  return ((status.permissions >> shift) & static_cast<uint32_t>(access)) != 0;
}

std::optional<Account> find_account(const FileSystem& files, std::string_view user) {
  const auto [name, group] = llvm::StringRef(user).split(':');
  if (name.empty()) return Account{};
  const std::optional<Record> record = look_up(read_records(files, "/etc/passwd"), name);
  if (!record) return std::nullopt;
  const std::vector<Record> groups = read_records(files, "/etc/group");
  if (!group.empty()) {
    const std::optional<Record> only = look_up(groups, group);
    return only ? std::optional(Account{record->id, {only->id}}) : std::nullopt;
  }
  const std::optional<Record> primary = look_up(groups, record->fourth_field);
  Account account{record->id, {primary ? primary->id : 0}};
  for (const Record& other : groups) {
    if (!record->name.empty() &&
        llvm::is_contained(llvm::split(other.fourth_field, ','), record->name)) {
      account.groups.push_back(other.id);
    }
  }
  return account;
}

}  // namespace assertcat
