#include "languages/cpp/flags/flags.h"

#include <algorithm>
#include <array>

#include <clang/Basic/LangStandard.h>
#include <clang/Driver/Options.h>
#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Option/Arg.h>
#include <llvm/Option/ArgList.h>

#include "trees/path.h"

namespace assertcat::cpp {
namespace {

namespace options = clang::driver::options;

// The launchers and the compiler.
std::span<const std::string> programs_of(std::span<const std::string> words) {
  const auto is_option = [](std::string_view word) { return word.starts_with('-'); };
  return {words.begin(), std::ranges::find_if(words, is_option)};
}

bool is_in_style_of_cl(std::span<const std::string> words) {
  return llvm::is_contained(words, "--driver-mode=cl") ||
         llvm::any_of(programs_of(words), [](llvm::StringRef word) {
           const std::string lower = word.substr(word.find_last_of("/\\") + 1).lower();
           llvm::StringRef name = lower;
           name.consume_back(".exe");
           return name == "cl" || name.ends_with("-cl") || name.starts_with("clang-cl-");
         });
}

// Intel's and Microsoft's spellings, which Clang does not know.
bool turns_openmp_on(llvm::StringRef word) {
  return llvm::is_contained({"-qopenmp", "-fiopenmp", "/Qopenmp", "/openmp:llvm", "-openmp:llvm"},
                            word);
}

// Options that a driver only hands on are read as if it had been given them.
std::vector<std::string> unwrapped(std::span<const std::string> words) {
  std::vector<std::string> result;
  bool follows_nvcc_option = false;
  for (llvm::StringRef word : words) {
    if (std::exchange(follows_nvcc_option, word == "-Xcompiler") || word.consume_front("-Wp,") ||
        word.consume_front("-Xcompiler=")) {
      for (const llvm::StringRef part : llvm::split(word, ',')) result.push_back(part.str());
    } else if (!llvm::is_contained({"-Xclang", "-Xpreprocessor", "-Xcompiler", "--"}, word)) {
      result.push_back(word.str());
    }
  }
  return result;
}

// It points into `words`.
llvm::opt::InputArgList parse_words(std::span<const std::string> words, unsigned style) {
  std::vector<const char*> pointers;
  pointers.reserve(words.size());
  for (const std::string& word : words) pointers.push_back(word.c_str());
  unsigned missing_index = 0;
  unsigned missing_count = 0;
  return clang::driver::getDriverOptTable().ParseArgs(pointers, missing_index, missing_count,
                                                      llvm::opt::Visibility(style));
}

void append_rendered(const llvm::opt::Arg& argument, const llvm::opt::ArgList& arguments,
                     std::vector<std::string>& words) {
  llvm::opt::ArgStringList rendered;
  argument.render(arguments, rendered);
  words.insert(words.end(), rendered.begin(), rendered.end());
}

// Says a command of cl's in Clang's own words.
std::vector<std::string> translated_from_cl(std::span<const std::string> words) {
  std::vector<std::string> result;
  const llvm::opt::InputArgList arguments = parse_words(words, options::CLOption);
  for (const llvm::opt::Arg* argument : arguments) {
    const llvm::StringRef value = argument->getNumValues() > 0 ? argument->getValue() : "";
    switch (argument->getOption().getID()) {
      case options::OPT_D: {
        std::string text = value.str();
        if (const size_t sign = text.find_first_of("=#"); sign != std::string::npos)
          text[sign] = '=';
        result.push_back("-D" + text);
        break;
      }
      case options::OPT__SLASH_std:
        result.push_back("-std=" + (value == "c++latest" ? "c++26" : value.str()));
        break;
      case options::OPT__SLASH_imsvc:
        result.push_back("-isystem" + value.str());
        break;
      case options::OPT__SLASH_arch:
        result.push_back(value == "AVX512" ? "-march=skylake-avx512" : "-m" + value.lower());
        break;
      case options::OPT__SLASH_GR_:
        result.emplace_back("-fno-rtti");
        break;
      case options::OPT__SLASH_O:
        if (value.find_first_of("12x") == 0) result.emplace_back("-O2");
        break;
      case options::OPT__SLASH_MDd:
      case options::OPT__SLASH_MTd:
        result.emplace_back("-D_DEBUG");
        break;
      case options::OPT__SLASH_clang:
      case options::OPT_Xclang:
        result.push_back(value.str());
        break;
      default:
        append_rendered(*argument, arguments, result);
    }
  }
  return result;
}

// Of the options that may define a macro. None may name a file, since Clang would read it, and few
// take a value, since one that differs in each command would make as many dialects.
bool may_define_macros(const llvm::opt::Option& option) {
  const auto matches = [&](options::ID id) { return option.matches(id); };
  if (option.getKind() == llvm::opt::Option::FlagClass &&
      (matches(options::OPT_f_Group) || matches(options::OPT_f_clang_Group) ||
       matches(options::OPT_m_Group))) {
    return !option.getName().ends_with("-use") && !option.getName().contains("module");
  }
  return std::ranges::any_of(
      std::array{options::OPT_O_Group, options::OPT_pthread, options::OPT_undef,
                 options::OPT_Wdeprecated, options::OPT_Wno_deprecated, options::OPT_fsanitize_EQ,
                 options::OPT_fno_sanitize_EQ, options::OPT_fopenmp_EQ,
                 options::OPT_fopenmp_version_EQ, options::OPT_ffp_model_EQ,
                 options::OPT_ffp_eval_method_EQ, options::OPT_fcf_protection_EQ,
                 options::OPT_fgnuc_version_EQ, options::OPT_fms_compatibility_version,
                 options::OPT_mcmodel_EQ},
      matches);
}

void apply_to_dialect(const llvm::opt::Arg& argument, const llvm::opt::ArgList& arguments,
                      DialectFlags& dialect) {
  const llvm::opt::Option option = argument.getOption();
  const llvm::StringRef value = argument.getNumValues() > 0 ? argument.getValue() : "";
  if (option.matches(options::OPT_std_EQ)) {
    if (language_of_standard(value) == dialect.language()) dialect.standard = value;
  } else if (option.matches(options::OPT_target) || option.matches(options::OPT_march_EQ)) {
    // The machine that scans is not the one that built.
    if (value != "native") append_rendered(argument, arguments, dialect.processor);
  } else if (may_define_macros(option)) {
    append_rendered(argument, arguments, dialect.options);
  }
}

}  // namespace

ReadAs DialectFlags::language() const {
  return language_of_standard(standard).value_or(ReadAs::kCpp);
}

void DialectFlags::set_language(ReadAs wanted) {
  if (language() != wanted) standard = wanted == ReadAs::kC ? "gnu17" : DialectFlags().standard;
}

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

Flags parse_flags(std::span<const std::string> words, ReadAs language,
                  llvm::function_ref<std::string(std::string_view)> locate) {
  const std::vector<std::string> plain =
      is_in_style_of_cl(words) ? unwrapped(translated_from_cl(words)) : unwrapped(words);
  const llvm::opt::InputArgList arguments = parse_words(plain, options::ClangOption);
  Flags flags;
  flags.dialect.set_language(language);
  if (llvm::any_of(words, turns_openmp_on)) flags.dialect.options.emplace_back("-fopenmp");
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
        apply_to_dialect(*argument, arguments, flags.dialect);
    }
  }
  return flags;
}

