#pragma once

#include <string_view>

#include "languages/python/syntax/words.h"

namespace assertcat::python {

// The public part of sys.stdlib_module_names, from Python 3.10 to 3.14, between spaces.
inline constexpr std::string_view kStandardModules =
    "__future__ __main__ _thread abc aifc annotationlib antigravity argparse array ast asynchat "
    "asyncio asyncore atexit audioop base64 bdb binascii binhex bisect builtins bz2 cProfile "
    "calendar cgi cgitb chunk cmath cmd code codecs codeop collections colorsys compileall "
    "compression concurrent configparser contextlib contextvars copy copyreg crypt csv ctypes "
    "curses dataclasses datetime dbm decimal difflib dis distutils doctest email encodings "
    "ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools "
    "gc genericpath getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http "
    "idlelib imaplib imghdr imp importlib inspect io ipaddress itertools json keyword lib2to3 "
    "linecache locale logging lzma mailbox mailcap marshal math mimetypes mmap modulefinder "
    "msilib msvcrt multiprocessing netrc nis nntplib nt ntpath nturl2path numbers opcode operator "
    "optparse os ossaudiodev pathlib pdb pickle pickletools pipes pkgutil platform plistlib "
    "poplib posix posixpath pprint profile pstats pty pwd py_compile pyclbr pydoc pydoc_data "
    "pyexpat queue quopri random re readline reprlib resource rlcompleter runpy sched secrets "
    "select selectors shelve shlex shutil signal site smtpd smtplib sndhdr socket socketserver "
    "spwd sqlite3 sre_compile sre_constants sre_parse ssl stat statistics string stringprep "
    "struct subprocess sunau symtable sys sysconfig syslog tabnanny tarfile telnetlib tempfile "
    "termios textwrap this threading time timeit tkinter token tokenize tomllib trace traceback "
    "tracemalloc tty turtle turtledemo types typing unicodedata unittest urllib uu uuid venv "
    "warnings wave weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile "
    "zipimport zlib zoneinfo ";

// `name` may be dotted.
inline bool is_standard(std::string_view name) {
  return is_among(kStandardModules, name.substr(0, name.find('.')));
}

// True for what in a library answers from outside the program: clocks, files, chance, servers.
inline bool is_environment(std::string_view name) {
  constexpr std::string_view kModules =
      "argparse datetime http os pathlib platform random secrets select shutil socket sqlite3 "
      "subprocess sys time urllib uuid";
  return !is_standard(name) || is_among("builtins.input builtins.open", name) ||
         is_among(kModules, name.substr(0, name.find('.')));
}

// False for the functions that may give back an object of ours. No class does.
inline bool makes_foreign_object(std::string_view name) {
  constexpr std::string_view kModules =
      "asyncio builtins contextlib copy dataclasses functools gc heapq importlib inspect itertools "
      "operator pickle pkgutil pytest random runpy secrets sys types typing weakref";
  return llvm::isUpper(name[name.rfind('.') + 1]) ||
         !is_among(kModules, name.substr(0, name.find('.')));
}

}  // namespace assertcat::python
