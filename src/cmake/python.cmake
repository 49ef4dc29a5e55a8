# The Python package: a component that pyproject.toml asks for, and a plain install leaves out.
set(in_package COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY python/srcnn DESTINATION . ${in_package} PATTERN __pycache__ EXCLUDE)
install(DIRECTORY ../models DESTINATION srcnn ${in_package}
    FILES_MATCHING PATTERN *.py PATTERN *.safetensors PATTERN __pycache__ EXCLUDE)
# A wheel cannot hold the links that give a shared library its other names.
install(FILES $<TARGET_FILE:srcnn_shared> DESTINATION srcnn
    RENAME libsrcnn${CMAKE_SHARED_LIBRARY_SUFFIX} ${in_package})
