foreach(folder support model trees walk python cpp bytecode java dotnet scan manifest project audit
               report output run cli)
  add_subdirectory(${folder})
endforeach()
