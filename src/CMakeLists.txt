foreach(folder support model fs walk image python cpp bytecode java dotnet scan manifest render
               project audit report output run cli)
  add_subdirectory(${folder})
endforeach()
