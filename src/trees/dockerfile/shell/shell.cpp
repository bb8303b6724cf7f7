#include "trees/dockerfile/shell/shell.h"

#include "trees/dockerfile/shell/interpreter.h"

namespace assertcat::dockerfile {

void follow_command(Workspace& stage, Words arguments, Variables variables, std::string folder) {
  shell::Interpreter(stage, std::move(variables), std::move(folder)).start(arguments);
}

void follow_script(Workspace& stage, const std::string& text, Variables variables,
                   std::string folder) {
  shell::Interpreter(stage, std::move(variables), std::move(folder))
      .run_program_text(text, std::vector<std::string>{"a script"});
}

}  // namespace assertcat::dockerfile
