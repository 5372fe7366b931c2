#version 450
// Extrudes silhouette edges into each layer of a shadow map.
layout(triangles_adjacency, invocations = 2) in;
layout(triangle_strip, max_vertices = 12) out;
layout(binding = 0) uniform Light { mat4 projection[2]; vec3 direction; } light;
layout(location = 0) in vec3 position[];
layout(location = 0) out float depth;

bool facesLight(int a, int b, int c) {
    return dot(cross(position[b] - position[a], position[c] - position[a]), light.direction) < 0.0;
}

void main() {
    if (!facesLight(0, 2, 4)) return;
    for (int edge = 0; edge < 6; edge += 2) {
        int next = (edge + 2) % 6;
        if (facesLight(edge, edge + 1, next)) continue;
        for (int corner = 0; corner < 4; ++corner) {
            depth = float(corner & 1);
            gl_Layer = gl_InvocationID;
            gl_PrimitiveID = gl_PrimitiveIDIn;
            gl_Position = light.projection[gl_InvocationID]
                * vec4(position[corner < 2 ? edge : next] + depth * light.direction, 1.0);
            EmitVertex();
        }
        EndPrimitive();
    }
}