bool forces_cpp(std::span<const std::string> words, std::string_view file) {
  const bool is_cl = is_in_style_of_cl(words);
  const llvm::opt::InputArgList arguments =
      parse_words(words, is_cl ? options::CLOption : options::ClangOption);
  if (arguments.hasArg(options::OPT__SLASH_TP, options::OPT__SLASH_Tp)) return true;
  if (const llvm::StringRef language = arguments.getLastArgValue(options::OPT_x);
      !language.empty()) {
    return llvm::is_contained({"c++", "cu", "cuda", "hip"}, language);
  }
  const auto is_cpp_driver = [](llvm::StringRef word) {
    return llvm::StringRef(file_name_of(word)).contains("++");
  };
  return file.ends_with(".cu") ||
         (file.ends_with(".c") && llvm::any_of(programs_of(words), is_cpp_driver));
}

std::optional<ReadAs> language_of_standard(std::string_view name) {
  const clang::LangStandard* standard = clang::LangStandard::getLangStandardForName(name);
  if (standard == nullptr) return std::nullopt;
  if (standard->getLanguage() == clang::Language::C) return ReadAs::kC;
  if (standard->getLanguage() == clang::Language::CXX) return ReadAs::kCpp;
  return std::nullopt;
}

}  // namespace assertcat::cpp
