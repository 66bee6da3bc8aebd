# Compiles the files under share/ into the program, for `cli::embedded_file`.
block()
  file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/share ${PROJECT_SOURCE_DIR}/share/*)
  set(lookups "")
  foreach(name IN LISTS names)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/share/${name})
    file(READ ${PROJECT_SOURCE_DIR}/share/${name} text)
    string(APPEND lookups "  if (name == \"${name}\") return R\"embedded(${text})embedded\";\n")
  endforeach()
  configure_file(${CMAKE_CURRENT_LIST_DIR}/embedded_files.cpp.in embedded_files.cpp @ONLY)
  target_sources(crosscheck_cli PRIVATE ${PROJECT_BINARY_DIR}/embedded_files.cpp)
endblock()

# The program that serves a Python function from its source.
block()
  set(launcher ${PROJECT_SOURCE_DIR}/src/compose/source/launcher.py)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${launcher})
  file(READ ${launcher} text)
  file(CONFIGURE OUTPUT python_launcher.cpp @ONLY CONTENT
    "namespace crosscheck::compose {\nextern const char* const kPythonLauncher = R\"embedded(@text@)embedded\";\n}\n")
  target_sources(crosscheck_compose PRIVATE ${PROJECT_BINARY_DIR}/python_launcher.cpp)
endblock()
