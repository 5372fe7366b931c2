cmake_minimum_required(VERSION 3.20)
project(shaders NONE)
find_program(GLSLC glslc REQUIRED)
find_program(SPIRELET spirelet REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS shaders/*)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/raw)
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  add_custom_command(OUTPUT raw/${name}.spv DEPENDS ${source}
    COMMAND ${GLSLC} --target-env=vulkan1.2 ${source} -o raw/${name}.spv)
  list(APPEND raw raw/${name}.spv)
  list(APPEND shipped spv/${name}.spv json/${name}.json)
endforeach()

add_custom_command(OUTPUT ${shipped} mesh.json DEPENDS ${raw}
  COMMAND ${SPIRELET} check ${raw} --target vulkan1.2
  COMMAND ${SPIRELET} check --pipeline raw/mesh.vert.spv raw/mesh.frag.spv
  COMMAND ${SPIRELET} opt -O --strip-debug ${raw} --out-dir spv
  COMMAND ${SPIRELET} reflect ${raw} --out-dir json
  COMMAND ${SPIRELET} reflect raw/mesh.vert.spv raw/mesh.frag.spv --json -o mesh.json)
add_custom_target(shaders ALL DEPENDS ${shipped} mesh.json)
