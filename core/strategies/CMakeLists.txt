motelens_layer(strategies PUBLIC routing PRIVATE ${GLPK_LIBRARY})
target_include_directories(strategies SYSTEM PRIVATE ${GLPK_INCLUDE_DIR})
