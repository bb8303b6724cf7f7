#include "languages/python/syntax/encoding.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>
#include <unicode/ucnv.h>

#include "support/text.h"

namespace assertcat::python {
namespace {

// PEP 263: a comment on the first line, or on the second below a comment or a blank line.
std::string declared_encoding(llvm::StringRef text) {
  for (int number = 0; number < 2; ++number) {
    auto [line, rest] = text.split('\n');
    text = rest;
    line = line.ltrim(" \t\f");
    if (!line.empty() && !line.starts_with("#")) break;
    while (!(line = line.split("coding").second).empty()) {
      if (!line.consume_front(":") && !line.consume_front("=")) continue;
      const llvm::StringRef name = line.ltrim(" \t").take_while(
          [](char c) { return llvm::isAlnum(c) || c == '-' || c == '_' || c == '.'; });
      if (!name.empty()) return name.lower();
    }
  }
  return "";
}

// Python takes "utf-8-unix" and the like, which Emacs writes, for the plain encoding.
std::string converter_name(std::string name) {
  std::ranges::replace(name, '_', '-');
  if (name.empty() || name == "utf8" || (name + '-').starts_with("utf-8-")) return "utf-8";
  for (const char* latin : {"latin-1-", "iso-8859-1-", "iso-latin-1-"}) {
    if ((name + '-').starts_with(latin)) return "iso-8859-1";
  }
  // ICU takes these for IBM's code pages.
  if (name == "cp949" || name == "euc-kr" || name == "euckr") return "windows-949";
  return name == "cp950" ? "windows-950" : name;
}

void fail_at(SourceText& source, size_t offset, std::string error) {
  source.error = std::move(error);
  source.error_line =
      1 + static_cast<int>(std::count(source.text.data(), source.text.data() + offset, '\n'));
}

// By the first two bytes of U+E000 to U+F8FF in UTF-8.
bool is_private_use(char first, char second) {
  return first == '\xEE' || (first == '\xEF' && static_cast<unsigned char>(second) <= 0xA3);
}

void convert(SourceText& source, const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer converter(ucnv_open(encoding.c_str(), &status));
  if (U_FAILURE(status) != 0) {
    source.error = fmt::format(
        "it declares the encoding {}, which is not known here; save it as "
        "UTF-8",
        in_quotes(encoding));
    return;
  }
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                      &status);
  std::string utf8(4 * source.text.size(), '\0');
  utf8.resize(ucnv_toAlgorithmic(UCNV_UTF8, converter.getAlias(), utf8.data(),
                                 static_cast<int32_t>(utf8.size()), source.text.data(),
                                 static_cast<int32_t>(source.text.size()), &status));
  if (U_FAILURE(status) != 0) {
    source.error = fmt::format("it is not valid {}, the encoding that it declares", encoding);
    return;
  }
  // Where vendors differ on a legacy encoding, ICU gives private-use characters and Python does
  // not.
  if (std::ranges::adjacent_find(utf8, is_private_use) != utf8.end()) {
    source.error =
        fmt::format("it uses characters that vendors add to {}; save it as UTF-8", encoding);
    return;
  }
  source.text = std::move(utf8);
}

}  // namespace

SourceText decode_source(std::string bytes) {
  SourceText source = normalize_source(std::move(bytes));
  const std::string& text = source.text;
  if (source.was_utf16) {
    source.error = "it is saved as UTF-16, which Python cannot read; save it as UTF-8";
    return source;
  }
  if (const size_t null = text.find('\0'); null != std::string::npos) {
    fail_at(source, null, "it holds a null byte, which Python refuses");
    return source;
  }

  size_t invalid = 0;
  source.was_utf8 = is_utf8(text) || llvm::json::isUTF8(text, &invalid);
  const std::string encoding = converter_name(declared_encoding(text));
  if (encoding != "utf-8" && !source.had_bom) {
    convert(source, encoding);
  } else if (!source.was_utf8) {
    fail_at(source, invalid,
            "it is not valid UTF-8 and declares no other encoding; save it as UTF-8");
  }
  return source;
}

}  // namespace assertcat::python
