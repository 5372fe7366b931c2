#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) buffer Part { int values[]; } parts[3];
layout(push_constant) uniform Push { int source; };
void main() { parts[2].values[0] = parts[source].values[0] + 10 * parts[1].values[1]; }
