#include "cpp/flags.h"

#include <clang/Basic/LangStandard.h>
#include <clang/Driver/Options.h>
#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Option/Arg.h>
#include <llvm/Option/ArgList.h>

namespace assertcat::cpp {
namespace {

namespace options = clang::driver::options;

// Options that a driver only hands on are read as if it had been given them.
std::vector<std::string> unwrapped(std::span<const std::string> words) {
  std::vector<std::string> result;
  for (llvm::StringRef word : words) {
    if (word.consume_front("-Wp,")) {
      for (const llvm::StringRef part : llvm::split(word, ',')) result.push_back(part.str());
    } else if (word != "-Xclang" && word != "-Xpreprocessor" && word != "--") {
      result.push_back(word.str());
    }
  }
  return result;
}

void apply_to_dialect(const llvm::opt::Arg& argument, DialectFlags& dialect) {
  const llvm::opt::Option option = argument.getOption();
  const llvm::StringRef value = argument.getNumValues() > 0 ? argument.getValue() : "";
  if (option.matches(options::OPT_std_EQ)) {
    if (is_cpp_standard(value)) dialect.standard = value;
  } else if (option.matches(options::OPT_target)) {
    dialect.target = value;
  } else if (option.matches(options::OPT_march_EQ)) {
    dialect.cpu = value;
  } else if (option.matches(options::OPT_m_x86_Features_Group)) {
    llvm::StringRef feature = option.getName().drop_front();
    const bool off = feature.consume_front("no-");
    dialect.features.push_back((off ? "-" : "+") + feature.str());
  } else if (option.matches(options::OPT_fsanitize_EQ)) {
    for (const char* name : argument.getValues()) dialect.sanitizers.emplace_back(name);
  } else if (option.matches(options::OPT_O_Group)) {
    dialect.optimize = !option.matches(options::OPT_O0);
  } else if (option.matches(options::OPT_fexceptions) ||
             option.matches(options::OPT_fno_exceptions)) {
    dialect.exceptions = option.matches(options::OPT_fexceptions);
  } else if (option.matches(options::OPT_frtti) || option.matches(options::OPT_fno_rtti)) {
    dialect.rtti = option.matches(options::OPT_frtti);
  } else if (option.matches(options::OPT_pthread)) {
    dialect.threads = true;
  }
}

}  // namespace

std::string_view MacroFlag::name() const {
  return std::string_view(text).substr(0, text.find_first_of("=("));
}

std::string_view MacroFlag::value() const {
  const size_t equals = text.find('=');
  if (equals == std::string::npos) return "1";
  const std::string_view value = std::string_view(text).substr(equals + 1);
  return value.substr(0, value.find_first_of("\r\n"));
}

std::string MacroFlag::directive() const {
  // The blank line is for a value that ends in a backslash.
  std::string undefine = fmt::format("#undef {}\n", name());
  if (!defines) return undefine;
  return fmt::format("{}#define {} {}\n\n", undefine, text.substr(0, text.find('=')), value());
}

Flags parse_flags(std::span<const std::string> words,
                  llvm::function_ref<std::string(std::string_view)> locate) {
  const std::vector<std::string> plain = unwrapped(words);
  std::vector<const char*> pointers;
  pointers.reserve(plain.size());
  for (const std::string& word : plain) pointers.push_back(word.c_str());
  unsigned missing_index = 0;
  unsigned missing_count = 0;
  const llvm::opt::InputArgList arguments = clang::driver::getDriverOptTable().ParseArgs(
      pointers, missing_index, missing_count, llvm::opt::Visibility(options::ClangOption));

  Flags flags;
  for (const llvm::opt::Arg* argument : arguments) {
    switch (const unsigned id = argument->getOption().getUnaliasedOption().getID()) {
      case options::OPT_D:
      case options::OPT_U:
        flags.macros.push_back({argument->getValue(), id == options::OPT_D});
        break;
      case options::OPT_iquote:
        flags.quote_folders.push_back(locate(argument->getValue()));
        break;
      case options::OPT_I:
        flags.folders.push_back(locate(argument->getValue()));
        break;
      case options::OPT_isystem:
      case options::OPT_cxx_isystem:
      case options::OPT_idirafter:
        flags.system_folders.push_back(locate(argument->getValue()));
        break;
      case options::OPT_include:
      case options::OPT_imacros:
        flags.forced_includes.emplace_back(argument->getValue());
        break;
      case options::OPT_ffile_prefix_map_EQ:
      case options::OPT_fmacro_prefix_map_EQ:
        flags.rewrites_file_names = true;
        break;
      default:
        apply_to_dialect(*argument, flags.dialect);
    }
  }
  return flags;
}

bool is_cpp_standard(std::string_view name) {
  const clang::LangStandard* standard = clang::LangStandard::getLangStandardForName(name);
  return standard != nullptr && standard->getLanguage() == clang::Language::CXX;
}

}  // namespace assertcat::cpp
