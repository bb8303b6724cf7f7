foreach(folder support model source trees programs languages walk scan manifest project audit
               report output run cli)
  add_subdirectory(${folder})
endforeach()
